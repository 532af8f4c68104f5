/* Finds the calling thread's state in a scheduler, and registers an external thread on first
 * use. */
#ifndef BOBBIN_SCHED_EXTERNAL_H
#define BOBBIN_SCHED_EXTERNAL_H

#include "sched/state.h"

/* Gives the scheduler its id. Returns 0 or an errno value. */
INTERNAL int external_add_scheduler(struct scheduler *scheduler);
/* After this, no exiting thread touches the scheduler. */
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

/* A call that ends a task can wake the thread that then destroys the pool. So such a call is
 * counted from call_begin to call_end, and scheduler_stop waits until the counts are zero. */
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
    ASSERT(load_relaxed(call.thread ? &call.thread->calls_in_flight
                                    : &call.scheduler->calls_in_flight) > 0);
    if (LIKELY(call.thread))
        store_release(&call.thread->calls_in_flight,
                      load_relaxed(&call.thread->calls_in_flight) - 1);
    else
        fetch_sub(&call.scheduler->calls_in_flight, 1U);
}

#endif
