/* A set of hashes that only grows, in a table with linear probing. */
#ifndef BOBBIN_BASE_HASH_SET_H
#define BOBBIN_BASE_HASH_SET_H

#include "base/memory.h"

/* Zero is an empty set. */
struct hash_set {
    uint64_t *slots; /* 0 is a free one */
    size_t count, capacity;
};

/* False if the set has the hash already, or if there is no memory. The lowest bit is ignored. */
INTERNAL bool hash_set_add(struct hash_set *set, struct allocator *allocator, uint64_t hash);
INTERNAL void hash_set_dispose(const struct hash_set *set, struct allocator *allocator);

#endif
