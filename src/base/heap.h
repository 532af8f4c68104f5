/* A min-heap of deadlines. Equal deadlines come out in the order added. Not thread-safe. */
#ifndef BOBBIN_BASE_HEAP_H
#define BOBBIN_BASE_HEAP_H

#include "base/blocks.h"
#include "base/clock.h"

struct heap_node {
    size_t place; /* its index plus one; 0 while it is in no heap */
};

struct heap_entry {
    double deadline;
    uint64_t order;
    struct heap_node *node;
};

/* All zero, apart from the allocator of `blocks`, is an empty heap. */
struct heap {
    struct blocks blocks;
    size_t count;
    uint64_t added;
};

enum {
    /* Moving an entry writes to its node, which is usually a cache miss. A wide heap moves fewer.
     */
    HEAP_ARITY = 8,
    HEAP_BLOCK_ENTRIES = 128,
    /* Unused entries before the root, so that an entry's children all lie in one block. */
    HEAP_ROOT_OFFSET = HEAP_ARITY - 1,
};
_Static_assert(HEAP_BLOCK_ENTRIES * sizeof(struct heap_entry) <= BLOCK_BYTES, "they fit a block");

/* False if there is no memory. */
INTERNAL bool heap_add(struct heap *heap, struct heap_node *node, double deadline);
/* Makes room for `count` nodes in all. False if there is no memory. */
INTERNAL bool heap_reserve(struct heap *heap, size_t count);
INTERNAL void heap_remove(struct heap *heap, struct heap_node *node);
/* Removes and returns the soonest node, if its deadline is `now` or earlier. */
INTERNAL struct heap_node *heap_take_due(struct heap *heap, double now);
INTERNAL void heap_destroy(struct heap *heap);

static inline struct heap_entry *heap_at(const struct heap *heap, size_t index) {
    const size_t slot = index + HEAP_ROOT_OFFSET;
    struct heap_entry *block = heap->blocks.directory[slot / HEAP_BLOCK_ENTRIES];
    return &block[slot % HEAP_BLOCK_ENTRIES];
}

static inline double heap_deadline_of(const struct heap *heap, const struct heap_node *node) {
    return heap_at(heap, node->place - 1)->deadline;
}

static inline double heap_soonest(const struct heap *heap) {
    return heap->count ? heap_at(heap, 0)->deadline : NEVER;
}

#endif
