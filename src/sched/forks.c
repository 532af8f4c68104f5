#include "sched/forks.h"

#include "base/barrier.h"

static bool indices_move(struct forks *forks, uint64_t *indices, uint32_t top, uint32_t split,
                         uint32_t limit) {
    ASSERT(top <= split && split <= limit && limit <= FORK_SLOTS);
    const uint64_t changes = (*indices >> 3 * INDEX_BITS) + 1;
    const uint64_t moved =
        ((changes << INDEX_BITS | top) << INDEX_BITS | split) << INDEX_BITS | limit;
    if (!compare_swap(&forks->indices, indices, moved))
        return false;
    *indices = moved;
    return true;
}

static uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

bool forks_reclaim_owner(struct forks *forks, uint32_t depth) {
    uint64_t indices = load_acquire(&forks->indices);
    while (indices_top(indices) <= depth)
        if (indices_move(forks, &indices, indices_top(indices),
                         lesser(indices_split(indices), depth),
                         lesser(indices_limit(indices), depth)))
            return true;
    store_release(&forks->depth, depth + 1);
    return false;
}

void forks_retire_owner(struct forks *forks, uint32_t depth) {
    struct fork *fork = &forks->slots[depth];
    ASSERT(sleeper_events(&fork->done) & SLEEPER_DONE);
    store_relaxed(&fork->thief, NULL);
    /* The release is for theft_follow in search.c. */
    store_release(&fork->done.word, 0);
    store_release(&forks->depth, depth);
    uint64_t indices = load_relaxed(&forks->indices);
    while (!indices_move(forks, &indices, depth, depth, depth)) {
    }
}

void forks_publish_owner(struct forks *forks) {
    const uint32_t depth = load_relaxed(&forks->depth);
    uint64_t indices = load_relaxed(&forks->indices);
    while (indices_split(indices) < depth &&
           !indices_move(forks, &indices, indices_top(indices), depth, depth)) {
    }
}

struct fork *forks_steal(struct forks *forks, uint64_t indices) {
    const uint32_t top = indices_top(indices);
    const bool taken =
        top < indices_split(indices) &&
        indices_move(forks, &indices, top + 1, indices_split(indices), indices_limit(indices));
    return taken ? &forks->slots[top] : NULL;
}

void forks_force_publish(struct forks *forks, uint64_t indices) {
    const uint32_t top = indices_top(indices);
    const uint32_t split = indices_split(indices);
    /* If another thief has done step 7, continue from there. Repeating that step would make the
     * other thief's step 9 fail, and two thieves could go on doing so to each other. */
    const bool is_begun = indices_limit(indices) > split;
    const uint32_t limit = is_begun ? indices_limit(indices) : load_acquire(&forks->depth);
    if (limit <= split || (!is_begun && !indices_move(forks, &indices, top, split, limit)))
        return;
    /* Step 8. Pairs with the light fence in forks_pop_owner. */
    barrier_heavy();
    const uint32_t pending = lesser(limit, load_acquire(&forks->depth));
    const uint32_t published = pending > split ? pending : split;
    indices_move(forks, &indices, top, published, published);
}

void forks_change_priority_owner(struct forks *forks, enum priority priority) {
    const uint32_t depth = load_relaxed(&forks->depth);
    for (uint32_t index = load_relaxed(&forks->labelled); index < depth; index++)
        store_relaxed(&forks->slots[index].priority, load_relaxed(&forks->priority));
    store_relaxed(&forks->labelled, depth);
    store_relaxed(&forks->priority, priority);
    /* Serving the request tells thieves that there are forks of this priority. */
    store_relaxed(&forks->request, 1);
}
