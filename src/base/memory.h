/* The library's only way to allocate. Every block of a pool, and of what is made from that pool,
 * comes from the pool's allocator and goes back to it with its size and alignment.
 *
 * An allocator lives until it has been released and its last block has been freed. So an object
 * that can outlive its pool, such as a guard, only has to keep the pointer. A NULL allocator is the
 * C library's heap, for what belongs to no pool.
 *
 * A function that allocates returns NULL on failure. One that frees accepts a NULL block. None
 * changes errno. An allocator may call the user's code, which may be slow. */
#ifndef BOBBIN_BASE_MEMORY_H
#define BOBBIN_BASE_MEMORY_H

#include "os/compiler.h"

#include <bobbin/pool.h>

struct allocator;
struct trimmer;

/* `functions` is copied. NULL means the C library's heap. */
INTERNAL struct allocator *allocator_create(const bobbin_allocator *functions);
INTERNAL void allocator_release(struct allocator *allocator);
/* Once it has been released: all that it holds from its functions, its own block included. */
INTERNAL uint64_t allocator_heap_bytes(const struct allocator *allocator);
INTERNAL uint64_t allocator_mapped_bytes(const struct allocator *allocator);
/* Adds `bytes`, which may be negative, to what the allocator counts as mapped. */
INTERNAL void allocator_count_mapped(struct allocator *allocator, int64_t bytes);
/* The pool's trimmer (base/trimmer.h), so that a cache needs only the allocator. It is valid for as
 * long as the pool is. NULL if there is none. */
INTERNAL struct trimmer *allocator_trimmer(const struct allocator *allocator);
INTERNAL void allocator_set_trimmer(struct allocator *allocator, struct trimmer *trimmer);

/* Not zeroed, and aligned for any standard type. */
INTERNAL void *memory_alloc(struct allocator *allocator, size_t size);
INTERNAL void memory_free(struct allocator *allocator, void *block, size_t size);

/* As memory_alloc for count * item_size bytes, but fails if that overflows. Free it with
 * memory_free. */
INTERNAL void *memory_alloc_array(struct allocator *allocator, size_t count, size_t item_size);
/* Moves an array, which may be NULL, into a larger one. On failure it is left as it was. */
INTERNAL void *memory_grow_array(struct allocator *allocator, void *array, size_t old_count,
                                 size_t new_count, size_t item_size);

/* Zeroed, and aligned to a power of two. */
INTERNAL void *memory_alloc_aligned(struct allocator *allocator, size_t size, size_t alignment);
INTERNAL void memory_free_aligned(struct allocator *allocator, void *block, size_t size,
                                  size_t alignment);

/* Zeroed, and aligned to a cache line. */
static inline void *memory_alloc_lines(struct allocator *allocator, size_t size) {
    return memory_alloc_aligned(allocator, size, CACHE_LINE);
}

static inline void memory_free_lines(struct allocator *allocator, void *block, size_t size) {
    memory_free_aligned(allocator, block, size, CACHE_LINE);
}

/* os_pages_reserve and os_pages_release, counted. A reservation does not keep the allocator alive.
 */
INTERNAL char *memory_reserve(struct allocator *allocator, size_t size);
INTERNAL void memory_release(struct allocator *allocator, char *start, size_t size);

#endif
