/* Finds the calling thread's thread state in a scheduler, and gives one to a thread that has none.
 */
#ifndef BOBBIN_SCHED_EXTERNAL_H
#define BOBBIN_SCHED_EXTERNAL_H

#include "sched/scheduler.h"

struct thread_lookup {
    /* The last one used. It is found by id, since its scheduler may be gone. */
    uint64_t recent_id;
    struct thread_state *recent;
    struct thread_state *home; /* if this is a pool thread */
    struct registration *passes;
};

DECLARE_SHARED THREAD_LOCAL struct thread_lookup own_states;

/* Gives the scheduler its id. Returns 0 or an errno value. */
INTERNAL int external_add_scheduler(struct scheduler *scheduler);
/* After this no thread that exits touches the scheduler. */
INTERNAL void external_remove_scheduler(struct scheduler *scheduler);
INTERNAL OUT_OF_LINE struct thread_state *thread_state_look_up(struct scheduler *scheduler,
                                                               bool may_register);

HOT_INLINE bool thread_state_is_recent(const struct scheduler *scheduler) {
    return LIKELY(own_states.recent_id == load_relaxed(&scheduler->id));
}

/* NULL if there is no memory. */
HOT_INLINE struct thread_state *thread_state_in(struct scheduler *scheduler) {
    return thread_state_is_recent(scheduler) ? own_states.recent
                                             : thread_state_look_up(scheduler, true);
}

/* NULL if the thread has none yet. */
HOT_INLINE struct thread_state *thread_state_if_any(struct scheduler *scheduler) {
    return thread_state_is_recent(scheduler) ? own_states.recent
                                             : thread_state_look_up(scheduler, false);
}

/* A call that ends a task can wake the very thread that then destroys the pool. It stays inside a
 * visit, which the destroy waits out. */
struct call_in_flight {
    struct scheduler *scheduler;
    struct thread_state *thread;
};

HOT_INLINE struct call_in_flight call_begin(struct scheduler *scheduler) {
    struct call_in_flight call = {scheduler, thread_state_in(scheduler)};
    if (LIKELY(call.thread))
        store_relaxed(&call.thread->calls_in_flight,
                      load_relaxed(&call.thread->calls_in_flight) + 1);
    else
        fetch_add(&scheduler->calls_in_flight, 1);
    return call;
}

HOT_INLINE void call_end(struct call_in_flight call) {
    if (LIKELY(call.thread))
        store_release(&call.thread->calls_in_flight,
                      load_relaxed(&call.thread->calls_in_flight) - 1);
    else
        fetch_sub(&call.scheduler->calls_in_flight, 1U);
}

#endif
