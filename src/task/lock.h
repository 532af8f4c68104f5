/* A task's lock: the STATE_LOCKED bit of its state. It protects the task's lists.
 *
 * A thread that ends a task never waits for the lock; see step 3 in task/complete.h. So a task can
 * end while it is locked, and the holder must then finish the job. task_unlock, in task/complete.h,
 * does so. A task that is pinned, meaning that it cannot end meanwhile, needs none of that.
 *
 * The holder may be preempted, so a loop thread gives up after some microseconds wherever it has
 * another way on. It leaves the work to the holder (task/complete.h, task/links.h), or to the
 * step thread (task/step.h), or finishes it later (coroutine/stopping.h).
 *
 * Lock order: a task's lock may be held while taking its parent's, a limit's, the timers' or the
 * blocking pool's. No other two are held together. */
#ifndef BOBBIN_TASK_LOCK_H
#define BOBBIN_TASK_LOCK_H

#include "base/spin.h"
#include "task/record.h"

/* Which test the state must pass: state_is_live or state_is_held. */
enum lock_terms { IF_LIVE, IF_HELD };

/* Locks the task and sets `flags`. Returns the new state, which the unlock needs, or 0 if the state
 * fails the test. */
INTERNAL uint64_t task_lock(bobbin_task handle, enum lock_terms terms, uint64_t flags);

/* No locked task has this state, since it lacks STATE_WAS_LOCKED. */
#define LOCK_IS_BUSY ((uint64_t)STATE_LOCKED)

/* As task_lock with IF_LIVE. It returns LOCK_IS_BUSY if it gives up. */
INTERNAL uint64_t task_lock_live(bobbin_task handle, uint64_t flags, enum lock_patience patience);

/* Clears the lock bit and returns true, unless the task has ended since it was locked. *state goes
 * in as task_lock returned it, and comes out as this call found it. */
HOT_INLINE bool task_unlock_unless_ended(struct task *task, uint64_t *state) {
    ASSERT(task_is_locked(task));
    const bool was_live = state_phase(*state) != PHASE_DONE;
    while (!compare_swap(&task->state, state, *state & ~(uint64_t)STATE_LOCKED))
        if (was_live && state_phase(*state) == PHASE_DONE)
            return false;
    return true;
}

static inline uint64_t task_lock_pinned(struct task *task) {
    const uint64_t locked = task_lock(handle_of(task), IF_LIVE, 0);
    ASSERT(locked);
    return locked;
}

/* For a task that is still pinned. */
static inline void task_unlock_pinned(struct task *task, uint64_t locked_state) {
    (void)task_unlock_unless_ended(task, &locked_state);
    ASSERT(state_phase(locked_state) != PHASE_DONE);
}

#endif
