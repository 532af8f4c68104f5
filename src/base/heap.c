#include "base/heap.h"

#include "base/assert.h"

static bool heap_precedes(const struct heap_entry *a, const struct heap_entry *b) {
    return a->deadline < b->deadline || (a->deadline == b->deadline && a->order < b->order);
}

static void heap_put(struct heap *heap, size_t index, struct heap_entry entry) {
    *heap_at(heap, index) = entry;
    entry.node->place = index + 1;
}

/* Fills the hole at `index` with `entry`, sifting it up or down. */
static void heap_sift(struct heap *heap, size_t index, struct heap_entry entry) {
    while (index && heap_precedes(&entry, heap_at(heap, (index - 1) / HEAP_ARITY))) {
        heap_put(heap, index, *heap_at(heap, (index - 1) / HEAP_ARITY));
        index = (index - 1) / HEAP_ARITY;
    }
    for (size_t first; (first = index * HEAP_ARITY + 1) < heap->count;) {
        const struct heap_entry *children = heap_at(heap, first);
        size_t best = 0;
        for (size_t child = 1; child < HEAP_ARITY && first + child < heap->count; child++)
            if (heap_precedes(&children[child], &children[best]))
                best = child;
        if (!heap_precedes(&children[best], &entry))
            break;
        heap_put(heap, index, children[best]);
        index = first + best;
    }
    heap_put(heap, index, entry);
}

bool heap_reserve(struct heap *heap, size_t count) {
    while (count + HEAP_ROOT_OFFSET > heap->blocks.count * HEAP_BLOCK_ENTRIES)
        if (!blocks_add(&heap->blocks))
            return false;
    return true;
}

bool heap_add(struct heap *heap, struct heap_node *node, double deadline) {
    if (!heap_reserve(heap, heap->count + 1))
        return false;
    heap_sift(heap, heap->count++, (struct heap_entry){deadline, heap->added++, node});
    return true;
}

void heap_remove(struct heap *heap, struct heap_node *node) {
    const size_t index = node->place - 1;
    ASSERT(index < heap->count && heap_at(heap, index)->node == node);
    node->place = 0;
    if (index < --heap->count)
        heap_sift(heap, index, *heap_at(heap, heap->count));
}

struct heap_node *heap_take_due(struct heap *heap, double now) {
    if (!heap->count || heap_soonest(heap) > now)
        return NULL;
    struct heap_node *node = heap_at(heap, 0)->node;
    heap_remove(heap, node);
    return node;
}

void heap_destroy(struct heap *heap) {
    blocks_destroy(&heap->blocks);
}
