/* A coroutine's wait for a cancelled task, which no stop interrupts. A body must be able to cancel
 * a task and see it end before the local variables that the task uses go away, as a C++ destructor
 * does. bobbin_cancel_and_wait waits in this way, and so does an await after a stop has returned.
 */
#ifndef BOBBIN_WAIT_UNINTERRUPTIBLE_H
#define BOBBIN_WAIT_UNINTERRUPTIBLE_H

#include "task/record.h"

/* Whether the task cannot end before the running coroutine has, because the coroutine descends from
 * it, or through such waits. Not even the loop's destroy could end that cycle. With
 * LOCK_OR_GIVE_UP, the coroutine suspends while a lock is busy. */
INTERNAL bool uninterruptible_would_deadlock(bobbin_task handle, enum lock_patience patience);
/* Returns once the task has ended. The caller has a reference to it. */
INTERNAL void uninterruptible_wait(bobbin_task handle);
/* For an await after a stop has returned. If the task has ended or is cancelled, waits for it and
 * returns true. Otherwise the await is to be stopped, like any other wait. */
INTERNAL RARE bool uninterruptible_await_after_stop(bobbin_task handle);

#endif
