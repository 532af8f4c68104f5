/* Cancels a task and everything below it that is not shielded. It uses no recursion, and never
 * holds the locks of two tasks at once.
 *
 * For each task, starting with the one that the caller names:
 *   1. The canceller locks it and sets STATE_CANCELLED. If that was set, another thread does the
 *      rest. The same compare-and-swap claims a QUEUED job or an unresolved promise.
 *   2. Still under the lock, it takes a waiting task out of its limit's queue, the timers or the
 *      blocking pool, asks a coroutine's loop to stop it, or pins a group or a combination.
 *   3. It unlocks, and runs the cancel callbacks.
 *   4. It ends a task that it claimed or took out. A running job is left to see the flag. A
 *      job that waits for inputs ends after them, and a combination runs its `on_cancel`. For a
 *      continuation with cancel_previous, it then goes to step 1 with `previous`.
 *   5. For a group, or the hidden group of a coroutine's unshielded children, it unlinks the tasks
 *      in `children` one at a time and goes to step 1 for each. It unpins the group when the list
 *      is empty.
 * A plain job is in no `children` list: it reads its parent's flag instead. A task that is linked
 * after step 1 finds the parent's flag under the parent's lock, and cancels itself.
 *
 * In a tick, a withdrawal in step 2 that gives up on a lock is left to the step thread. Until then
 * the task may get its turn, and is skipped because of its flag. */
#ifndef BOBBIN_GROUP_CANCEL_H
#define BOBBIN_GROUP_CANCEL_H

#include "task/host.h"
#include "task/links.h"
#include "task/step.h"
#include "task/subscribe.h"

/* A cancel in progress. One that gives up on a lock, or runs out of time, can go on later. */
struct cancel_walk {
    struct task_visit next;      /* step 1 comes next, unless this is a handle of none */
    uint64_t flags;              /* for `next` */
    struct task *group;          /* in step 5: the innermost pinned group; else NULL */
    enum lock_patience patience; /* with LOCK_OR_WAIT, the budget does not divide it either */
};

/* False if it must be called again, because it has given up on a lock or the slice is over. With
 * LOCK_OR_WAIT, `slice` is not used. */
INTERNAL bool cancel_walk_advance(struct cancel_walk *walk, struct slice *slice);

static inline bool cancel_walk_is_over(const struct cancel_walk *walk) {
    return !walk->next.handle.record && !walk->group;
}

/* Does nothing if the task has ended, so the caller needs no reference. `flags` is 0 or
 * STATE_TIMED_OUT. True if this call was the one that cancelled it. */
INTERNAL bool task_cancel(bobbin_task handle, uint64_t flags);

/* These three are for a cancel that nobody relies on being complete when the call returns. A tick
 * may leave a part of it to the step thread. */
INTERNAL void task_cancel_soon(bobbin_task handle);
/* For a task that the caller has locked. It does step 1 at once, and unlocks the task. */
INTERNAL void task_cancel_and_unlock(bobbin_task handle, uint64_t locked, uint64_t flags);
/* For a hidden group that cannot end meanwhile. Its flag is set when this returns. */
INTERNAL void hidden_group_cancel(struct task *group);

/* What a pool's destroy does to a task. True if the task had not ended. With `forcibly`, it also
 * closes a group. */
INTERNAL bool task_shut_down(struct task *task, bool forcibly);

#endif
