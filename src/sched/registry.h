/* The array of a scheduler's thread states. It only grows, so any thread reads it without a lock.
 *
 * Searches visit only the `listed` thread states, so threads that are asleep cost them nothing.
 * Invariant: a thread state that holds work, or whose owner may push, is listed.
 *   1. An owner that goes to sleep with empty queues unlists itself.
 *   2. One that goes to sleep with work queued, or exits, sets `may_unlist` instead. A thread that
 *      later finds those queues empty unlists the thread state, under registry_lock.
 *   3. An owner that wakes lists itself before it pushes. If it had set `may_unlist`, it first
 *      clears that under registry_lock. So whatever makes a push visible makes the bit visible.
 *
 * High and low priority are rare, so searches skip such work unless the priority's `non_empty` hint
 * is set:
 *   4. A thread pushes, runs a full fence, and sets the hint if it is not set.
 *   5. A searcher that finds no such work clears the hint, runs a full fence, and checks every
 *      listed thread state again. If it finds an item, it sets the hint.
 * So either step 4 sees the cleared hint, or step 5 sees the item. */
#ifndef BOBBIN_SCHED_REGISTRY_H
#define BOBBIN_SCHED_REGISTRY_H

#include "sched/state.h"

/* `index` is below a states_made, or has a bit in a mask, that the caller has read with acquire. */
HOT_INLINE struct thread_state *registry_at(const struct scheduler *scheduler, uint32_t index) {
    const struct registry *registry = (const struct registry *)load_acquire(&scheduler->registry);
    return (struct thread_state *)load_relaxed(&registry->states[index]);
}

HOT_INLINE bool registry_is_hinted(const struct scheduler *scheduler, enum priority priority) {
    return UNLIKELY(load_relaxed(&scheduler->non_empty[priority]) == HINT_NON_EMPTY);
}

/* Visits each listed thread state once, from index `first` on and then from index 0. */
struct listed_walk {
    uint32_t first;
    uint32_t passed; /* how many indices, since it began or wrapped */
    bool has_wrapped;
};

/* NULL at the end. */
INTERNAL struct thread_state *registry_next(const struct scheduler *scheduler,
                                            struct listed_walk *walk);

/* Reserves the free thread state with the lowest index, or a new one. NULL if there is no memory.
 */
INTERNAL struct thread_state *registry_register(struct scheduler *scheduler, bool is_worker);
INTERNAL void registry_unregister(struct thread_state *thread);
/* Steps 1 to 3. The owner must not push between the two calls. */
INTERNAL void registry_begin_sleep(struct thread_state *thread);
INTERNAL void registry_end_sleep(struct thread_state *thread);
/* For a thread that has just found nothing to take from `victim`. See step 2. */
INTERNAL void registry_unlist_if_unused(struct thread_state *victim);

/* Steps 4 and 5. */
INTERNAL OUT_OF_LINE void registry_set_hint(struct scheduler *scheduler, enum priority priority);
INTERNAL void registry_clear_hint(struct scheduler *scheduler, enum priority priority);

/* Whether the thread state's deque or inbox of that priority holds an item. */
INTERNAL bool thread_state_has_queued(struct thread_state *thread, enum priority priority);
/* Checks every queue, every split deque and the scheduler's own lists. */
INTERNAL bool registry_has_work(struct scheduler *scheduler);
INTERNAL uint64_t registry_total(const struct scheduler *scheduler, enum thread_counter counter);
INTERNAL void registry_destroy(struct scheduler *scheduler);

#endif
