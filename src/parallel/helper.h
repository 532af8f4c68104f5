/* A helper is a job that runs pieces of a parallel call which cannot be forks. It has no parent and
 * always runs, unless the caller withdraws it. Its function must take on the caller's settings
 * (parallel/origin.h) before it calls the user's code, so that the user never sees the job. */
#ifndef BOBBIN_PARALLEL_HELPER_H
#define BOBBIN_PARALLEL_HELPER_H

#include "task/record.h"

static inline bobbin_priority priority_for_options(enum priority priority) {
    return priority == PRIORITY_NORMAL ? BOBBIN_NORMAL
           : priority == PRIORITY_HIGH ? BOBBIN_HIGH
                                       : BOBBIN_LOW;
}

/* Queues the job with the priority of the running code. The handle holds no reference, and has no
 * record if there was no memory. */
INTERNAL bobbin_task helper_start(bobbin_pool *pool, const char *caller, bobbin_fn fn, void *arg);
/* True if the helper had not begun, and now never will. */
INTERNAL bool helper_withdraw(bobbin_task helper);

#endif
