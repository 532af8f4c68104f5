/* Fixed-size objects from per-thread slabs. Any thread may free an object.
 *
 * A slab is a mapping, aligned to its size and divided into segments. A cache initializes a segment
 * when it runs out of objects, and a trim (base/trimmer.h) purges a segment whose objects are all
 * free. A slab stays mapped until its cache is destroyed, so a stale pointer can always be read:
 *   - A free object keeps its contents, except for its two links, or else reads as zeros.
 *   - An object's first word starts at the cache's `first_word`, and its users may only raise it
 *     from one free to the next. After a purge it starts at the highest value in its segment. So
 *     the word can hold a generation that never repeats.
 *
 * Free objects move between threads in chains, which are short lists linked by `next_free`:
 *   1. The owner pops from and pushes to its private list, `free`.
 *   2. Another thread collects what it frees in `batch`, and pushes that on `returned` as one
 * chain. So does the owner of a large cache, whenever `free` has grown by SLAB_SPILL objects.
 *   3. When `free` is empty, the owner pops a chain from `returned`, or else from `aged`.
 *   4. A trim moves `returned` into `aged`. It sorts the objects that drop out of `aged` by
 * segment, and leaves each segment's in its `idle`, or purges the segment if they are all there.
 *   5. When there is no chain, the owner takes a segment's `idle`, or else maps another slab.
 * Steps 3 and 4 each hold `is_popping` for a moment, so a pop never meets a reused chain (the ABA
 * problem). Neither waits for the other: the owner goes on to step 5, and a trim tries next time.
 */
#ifndef BOBBIN_BASE_SLAB_H
#define BOBBIN_BASE_SLAB_H

#include "base/atomic.h"
#include "base/memory.h"
#include "base/trimmer.h"

/* The model checker sets smaller values. */
#ifndef SLAB_SIZE
#define SLAB_SIZE ((size_t)(sizeof(void *) >= 8 ? 2048 : 256) * 1024)
#define SLAB_SEGMENT ((size_t)32 * 1024) /* or a page, if that is larger */
#define SLAB_PAGE os_page_size()
#define SLAB_BATCH 64
#define SLAB_SPILL 256
#endif

enum {
    SLAB_AHEAD = 8,
    SLAB_KEPT_SEGMENTS = 16, /* a cache with more is large. Only a large cache is trimmed */
};

/* It overlays the start of a free object. */
struct MAY_ALIAS slab_object {
    atomic_u64 first_word;
    struct slab_object *next_free;
    union {
        const char *ahead; /* NULL, or an object some way down the list, to be prefetched */
        struct slab_object *next_chain; /* in the first object of a chain that is in a stack */
    };
};

/* The header at the start of each slab. The records of its segments follow it. */
struct slab {
    struct slab_cache *home;
    void *context;
    struct slab *older;
};

struct slab_segment {
    atomic_ptr idle; /* whoever exchanges it for SEGMENT_TAKEN owns what it held */
    atomic_u32 is_initialized;
    uint32_t idle_count;          /* the trim's alone: the length of the list that it left there */
    struct slab_object *gathered; /* the trim's alone: the list that it is about to leave there */
    uint64_t advance;             /* how far above the cache's `first_word` its objects start */
};

#define SLAB_HEADER_SIZE                                                                           \
    (CACHE_LINE + (SLAB_SIZE / SLAB_SEGMENT * sizeof(struct slab_segment) + CACHE_LINE - 1) /      \
                      CACHE_LINE * CACHE_LINE)

struct slab_cache {
    /* The owning thread's alone. */
    struct slab_object *free;
    int room; /* how many more objects `free` may gain before it is spilled */
    unsigned object_size;
    struct slab_cache *batch_home; /* the cache that the objects in `batch` belong to */
    struct slab_object *batch;
    const char *freed_lately[SLAB_AHEAD];
    unsigned frees, batch_count;
    bool is_large; /* as of its last refill */
    struct {
        struct slab *slab, *end;
        size_t index;
    } scan; /* the next segment to try in step 5, and the slab to stop at */

    /* Fixed, or seldom written. */
    uint64_t first_word;
    void *context;
    struct allocator *allocator;
    size_t segment_size;
    uint32_t kept_segments;
    atomic_ptr newest_slab;
    struct trimmed_cache trimmed;

    OWN_CACHE_LINE atomic_ptr returned; /* a stack of chains */
    atomic_u32 is_popping;
    struct slab_object *aged[TRIM_GENERATIONS - 1]; /* such stacks, youngest first */
    atomic_u32 segments;                            /* how many are initialized */
    atomic_u32 has_idle; /* a trim has left something for step 5 since its last scan began */
};

/* `cache` is all zero. `object_size` is a multiple of a cache line. A new object is zero, apart
 * from its first word and its links. */
INTERNAL void slab_cache_init(struct slab_cache *cache, struct allocator *allocator,
                              unsigned object_size, uint64_t first_word, void *context);
INTERNAL void slab_cache_destroy(struct slab_cache *cache);
INTERNAL OUT_OF_LINE struct slab_object *slab_refill(struct slab_cache *cache);
INTERNAL OUT_OF_LINE void slab_free_slowly(struct slab_cache *own, struct slab_object *object);
/* Returns the objects that this thread has freed for another cache. */
INTERNAL void slab_flush(struct slab_cache *cache);
/* Calls `visit` on every object that is in use, and on some free ones. Any thread may call it. */
INTERNAL void slab_each(const struct slab_cache *cache, void (*visit)(void *object, void *argument),
                        void *argument);

HOT_INLINE struct slab *slab_of(const void *object) {
    return (struct slab *)((uintptr_t)object & ~(uintptr_t)(SLAB_SIZE - 1));
}

/* The free list must not be empty. */
HOT_INLINE void *slab_pop(struct slab_cache *cache) {
    struct slab_object *object = cache->free;
    cache->free = object->next_free;
    cache->room++;
    if (UNLIKELY(object->ahead))
        for (unsigned offset = 0; offset < cache->object_size; offset += CACHE_LINE)
            prefetch_to_write(object->ahead + offset);
    return object;
}

/* NULL if there is no memory. */
HOT_INLINE void *slab_allocate(struct slab_cache *cache) {
    return LIKELY(cache->free) || (cache->free = slab_refill(cache)) ? slab_pop(cache) : NULL;
}

/* A long free list is in no order of address, so each pop is a cache miss unless the object has
 * been prefetched. This points `object` at the one that will be popped SLAB_AHEAD pops after it.
 * The workload `wavefront` needs this. */
HOT_INLINE void slab_note_freed(struct slab_cache *cache, struct slab_object *object) {
    const char **lately = &cache->freed_lately[cache->frees++ % SLAB_AHEAD];
    object->ahead = *lately;
    *lately = (const char *)object;
}

HOT_INLINE void slab_push(struct slab_cache *cache, struct slab_object *object) {
    object->next_free = cache->free;
    object->ahead = NULL;
    cache->free = object;
}

/* `own` is the calling thread's cache for this kind of object, or NULL if it has none. An object of
 * that cache is at the front of its private list afterwards. */
HOT_INLINE void slab_free(struct slab_cache *own, void *pointer) {
    struct slab_object *object = (struct slab_object *)pointer;
    if (LIKELY(own && slab_of(object)->home == own && --own->room >= 0))
        slab_push(own, object);
    else
        slab_free_slowly(own, object);
}

#endif
