/* A thread's pending forks, as a split deque. The owner pushes and pops the private part with no
 * fence and no read-modify-write. Thieves take the oldest fork of the public part.
 *
 *     0          top          split             limit          depth
 *     |  stolen   |   public    | being published |   private   |
 *
 * Only the owner writes `depth`. The other three share the word `indices` with a count of changes,
 * and change only by compare-and-swap. So a thief that succeeds knows that the word has not changed
 * since the thief read it.
 *
 * The owner:
 *   1. Push: it writes the slot, and releases `depth` + 1.
 *   2. It runs a light fence and reads `request`. If that is set, it publishes its forks, by
 *      raising `split` and `limit` to `depth`, and wakes a thread (idle_serve_request).
 *   3. Pop: it stores `depth` - 1, runs a light fence, and reads `limit`. A fork at or above
 *      `limit` is the owner's.
 *   4. Otherwise, if `top` has not passed the fork, the owner reclaims it by lowering `split` and
 *      `limit`. If `top` has passed it, the fork is stolen. The owner waits for its `done`, and
 *      then lowers all three indices.
 * A thief:
 *   5. If `top` is below `split`, it claims the fork at `top` by raising `top`. It runs the fork,
 *      and sets `done`.
 *   6. Otherwise it sets `request`. An owner in a long computation does not answer, so after a
 *      while the thief publishes the forks itself, in steps 7 to 9.
 *   7. It raises `limit` to the `depth` that it reads.
 *   8. It runs a heavy barrier, which pairs with the light fence of step 3, and reads `depth`
 *      again. For each pop, either step 3 sees the new `limit`, or this read sees the lower depth.
 *   9. It sets `split` and `limit` to the lesser of `limit` and that depth. This fails if the
 *      owner has reclaimed a fork since step 7.
 *
 * Where the system has no heavy barrier, `request` stays set, so every fork is published. */
#ifndef BOBBIN_SCHED_FORKS_H
#define BOBBIN_SCHED_FORKS_H

#include "base/assert.h"
#include "sched/sleeper.h"
#include "sched/work.h"

#ifndef FORK_SLOTS
#define FORK_SLOTS 256
#endif

struct fork {
    /* Written by the owner before the push. */
    OWN_CACHE_LINE void (*run)(void *arg);
    void *arg;
    void *context;
    atomic_u32 priority; /* valid below `labelled` */

    /* Written by the thief. The owner clears `thief` and `done` once it has joined the fork. */
    atomic_ptr thief;
    atomic_u32 thief_depth; /* the thief's forks from this depth on are parts of this one */
    struct sleeper done;
};

struct forks {
    OWN_CACHE_LINE atomic_u32 depth;
    atomic_u32 request; /* see step 2 */
    atomic_u64 indices; /* from the lowest bit: limit, split, top, and the count of changes */
    /* The priority of the code that the owner is running, and so of its forks from `labelled` on.
     * A push stores no priority. A thief that races with a change may read the wrong one. */
    atomic_u32 priority, labelled;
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

/* Steps 1 and 2. `depth` is the current depth. True if `request` is set. */
HOT_INLINE bool forks_push_owner(struct forks *forks, uint32_t depth, void (*run)(void *arg),
                                 void *arg, void *context) {
    ASSERT(depth < FORK_SLOTS && depth == load_relaxed(&forks->depth));
    struct fork *fork = &forks->slots[depth];
    fork->run = run;
    fork->arg = arg;
    fork->context = context;
    store_release(&forks->depth, depth + 1);
    /* Pairs with the heavy barrier in idle_subtract: either that thread sees this fork, or this
     * thread sees the request. */
    fence_light();
    return load_relaxed(&forks->request) != 0;
}

/* Step 3, for the fork at `depth`. False if it may be public: forks_reclaim_owner then decides. */
HOT_INLINE bool forks_pop_owner(struct forks *forks, uint32_t depth) {
    ASSERT(load_relaxed(&forks->depth) == depth + 1);
    store_release(&forks->depth, depth);
    /* Pairs with the heavy barrier of step 8. */
    fence_light();
    return depth >= indices_limit(load_acquire(&forks->indices));
}

/* Step 4. True if the owner is to run the fork. Otherwise it was stolen and keeps its slot: wait
 * for its `done`, then call forks_retire_owner. */
INTERNAL bool forks_reclaim_owner(struct forks *forks, uint32_t depth);
INTERNAL void forks_retire_owner(struct forks *forks, uint32_t depth);
/* Makes every pending fork public. */
INTERNAL void forks_publish_owner(struct forks *forks);

/* Step 5. NULL if no fork is public, or if `indices` is no longer what the caller read. */
INTERNAL struct fork *forks_steal(struct forks *forks, uint64_t indices);
/* Steps 7 to 9. Does nothing if `indices` is no longer what the caller read. */
INTERNAL void forks_force_publish(struct forks *forks, uint64_t indices);

/* The priority of the fork at `top`. If there is none, that of the next one to be pushed. */
static inline enum priority forks_next_priority(const struct forks *forks, uint64_t indices) {
    const uint32_t top = indices_top(indices);
    return (enum priority)load_relaxed(
        top < load_relaxed(&forks->labelled) ? &forks->slots[top].priority : &forks->priority);
}

/* What forks_restore_priority_owner needs. */
struct saved_priority {
    uint32_t priority, labelled;
};

INTERNAL OUT_OF_LINE void forks_change_priority_owner(struct forks *forks, enum priority priority);

/* These two go around a call that runs work of the given priority. Pending forks keep theirs. */
HOT_INLINE struct saved_priority forks_set_priority_owner(struct forks *forks,
                                                          enum priority priority) {
    const struct saved_priority saved = {load_relaxed(&forks->priority),
                                         load_relaxed(&forks->labelled)};
    if (UNLIKELY(saved.priority != priority))
        forks_change_priority_owner(forks, priority);
    return saved;
}

HOT_INLINE void forks_restore_priority_owner(struct forks *forks, struct saved_priority saved) {
    if (UNLIKELY(load_relaxed(&forks->priority) != saved.priority)) {
        store_relaxed(&forks->priority, saved.priority);
        store_relaxed(&forks->labelled, saved.labelled);
    }
}

static inline bool forks_look_empty(const struct forks *forks) {
    const uint32_t top = indices_top(load_acquire(&forks->indices));
    return load_acquire(&forks->depth) <= top;
}

#endif
