/* Starts, drains and stops a scheduler. */
#ifndef BOBBIN_SCHED_SCHEDULER_H
#define BOBBIN_SCHED_SCHEDULER_H

#include "sched/state.h"

enum pool_state {
    POOL_IDLE,    /* no work is queued, and every pool thread is parked */
    POOL_WAITING, /* no work is queued or running, but some jobs are asleep in waits */
    POOL_RUNNING
};

/* `scheduler` is all zero except for client, workers, cpus, thread_cap, reporter and the thread
 * set's settings. Returns 0 or an errno value. In both cases the caller must later call
 * scheduler_stop and scheduler_dispose. */
INTERNAL int scheduler_start(struct scheduler *scheduler);
/* Changes the number of concurrency slots. Surplus threads park as they finish their jobs. */
INTERNAL void scheduler_set_slots(struct scheduler *scheduler, uint32_t slots);
/* From now on threads do not spin, and `quiescence` grows whenever the last active one stops. */
INTERNAL void scheduler_drain(struct scheduler *scheduler);
INTERNAL uint32_t scheduler_quiescence(const struct scheduler *scheduler);
/* Sleeps until scheduler_quiescence differs from `last`, or for a millisecond. */
INTERNAL void scheduler_await_quiescence(struct scheduler *scheduler, uint32_t last);
INTERNAL enum pool_state scheduler_state(struct scheduler *scheduler);
/* Waits for the calls in flight, then ends and joins the threads. No more work may arrive. */
INTERNAL void scheduler_stop(struct scheduler *scheduler);
INTERNAL void scheduler_dispose(struct scheduler *scheduler);

#endif
