/* Fixed-size objects from per-thread slabs. Any thread may free one; it goes home in a batch.
 * Invariant: a slab stays mapped, and its objects keep their kind and all but their second and
 * third words, until the cache is destroyed. So a stale pointer to an object can always be read. */
#ifndef BOBBIN_BASE_SLAB_H
#define BOBBIN_BASE_SLAB_H

#include "base/atomic.h"

#ifndef SLAB_SIZE
#define SLAB_SIZE ((size_t)32 * 1024)
#endif

enum { SLAB_AHEAD = 8 };

/* It lies over the first three words of whatever the object is. */
struct MAY_ALIAS slab_object {
    atomic_u64 first_word;
    struct slab_object *next_free;
    const char *ahead; /* NULL, or an object some way down the list, to be fetched early */
};

/* Opens each slab, which is aligned to its size. */
struct slab {
    struct slab_cache *home;
    void *context;
    struct slab *older;
    bool opens_block; /* it lies at the start of what was allocated */
};

struct slab_cache {
    /* Written by the owning thread. */
    struct slab_object *free;
    struct slab_cache *batch_home; /* where the objects freed for another cache belong */
    struct slab_object *batch, *batch_last;
    const char *freed_lately[SLAB_AHEAD];
    unsigned frees, batch_count;
    unsigned object_size;
    uint64_t first_word; /* of a new object; the rest of it is zero */
    void *context;
    atomic_ptr newest_slab;
    size_t slabs, slabs_left; /* made so far; and yet to be cut from the newest one's block */

    /* Pushed to by other threads, and taken whole by the owner, so no pop can suffer from reuse. */
    OWN_CACHE_LINE atomic_ptr returned;
};

/* `cache` is all zero. `object_size` is a multiple of a cache line. */
INTERNAL void slab_cache_init(struct slab_cache *cache, unsigned object_size, uint64_t first_word,
                              void *context);
INTERNAL void slab_cache_destroy(struct slab_cache *cache);
INTERNAL OUT_OF_LINE struct slab_object *slab_refill(struct slab_cache *cache);
INTERNAL OUT_OF_LINE void slab_free_remote(struct slab_cache *own, struct slab_object *object);
/* Sends home the objects that this cache has freed for another. */
INTERNAL void slab_flush(struct slab_cache *cache);
/* Calls `visit` on every object, free or not, from any thread. */
INTERNAL void slab_each(const struct slab_cache *cache, void (*visit)(void *object, void *argument),
                        void *argument);

HOT_INLINE struct slab *slab_of(const void *object) {
    return (struct slab *)((uintptr_t)object & ~(uintptr_t)(SLAB_SIZE - 1));
}

/* The free list must not be empty. */
HOT_INLINE void *slab_pop(struct slab_cache *cache) {
    struct slab_object *object = cache->free;
    cache->free = object->next_free;
    if (UNLIKELY(object->ahead))
        for (unsigned offset = 0; offset < cache->object_size; offset += CACHE_LINE)
            prefetch_to_write(object->ahead + offset);
    return object;
}

/* NULL if there is no memory. */
HOT_INLINE void *slab_allocate(struct slab_cache *cache) {
    return LIKELY(cache->free) || (cache->free = slab_refill(cache)) ? slab_pop(cache) : NULL;
}

/* Long free lists lose all order, and each step down one is a miss unless it is foreseen. */
HOT_INLINE void slab_note_freed(struct slab_cache *cache, struct slab_object *object) {
    const char **lately = &cache->freed_lately[cache->frees++ % SLAB_AHEAD];
    object->ahead = *lately;
    *lately = (const char *)object;
}

/* `own` is the calling thread's cache for this kind of object, or NULL if it has none. */
HOT_INLINE void slab_free(struct slab_cache *own, void *pointer) {
    struct slab_object *object = (struct slab_object *)pointer;
    if (LIKELY(own && slab_of(object)->home == own)) {
        object->next_free = own->free;
        object->ahead = NULL;
        own->free = object;
    } else {
        slab_free_remote(own, object);
    }
}

#endif
