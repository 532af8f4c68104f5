/* Starts, resumes and finishes coroutines. The loop thread calls these from outside the coroutine
 * that they act on. */
#ifndef BOBBIN_COROUTINE_LIFETIME_H
#define BOBBIN_COROUTINE_LIFETIME_H

#include "coroutine/state.h"

/* Gives a RUNNING task a stack, and runs it up to its first wait. `begins_at` is the game time at
 * which its delay ends, or 0. */
INTERNAL void coroutine_begin(bobbin_loop *loop, struct task *task, double begins_at);
/* When the coroutine suspends, it switches directly to the next of `successors`, which may be NULL.
 * This returns when one of them ends, or suspends with no successor left. */
INTERNAL void coroutine_resume(struct coroutine *coroutine, struct list *successors);
/* Runs the coroutine's clean-ups, frees its stack and ends its task. */
INTERNAL void coroutine_finish(struct coroutine *coroutine, bobbin_result result);
/* Ends a task of this loop. The coroutines that its end makes ready run in the same phase. */
INTERNAL void coroutine_end_task(bobbin_loop *loop, struct task *task, bobbin_result result);
INTERNAL void coroutine_free_spare(bobbin_loop *loop);
INTERNAL void coroutine_release_holds(struct coroutine *coroutine);

#endif
