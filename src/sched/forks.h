/* A thread's pending forks, as a split deque. The owner pushes and pops the private part with no
 * fence and no read-modify-write. Thieves take the oldest from the public part.
 *
 *     0          top          split         limit          depth
 *     |  stolen   |   public    | being pried  |   private   |
 *
 * The owner moves `split` up when asked to. If it stays in a long leaf, a thief pries the deque
 * open: it raises `limit`, and after a heavy barrier the owner has either seen that or shown its
 * own depth.
 * Invariant: the owner pops a fork below `limit` only by a swap on `indices`. */
#ifndef BOBBIN_SCHED_FORKS_H
#define BOBBIN_SCHED_FORKS_H

#include "sched/sleeper.h"

#ifndef FORK_SLOTS
#define FORK_SLOTS 256
#endif

struct fork {
    /* Written by the owner before the push. */
    OWN_CACHE_LINE void (*run)(void *arg);
    void *arg;
    void *context;

    /* Written by the thief, and zero again once the owner has joined it. */
    atomic_ptr thief;
    atomic_u32 thief_depth;
    struct sleeper done;
};

struct forks {
    OWN_CACHE_LINE atomic_u32 depth;
    atomic_u32 request; /* non-zero: at its next fork the owner must share and announce */
    atomic_u64 indices; /* limit, split and top, 10 bits each, under a count of changes */
    struct fork slots[FORK_SLOTS];
};

enum { INDEX_BITS = 10, INDEX_MASK = (1 << INDEX_BITS) - 1 };

HOT_INLINE uint32_t indices_limit(uint64_t indices) {
    return (uint32_t)indices & INDEX_MASK;
}

HOT_INLINE uint32_t indices_split(uint64_t indices) {
    return indices_limit(indices >> INDEX_BITS);
}

HOT_INLINE uint32_t indices_top(uint64_t indices) {
    return indices_limit(indices >> 2 * INDEX_BITS);
}

/* `depth` is the present one, below FORK_SLOTS. True if a request stands. */
HOT_INLINE bool forks_push_owner(struct forks *forks, uint32_t depth, void (*run)(void *arg),
                                 void *arg, void *context) {
    struct fork *fork = &forks->slots[depth];
    fork->run = run;
    fork->arg = arg;
    fork->context = context;
    store_release(&forks->depth, depth + 1);
    /* Pairs with the barrier in idle_step_back: either it sees this fork, or we see its request. */
    fence_light();
    return load_relaxed(&forks->request) != 0;
}

/* Pops the fork at `depth`. False if it may be public: forks_reclaim_owner then decides. */
HOT_INLINE bool forks_pop_owner(struct forks *forks, uint32_t depth) {
    store_release(&forks->depth, depth);
    /* Pairs with the barrier in forks_force_publish: either it sees this depth, or we see its
     * limit. */
    fence_light();
    return depth >= indices_limit(load_acquire(&forks->indices));
}

/* True if the fork is the owner's to run. Otherwise it was stolen and keeps its slot: wait for its
 * `done`, then call forks_retire_owner. */
INTERNAL bool forks_reclaim_owner(struct forks *forks, uint32_t depth);
INTERNAL void forks_retire_owner(struct forks *forks, uint32_t depth);
/* Makes every pending fork public. */
INTERNAL void forks_share_owner(struct forks *forks);

/* Takes the oldest public fork, if the border is still as the caller read it. */
INTERNAL struct fork *forks_steal(struct forks *forks, uint64_t indices);
/* Makes public the forks that the owner has not shared, if the border is still as read. */
INTERNAL void forks_force_publish(struct forks *forks, uint64_t indices);

static inline bool forks_look_empty(const struct forks *forks) {
    const uint32_t top = indices_top(load_acquire(&forks->indices));
    return load_acquire(&forks->depth) <= top;
}

#endif
