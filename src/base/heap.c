#include "base/heap.h"

#include "base/assert.h"

/* Moving an entry writes to its node, which is usually a cache miss. A wide heap moves fewer. */
enum { HEAP_ARITY = 8, HEAP_SMALLEST = 16 };

static bool heap_precedes(const struct heap_entry *a, const struct heap_entry *b) {
    return a->deadline < b->deadline || (a->deadline == b->deadline && a->order < b->order);
}

static void heap_put(struct heap *heap, size_t index, struct heap_entry entry) {
    heap->entries[index] = entry;
    entry.node->place = index + 1;
}

/* Fills the hole at `index` with `entry`, sifting it up or down. */
static void heap_sift(struct heap *heap, size_t index, struct heap_entry entry) {
    while (index && heap_precedes(&entry, &heap->entries[(index - 1) / HEAP_ARITY])) {
        heap_put(heap, index, heap->entries[(index - 1) / HEAP_ARITY]);
        index = (index - 1) / HEAP_ARITY;
    }
    for (size_t first; (first = index * HEAP_ARITY + 1) < heap->count;) {
        size_t best = first;
        for (size_t child = first + 1; child < first + HEAP_ARITY && child < heap->count; child++)
            if (heap_precedes(&heap->entries[child], &heap->entries[best]))
                best = child;
        if (!heap_precedes(&heap->entries[best], &entry))
            break;
        heap_put(heap, index, heap->entries[best]);
        index = best;
    }
    heap_put(heap, index, entry);
}

bool heap_reserve(struct heap *heap, size_t count) {
    if (count <= heap->capacity)
        return true;
    const size_t capacity = 2 * count + HEAP_SMALLEST;
    struct heap_entry *entries = memory_grow_array(heap->allocator, heap->entries, heap->capacity,
                                                   capacity, sizeof *entries);
    if (entries) {
        heap->entries = entries;
        heap->capacity = capacity;
    }
    return entries != NULL;
}

bool heap_add(struct heap *heap, struct heap_node *node, double deadline) {
    if (!heap_reserve(heap, heap->count + 1))
        return false;
    heap_sift(heap, heap->count++, (struct heap_entry){deadline, heap->added++, node});
    return true;
}

void heap_remove(struct heap *heap, struct heap_node *node) {
    const size_t index = node->place - 1;
    ASSERT(index < heap->count && heap->entries[index].node == node);
    node->place = 0;
    if (index < --heap->count)
        heap_sift(heap, index, heap->entries[heap->count]);
}

struct heap_node *heap_take_due(struct heap *heap, double now) {
    if (!heap->count || heap->entries[0].deadline > now)
        return NULL;
    struct heap_node *node = heap->entries[0].node;
    heap_remove(heap, node);
    return node;
}

void heap_destroy(struct heap *heap) {
    memory_free(heap->allocator, heap->entries, heap->capacity * sizeof *heap->entries);
}
