/* The blocks of an array that grows and shrinks one block at a time. A flat array that doubles
 * would copy or clear megabytes at once, which is too long for one step of a tick. */
#ifndef BOBBIN_BASE_BLOCKS_H
#define BOBBIN_BASE_BLOCKS_H

#include "base/memory.h"

enum { BLOCK_BYTES = 4096 };

/* All zero is an array with no blocks. */
struct blocks {
    struct allocator *allocator; /* set by the owner before the first use */
    void **directory;
    size_t count, directory_size;
};

/* Appends a zeroed block. False if there is no memory. */
INTERNAL bool blocks_add(struct blocks *blocks);
INTERNAL void blocks_remove_last(struct blocks *blocks);
INTERNAL void blocks_destroy(struct blocks *blocks);

#endif
