/* Finds a wait of a loop thread that only one of that thread's own coroutines could end. */
#ifndef BOBBIN_WAIT_DEADLOCK_H
#define BOBBIN_WAIT_DEADLOCK_H

#include "task/record.h"

/* Whether the task cannot end unless a coroutine of this thread is resumed. It may miss a very
 * indirect dependency, but it never reports one that is not there. It returns false for a race
 * whose losers another thread is still cancelling, so the caller must ask again later.
 *
 * A group does not list all of its members, so the search goes through the thread's coroutines. To
 * keep a short wait cheap, it looks at few of them, and at more in proportion to `waited`, which is
 * in seconds. */
INTERNAL bool deadlock_needs_own_coroutine(bobbin_task task, double waited);

/* Whether the task is a coroutine of this thread that has not ended. */
INTERNAL bool deadlock_is_own_coroutine(bobbin_task handle);

#endif
