/* Threads for jobs that block, up to a cap, with a queue for further jobs. These threads hold no
 * concurrency slot. They start when needed and exit when idle. One mutex protects everything.
 * Invariant: each queued job has an idle thread that will take it, unless the cap is reached. */
#ifndef BOBBIN_SCHED_BLOCKING_H
#define BOBBIN_SCHED_BLOCKING_H

#include "sched/state.h"

struct blocking_pool {
    struct scheduler *scheduler;
    unsigned cap;
    pthread_mutex_t lock;
    struct list queue;
    size_t queued;
    unsigned threads, idle;
    bool stopping;
    atomic_u32 changes; /* the word that idle threads sleep on */
};

INTERNAL void blocking_init(struct blocking_pool *pool, struct scheduler *scheduler, unsigned cap);
/* Has a thread call the client's run_intrusive_job. Returns 0, or the errno value with which
 * starting a thread failed. */
INTERNAL int blocking_submit(struct blocking_pool *pool, struct intrusive_job *job);
/* True if the job was still queued. */
INTERNAL bool blocking_withdraw(struct blocking_pool *pool, struct intrusive_job *job);
/* True if no job is queued or running. */
INTERNAL bool blocking_is_quiet(struct blocking_pool *pool);
/* Tells the threads to exit. */
INTERNAL void blocking_stop(struct blocking_pool *pool);
INTERNAL void blocking_dispose(struct blocking_pool *pool);

#endif
