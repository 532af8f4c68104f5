/* A pool thread's life: run work, search for more, park. Workers and spares are alike. */
#ifndef BOBBIN_SCHED_WORKER_H
#define BOBBIN_SCHED_WORKER_H

#include "sched/scheduler.h"

/* Starts a thread that the worker counts already counts as searching. Returns 0 or an errno value.
 */
INTERNAL int worker_start(struct scheduler *scheduler);

#endif
