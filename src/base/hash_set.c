#include "base/hash_set.h"

#include <string.h>

enum { HASH_SET_SMALLEST = 8 };

/* The slot that holds the value, or the free one where it belongs. */
static uint64_t *hash_set_slot(const struct hash_set *set, uint64_t value) {
    for (size_t index = (size_t)(value >> 32);; index++) {
        uint64_t *slot = &set->slots[index & (set->capacity - 1)];
        if (*slot == 0 || *slot == value)
            return slot;
    }
}

static bool hash_set_grow(struct hash_set *set, struct allocator *allocator) {
    struct hash_set grown = {NULL, set->count,
                             set->capacity ? 2 * set->capacity : HASH_SET_SMALLEST};
    grown.slots = memory_alloc(allocator, grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    memset(grown.slots, 0, grown.capacity * sizeof *grown.slots);
    for (size_t index = 0; index < set->capacity; index++)
        if (set->slots[index])
            *hash_set_slot(&grown, set->slots[index]) = set->slots[index];
    hash_set_dispose(set, allocator);
    *set = grown;
    return true;
}

bool hash_set_add(struct hash_set *set, struct allocator *allocator, uint64_t hash) {
    if (2 * set->count >= set->capacity && !hash_set_grow(set, allocator))
        return false;
    uint64_t *slot = hash_set_slot(set, hash | 1);
    if (*slot)
        return false;
    *slot = hash | 1;
    set->count++;
    return true;
}

void hash_set_dispose(const struct hash_set *set, struct allocator *allocator) {
    memory_free(allocator, set->slots, set->capacity * sizeof *set->slots);
}
