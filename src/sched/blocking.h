/* Threads for work that sleeps, up to a cap, with a queue for the rest. They take no worker's
 * place, start when needed and retire when idle. All of it is under one mutex. Invariant: each
 * queued intrusive job has an idle thread that will take it, unless the cap is reached. */
#ifndef BOBBIN_SCHED_BLOCKING_H
#define BOBBIN_SCHED_BLOCKING_H

#include "sched/scheduler.h"

struct blocking_pool {
    struct scheduler *scheduler;
    unsigned cap;
    pthread_mutex_t lock;
    struct list queue;
    size_t queued;
    unsigned threads, idle;
    bool stopping;
    atomic_u32 changes; /* the idle threads' futex */
};

INTERNAL void blocking_init(struct blocking_pool *pool, struct scheduler *scheduler, unsigned cap);
/* One of the threads calls the client's run_intrusive_job. Returns 0, or why no thread could be
 * started.
 */
INTERNAL int blocking_submit(struct blocking_pool *pool, struct intrusive_job *intrusive_job);
/* True if the intrusive job was still queued. */
INTERNAL bool blocking_withdraw(struct blocking_pool *pool, struct intrusive_job *intrusive_job);
/* True if no intrusive job is queued or running. */
INTERNAL bool blocking_is_quiet(struct blocking_pool *pool);
/* Tells the threads to exit. */
INTERNAL void blocking_stop(struct blocking_pool *pool);
INTERNAL void blocking_dispose(struct blocking_pool *pool);

#endif
