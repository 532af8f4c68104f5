/* A pool thread's main loop: run work, search for more, park. Workers and spare threads share
 * it. */
#ifndef BOBBIN_SCHED_WORKER_H
#define BOBBIN_SCHED_WORKER_H

#include "sched/state.h"

/* `argument` is a thread state that is reserved for the calling thread. */
INTERNAL void worker_main(void *argument);

#endif
