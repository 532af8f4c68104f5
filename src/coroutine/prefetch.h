/* Prefetches the coroutines that are about to resume. With thousands of coroutines that yield in
 * every frame, a resume's cost is its cache misses. Each yield records where the coroutine's memory
 * is, in a circular buffer. The next frame resumes them in the same order, and reads that buffer a
 * few entries ahead. An entry is only ever prefetched, so a wrong or stale one does no harm. The
 * workload `tick-100000` needs this. */
#ifndef BOBBIN_COROUTINE_PREFETCH_H
#define BOBBIN_COROUTINE_PREFETCH_H

#include "base/blocks.h"

struct prefetch_hint {
    uintptr_t coroutine, frame;
};

enum {
    PREFETCH_DISTANCE = 14,
    HINTS_PER_BLOCK = BLOCK_BYTES / sizeof(struct prefetch_hint),
    SPARE_HINT_BLOCKS = 16,
};

/* All zero, apart from the allocator, is a prefetcher that does nothing. */
struct prefetcher {
    size_t mask; /* the number of hints in use, minus one; 0 while there are few coroutines */
    size_t written, read;
    size_t written_before_frame;
    struct blocks blocks;
};

/* Adds or removes one block. Without memory it does nothing, since hints only affect speed. */
INTERNAL RARE void prefetcher_resize(struct prefetcher *prefetcher, size_t wanted_blocks);

/* Call this whenever the number of coroutines changes by one. The hints in use are a power of two,
 * so it keeps room for twice the number of coroutines. */
HOT_INLINE void prefetcher_fit(struct prefetcher *prefetcher, size_t coroutines) {
    const size_t wanted_blocks = coroutines / (HINTS_PER_BLOCK / 2);
    /* The subtraction wraps if there are too few blocks. */
    if (UNLIKELY(prefetcher->blocks.count - wanted_blocks > wanted_blocks + SPARE_HINT_BLOCKS))
        prefetcher_resize(prefetcher, wanted_blocks);
}

HOT_INLINE struct prefetch_hint *prefetcher_hint(const struct prefetcher *prefetcher,
                                                 size_t position) {
    const size_t index = position & prefetcher->mask;
    struct prefetch_hint *block = prefetcher->blocks.directory[index / HINTS_PER_BLOCK];
    return &block[index % HINTS_PER_BLOCK];
}

static inline void prefetcher_begin_frame(struct prefetcher *prefetcher) {
    prefetcher->read = prefetcher->written_before_frame;
    prefetcher->written_before_frame = prefetcher->written;
}

HOT_INLINE void prefetcher_record(struct prefetcher *prefetcher, const void *coroutine,
                                  const void *frame) {
    if (prefetcher->mask)
        *prefetcher_hint(prefetcher, prefetcher->written++) =
            (struct prefetch_hint){(uintptr_t)coroutine, (uintptr_t)frame};
}

HOT_INLINE void prefetcher_step(struct prefetcher *prefetcher) {
    if (!prefetcher->mask)
        return;
    const struct prefetch_hint *ahead =
        prefetcher_hint(prefetcher, prefetcher->read++ + PREFETCH_DISTANCE);
    prefetch_own((const void *)ahead->coroutine);
    prefetch_own((const void *)(ahead->coroutine + CACHE_LINE));
    prefetch_own((const void *)ahead->frame);
    prefetch_own((const void *)(ahead->frame + CACHE_LINE - 8));
}

#endif
