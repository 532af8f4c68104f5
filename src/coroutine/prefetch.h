/* Prefetches the coroutines that are about to resume. With thousands of coroutines that yield in
 * every frame, a resume's cost is its cache misses. Each yield records where the coroutine's memory
 * is, in a circular buffer. The next frame resumes them in the same order, and reads that buffer a
 * few entries ahead. An entry is only ever prefetched, so a wrong or stale one does no harm. The
 * workload `tick-100000` needs this. */
#ifndef BOBBIN_COROUTINE_PREFETCH_H
#define BOBBIN_COROUTINE_PREFETCH_H

#include "base/memory.h"

enum { PREFETCH_DISTANCE = 14, FEWEST_PREFETCH_HINTS = 64, KEPT_PREFETCH_HINTS = 4096 };

struct prefetch_hint {
    const char *coroutine, *frame;
};

struct prefetcher {
    struct prefetch_hint *hints;
    size_t mask; /* the number of hints, minus one */
    size_t written, read;
    size_t written_before_frame;
    struct allocator *allocator;
    struct prefetch_hint only_hint; /* `hints` points here until there are many coroutines */
};

INTERNAL void prefetcher_init(struct prefetcher *prefetcher, struct allocator *allocator);
INTERNAL void prefetcher_destroy(struct prefetcher *prefetcher);
/* Keeps the old buffer if there is no memory, since hints only affect speed. */
INTERNAL RARE void prefetcher_resize(struct prefetcher *prefetcher, size_t count);

/* Call this whenever the number of coroutines changes. */
HOT_INLINE void prefetcher_fit(struct prefetcher *prefetcher, size_t coroutines) {
    const size_t count = prefetcher->mask + 1;
    if (UNLIKELY(coroutines > count && coroutines >= FEWEST_PREFETCH_HINTS &&
                 (coroutines & (coroutines - 1)) == 0))
        prefetcher_resize(prefetcher, 2 * coroutines);
    else if (UNLIKELY(!coroutines && count > KEPT_PREFETCH_HINTS))
        prefetcher_resize(prefetcher, KEPT_PREFETCH_HINTS);
}

static inline void prefetcher_begin_frame(struct prefetcher *prefetcher) {
    prefetcher->read = prefetcher->written_before_frame;
    prefetcher->written_before_frame = prefetcher->written;
}

HOT_INLINE void prefetcher_record(struct prefetcher *prefetcher, const void *coroutine,
                                  const void *frame) {
    prefetcher->hints[prefetcher->written++ & prefetcher->mask] =
        (struct prefetch_hint){coroutine, frame};
}

HOT_INLINE void prefetcher_step(struct prefetcher *prefetcher) {
    const struct prefetch_hint *ahead =
        &prefetcher->hints[(prefetcher->read++ + PREFETCH_DISTANCE) & prefetcher->mask];
    prefetch_own(ahead->coroutine);
    prefetch_own(ahead->coroutine + CACHE_LINE);
    prefetch_own(ahead->frame);
    prefetch_own(ahead->frame + CACHE_LINE - 8);
}

#endif
