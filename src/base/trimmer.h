/* Gives the unused memory of a pool's caches back to the system, by age.
 *
 * A cache keeps what it does not need now in TRIM_GENERATIONS lists, and reuses the youngest first.
 * Each trim moves every list one generation on, and frees the list that drops out. Trims are about
 * a second apart, so memory stays warm for two seconds and is gone after three. They go on only
 * while some cache has something to age, so an idle pool is not woken for ever.
 *
 * Freeing a large burst takes tenths of a second. So a trim runs on a short-lived thread of its
 * own, and holds up neither a worker nor the cache's owner, which need never call again. */
#ifndef BOBBIN_BASE_TRIMMER_H
#define BOBBIN_BASE_TRIMMER_H

#include "base/thread_set.h"

enum { TRIM_GENERATIONS = 3 };

/* Embedded in a cache. All zero until trimmer_add. */
struct trimmed_cache {
    /* Runs on any thread, one call at a time. True if the cache has more to age. */
    bool (*trim)(struct trimmed_cache *cache);
    struct trimmed_cache *next;
};

struct trimmer {
    atomic_u32 is_requested;
    atomic_u32 scheduling; /* counts the calls of `schedule`; the lowest bit forbids new ones */
    void (*schedule)(void *context);
    void *context;

    struct os_mutex caches_lock; /* held to walk the list or to remove from it, but not to push */
    atomic_ptr caches;

    /* trimmer_poll owns these, and lends `has_more` to the thread while `is_trimming` is set. */
    struct thread_set *threads;
    struct os_thread thread;
    struct os_thread_start start;
    atomic_u32 is_trimming;
    bool has_thread, has_more;
};

/* `schedule` must arrange for trimmer_poll to be called about once a second, by one thread at a
 * time, until it returns false. Several threads may be in `schedule` at once. */
INTERNAL void trimmer_init(struct trimmer *trimmer, struct thread_set *threads,
                           void (*schedule)(void *context), void *context);
INTERNAL bool trimmer_poll(struct trimmer *trimmer);
/* `schedule` is not called after this has returned. */
INTERNAL void trimmer_stop_scheduling(struct trimmer *trimmer);
/* Waits for a trim that is under way. Call it once no thread can poll any more. */
INTERNAL void trimmer_join(struct trimmer *trimmer);
INTERNAL void trimmer_destroy(struct trimmer *trimmer);

/* Says that a cache has something to age. Any thread may call it, and it never waits. */
INTERNAL void trimmer_request(struct trimmer *trimmer);

/* These two are for the cache's owner. Adding never waits, and does nothing the second time. */
INTERNAL void trimmer_add(struct trimmer *trimmer, struct trimmed_cache *cache,
                          bool (*trim)(struct trimmed_cache *cache));
/* Waits for a trim that is under way. It does nothing if the cache was never added. */
INTERNAL void trimmer_remove(struct trimmer *trimmer, struct trimmed_cache *cache);

/* Trims every cache once, on the calling thread. True if one has more to age. */
INTERNAL bool trimmer_run(struct trimmer *trimmer);

#endif
