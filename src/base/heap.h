/* A min-heap of deadlines. Equal deadlines come out in the order added. Not thread-safe. */
#ifndef BOBBIN_BASE_HEAP_H
#define BOBBIN_BASE_HEAP_H

#include "base/clock.h"
#include "base/memory.h"

struct heap_node {
    size_t place; /* its index plus one; 0 while it is in no heap */
};

/* All zero is an empty heap. */
struct heap {
    struct allocator *allocator; /* set by the owner before the first use */
    struct heap_entry {
        double deadline;
        uint64_t order;
        struct heap_node *node;
    } * entries;
    size_t count, capacity;
    uint64_t added;
};

/* False if there is no memory. */
INTERNAL bool heap_add(struct heap *heap, struct heap_node *node, double deadline);
/* Makes room for `count` nodes in all. False if there is no memory. */
INTERNAL bool heap_reserve(struct heap *heap, size_t count);
INTERNAL void heap_remove(struct heap *heap, struct heap_node *node);
/* Removes and returns the soonest node, if its deadline is `now` or earlier. */
INTERNAL struct heap_node *heap_take_due(struct heap *heap, double now);
INTERNAL void heap_destroy(struct heap *heap);

static inline double heap_soonest(const struct heap *heap) {
    return heap->count ? heap->entries[0].deadline : NEVER;
}

#endif
