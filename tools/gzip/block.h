/* The item that moves through the pipeline: about 1 MiB of data, plain and packed. */
#ifndef TOOLS_GZIP_BLOCK_H
#define TOOLS_GZIP_BLOCK_H

#include "gzip/member.h"

#include <bobbin.h>

/* Why a transfer stopped. Zeroed, all is well. */
struct fault {
    enum { FAULT_NONE, FAULT_READ, FAULT_WRITE, FAULT_DATA, FAULT_TRAILING_DATA } kind;
    int error;         /* an errno value, for a read or a write */
    const char *cause; /* a constant string, for the others */
};

struct block {
    size_t plain_size, packed_size;
    size_t consumed; /* bytes of input that it stands for */
    bool is_first;
    struct checksum checksum; /* of `plain`, where the command needs it */
    /* Reported after the block's data is written, so that all that precedes a fault is saved, and
     * the outcome does not depend on which thread was first. */
    struct fault fault;
    /* Made on first use, and kept while the block is reused. */
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    uint8_t plain[MEMBER_MOST_PLAIN];
    uint8_t packed[MEMBER_MOST_PACKED];
};

/* `spares` is a channel of block pointers: reuse saves faulting in 2 MiB of pages for each. */
bobbin_channel *block_spares_create(bobbin_pool *pool, size_t capacity);
void block_spares_destroy(bobbin_channel *spares);

struct block *block_take(bobbin_channel *spares); /* empty; NULL when memory runs out */
void block_give_back(bobbin_channel *spares, struct block *block);

#endif
