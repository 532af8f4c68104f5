#include "coroutine/prefetch.h"

void prefetcher_init(struct prefetcher *prefetcher, struct allocator *allocator) {
    prefetcher->allocator = allocator;
    prefetcher->hints = &prefetcher->only_hint;
    prefetcher->only_hint =
        (struct prefetch_hint){(const char *)prefetcher, (const char *)prefetcher};
}

void prefetcher_destroy(struct prefetcher *prefetcher) {
    if (prefetcher->hints != &prefetcher->only_hint)
        memory_free_lines(prefetcher->allocator, prefetcher->hints,
                          (prefetcher->mask + 1) * sizeof *prefetcher->hints);
}

void prefetcher_resize(struct prefetcher *prefetcher, size_t count) {
    struct prefetch_hint *hints = memory_alloc_lines(prefetcher->allocator, count * sizeof *hints);
    if (!hints)
        return;
    prefetcher_destroy(prefetcher);
    prefetcher->hints = hints;
    prefetcher->mask = count - 1;
}
