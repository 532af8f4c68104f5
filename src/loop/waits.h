/* What a running coroutine can wait for. */
#ifndef BOBBIN_LOOP_WAITS_H
#define BOBBIN_LOOP_WAITS_H

#include "loop/state.h"

/* The hooks of wait/wait.h. */
INTERNAL void waits_checkpoint(struct wait *wait);
INTERNAL int waits_suspend(struct wait *wait, double seconds);
/* Calls its predicate where that cannot wait, with no switch. True if the wait is over. */
INTERNAL bool coroutine_poll_predicate(struct coroutine *coroutine);
/* Waits out the delay of a coroutine that has one. */
INTERNAL int wait_until_begin(struct coroutine *coroutine);

#endif
