#include "coroutine/prefetch.h"

#include "base/memory.h"

void prefetcher_init(struct prefetcher *prefetcher) {
    prefetcher->hints = &prefetcher->only_hint;
    prefetcher->only_hint =
        (struct prefetch_hint){(const char *)prefetcher, (const char *)prefetcher};
}

void prefetcher_destroy(struct prefetcher *prefetcher) {
    if (prefetcher->hints != &prefetcher->only_hint)
        free(prefetcher->hints);
}

void prefetcher_resize(struct prefetcher *prefetcher, size_t count) {
    struct prefetch_hint *hints = memory_allocate_lines(count * sizeof *hints);
    if (!hints)
        return;
    prefetcher_destroy(prefetcher);
    prefetcher->hints = hints;
    prefetcher->mask = count - 1;
}
