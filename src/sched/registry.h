/* The array of a scheduler's thread states. It only grows, so any thread reads it without a
 * lock. */
#ifndef BOBBIN_SCHED_REGISTRY_H
#define BOBBIN_SCHED_REGISTRY_H

#include "sched/state.h"

/* `index` is below a state_count or states_made that the caller has read with acquire. */
HOT_INLINE struct thread_state *registry_at(const struct scheduler *scheduler, uint32_t index) {
    const struct registry *registry = (const struct registry *)load_acquire(&scheduler->registry);
    return (struct thread_state *)load_relaxed(&registry->states[index]);
}

/* Reserves the free thread state with the lowest index, or a new one. NULL if there is no
 * memory. */
INTERNAL struct thread_state *registry_register(struct scheduler *scheduler, bool is_worker);
INTERNAL void registry_unregister(struct thread_state *thread);
/* Checks every queue and every split deque. */
INTERNAL bool registry_has_work(struct scheduler *scheduler);
INTERNAL bool registry_has_work_of(struct scheduler *scheduler, enum priority priority);
INTERNAL uint64_t registry_total(const struct scheduler *scheduler, enum thread_counter counter);
INTERNAL void registry_destroy(struct scheduler *scheduler);

#endif
