/* Threads for jobs that block, with a queue for the jobs that must wait their turn. These threads
 * hold no concurrency slot. They start when needed and exit when idle. One mutex protects
 * everything.
 *
 * A queued job may start if fewer than `cap` jobs are running. It may also start if every running
 * job is asleep in one of the library's waits, because they could all be waiting for it.
 * Invariant: each job that may start has an idle thread that will take it. */
#ifndef BOBBIN_SCHED_BLOCKING_H
#define BOBBIN_SCHED_BLOCKING_H

#include "base/spin.h"
#include "sched/state.h"

struct blocking_pool {
    struct scheduler *scheduler;
    unsigned cap;
    struct os_mutex lock;
    struct list queue;
    size_t queued;
    unsigned threads, idle;
    unsigned waiting; /* threads between blocking_begin_wait and blocking_end_wait */
    bool stopping;
    atomic_u32 changes; /* the word that idle threads sleep on */
};

INTERNAL void blocking_init(struct blocking_pool *pool, struct scheduler *scheduler, unsigned cap);
/* These two do nothing if they give up: on the lock, or because a thread would have to be started.
 */
enum blocking_outcome { BLOCKING_DONE, BLOCKING_FAILED, BLOCKING_GAVE_UP };
/* Has a thread call the client's run_intrusive_job. It fails if no thread can be started. */
INTERNAL enum blocking_outcome
blocking_submit(struct blocking_pool *pool, struct intrusive_job *job, enum lock_patience patience);
/* It fails if the job is not queued. */
INTERNAL enum blocking_outcome blocking_withdraw(struct blocking_pool *pool,
                                                 struct intrusive_job *job,
                                                 enum lock_patience patience);
/* A blocking thread calls these around each sleep in a wait. The first returns false if a queued
 * job needs a thread that could not be started. The caller must then skip the second, and try again
 * soon. */
INTERNAL bool blocking_begin_wait(struct blocking_pool *pool);
INTERNAL void blocking_end_wait(struct blocking_pool *pool);
/* True if no job is queued or running. */
INTERNAL bool blocking_is_quiet(struct blocking_pool *pool);
/* Tells the threads to exit. */
INTERNAL void blocking_stop(struct blocking_pool *pool);
INTERNAL void blocking_dispose(struct blocking_pool *pool);

#endif
