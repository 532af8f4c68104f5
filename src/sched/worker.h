/* A pool thread's main loop: run work, search for more, park. Workers and spare threads share
 * it. */
#ifndef BOBBIN_SCHED_WORKER_H
#define BOBBIN_SCHED_WORKER_H

#include "sched/state.h"

/* `argument` is a thread state that is reserved for the calling thread. */
INTERNAL void worker_main(void *argument);
/* Frees a worker's thread state only after on_thread_stop, which may still use its index. */
INTERNAL void worker_after_stop(const struct thread_role *role);

#endif
