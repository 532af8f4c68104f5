#include "coroutine/prefetch.h"

void prefetcher_resize(struct prefetcher *prefetcher, size_t wanted_blocks) {
    struct blocks *blocks = &prefetcher->blocks;
    if (wanted_blocks < blocks->count)
        blocks_remove_last(blocks);
    else if (!blocks_add(blocks))
        return;
    const size_t hints = blocks->count * HINTS_PER_BLOCK;
    prefetcher->mask = ((size_t)1 << (63 - count_leading_zeros(hints))) - 1;
}
