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
 * after step 1 finds the parent's flag under the parent's lock, and cancels itself. */
#ifndef BOBBIN_GROUP_CANCEL_H
#define BOBBIN_GROUP_CANCEL_H

#include "task/subscribe.h"

/* The two calls from this layer up to the loop that runs a coroutine. */
struct task_host {
    /* The task's inputs have ended. Unless `input_status` is success, it must end with that. */
    void (*start)(struct task *task, int input_status, struct completion_list *completions);
    /* The task has been cancelled, or has a new priority. Called under its lock, with a new
     * reference. True if the host keeps that reference. */
    bool (*notify)(struct task *task);
};

/* For a coroutine that is locked and has not ended. */
static inline void task_notify_host(struct task *task) {
    struct task_host *host = task->coroutine.host;
    if (!host)
        return;
    fetch_add(&task->state, STATE_REFERENCE);
    if (!host->notify(task))
        fetch_sub(&task->state, STATE_REFERENCE);
}

/* Does nothing if the task has ended, so the caller needs no reference. `flags` is 0 or
 * STATE_TIMED_OUT. True if this call was the one that cancelled it. */
INTERNAL bool task_cancel(bobbin_task handle, uint64_t flags);

/* What a pool's destroy does to a task. True if the task had not ended. With `forcibly`, it also
 * closes a group. */
INTERNAL bool task_shut_down(struct task *task, bool forcibly);

#endif
