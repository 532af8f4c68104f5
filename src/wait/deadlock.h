/* Finds a wait of a loop thread that only one of that thread's own coroutines could end, so that
 * bobbin_await can refuse it.
 *
 * The search for cycles (inspect/deadlock.h) cannot do this job, because it answers another
 * question:
 * - A refusal does not need a cycle that is certain. An await of the thread's own coroutine is
 *   refused even if a timeout would end it, or if the dependency runs through another pool. A
 * report must not be made in either case.
 * - A refusal comes before the thread first sleeps, and must not depend on memory or on starting a
 *   thread. So this follows a bounded number of edges from one task, and allocates nothing. The
 *   search builds a graph of every live task three times, which every await in a frame would then
 *   have to pay for.
 * - The caller is the one thread that could run these coroutines, so what it sees of them cannot
 *   change, and one look is proof. The search runs beside the program, and needs time to pass. */
#ifndef BOBBIN_WAIT_DEADLOCK_H
#define BOBBIN_WAIT_DEADLOCK_H

#include "task/record.h"

/* Whether the task cannot end unless a coroutine of this thread is resumed. It may miss a very
 * indirect dependency, but it never reports one that is not there. It returns false for a race
 * whose losers another thread is still cancelling, and while a step is unfinished, so the caller
 * must ask again later.
 *
 * A group does not list all of its members, so the search goes through the thread's coroutines. To
 * keep a short wait cheap, it looks at few of them, and at more in proportion to `waited`, which is
 * in seconds. */
INTERNAL bool deadlock_needs_own_coroutine(bobbin_task task, double waited);

/* Whether the task is a coroutine of this thread that has not ended. */
INTERNAL bool deadlock_is_own_coroutine(bobbin_task handle);

#endif
