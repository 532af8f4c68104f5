/* Stops cancelled coroutines. The loop thread does it from outside the coroutine, in these steps:
 *   1. A coroutine in `stops.coroutines` that has no shield on leaves the run queue, and its waiter
 *      is withdrawn. If another thread has taken the waiter already, the coroutine stays in
 *      STAGE_AWAITS_WAKE until the wake arrives, because the waiter lies on its stack.
 *   2. Its guards are unlocked, its children are cancelled, and its wait is abandoned.
 *   3. It stays in STAGE_AWAITS_CHILDREN until its children have ended, since they may use its
 *      local variables.
 *   4. Its clean-ups run, and its task ends. With the option stop_returns it is resumed instead,
 *      and its wait returns BOBBIN_CANCELLED. Each later wait goes through these steps again.
 * The wakes that steps 1 and 3 wait for put the coroutine in `stops.coroutines` again. So does
 * the next update or poll, if a step has given up on the lock of a task, or if the budget has
 * interrupted step 2.
 *
 * A coroutine in an uninterruptible wait is resumed once it is woken, and stops at its next wait.
 */
#ifndef BOBBIN_COROUTINE_STOPPING_H
#define BOBBIN_COROUTINE_STOPPING_H

#include "coroutine/state.h"

/* No coroutine may be running during any of these.
 *
 * For a thread that waits. Takes the mail, and advances every stop as far as it can go. But under a
 * budget it takes one step, so that the caller can leave as soon as it has what it needs. It begins
 * with the stops that the budget has not postponed, because the caller has usually just requested
 * those that it waits for. Returns true if another call would have more to do. */
INTERNAL bool stopping_unwind_some(bobbin_loop *loop);
/* If this coroutine of the calling thread is cancelled, makes stopping_unwind_some begin with it,
 * and go on with the stops that it causes. */
INTERNAL void stopping_prefer(struct task *task);
/* Advances stops, oldest first, until this share of the budget is spent. Returns false if some may
 * be left, and then `stops.is_pending` is set. */
INTERNAL bool stopping_unwind_within(bobbin_loop *loop, double share, bool takes_one_step);

#endif
