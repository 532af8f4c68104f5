/* The driver that ends tasks and frees their records. The modules below it only change state, and
 * hand back what is left to do. Ending a task runs the user's callbacks and gives back references,
 * either of which can end more tasks, so this module is recursive, and no other here is.
 *
 * How a task ends, on the one thread that has the right to end it:
 *   1. It drops the attachments: the timeout, `arg`, and the references that the edges hold.
 *   2. It stores the result.
 *   3. One compare-and-swap on `state` sets PHASE_DONE. If the task was ever locked, the same step
 *      sets STATE_LOCKED. If another thread holds the lock, the ender stops here, and that thread
 *      does steps 4 to 6 when it comes to unlock.
 *   4. It takes `waiters` and `edges` from the record, unlinks it from its parent, and unlocks.
 *   5. It wakes the waiters.
 *   6. It subtracts one from the parent's `members`.
 * Steps 5 and 6 add the tasks that they end to a completion list, which is run afterwards. The
 * step thread may take over step 5 or that list; see task/wakes.h and task/completions.h.
 * The thread that leaves `state` DONE, unlocked and without references frees the record. */
#ifndef BOBBIN_TASK_COMPLETE_H
#define BOBBIN_TASK_COMPLETE_H

#include "task/context.h"
#include "task/handle.h"
#include "task/hook.h"
#include "task/lock.h"
#include "task/waiter.h"

/* How many calls of task_cancel are on this thread's stack. */
DECLARE_SHARED THREAD_LOCAL unsigned cancels_under_way;

/* The caller has the sole right to end the task, and holds no lock. */
INTERNAL void task_end(struct task *task, bobbin_result result);
INTERNAL void completions_run(struct completion_list *completions);
/* Reports an unawaited failure, drops an untaken result and frees the record. `state` is the last
 * that the task had. */
INTERNAL void task_dispose(struct task *task, uint64_t state);

/* Unlocks a task that may have ended, or lost its last reference, while it was locked. */
INTERNAL void task_unlock(struct task *task, uint64_t locked_state);

/* Gives back a reference. False if the handle is stale. */
INTERNAL bool handle_release(bobbin_task handle);
/* Gives back a reference to an ended task, and takes its result. False if the handle is stale. */
INTERNAL bool handle_take(bobbin_task handle, bobbin_result *result);

/* Each ends the group if the call leaves it closed and empty. */
INTERNAL void group_leave(struct task *group, uint64_t count);
INTERNAL void group_close(bobbin_task group);

/* Calls each cancel callback that has not been called. The caller has a reference to the task, or
 * keeps it from ending. */
INTERNAL void hooks_run(struct task *task);
/* The same in two halves. The first locks the task, whether or not it has ended. */
INTERNAL uint64_t hooks_lock(struct task *task);
INTERNAL void hooks_unlock_and_run(struct task *task, uint64_t locked);
/* Unlocks such a task, and calls one of its armed callbacks. */
INTERNAL void hook_unlock_and_call(struct task *task, uint64_t locked, struct hook *hook);

#endif
