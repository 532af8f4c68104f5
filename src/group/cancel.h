/* Cancels a task and everything below it, without recursion, holding one lock at a time. */
#ifndef BOBBIN_GROUP_CANCEL_H
#define BOBBIN_GROUP_CANCEL_H

#include "task/lock.h"

/* Runs coroutines: a loop, as this layer sees it. */
struct task_host {
    /* The task's inputs have ended. With a `input_status` other than success it must end with that.
     */
    void (*start)(struct task *task, int input_status, struct completion_list *completions);
    /* Under the task's lock. True if the host has taken the reference that came with the call. */
    bool (*stop)(struct task *task);
};

/* Does nothing if the task has ended; it need not be held. `flags` is 0 or STATE_TIMED_OUT. True if
 * this call was the one that cancelled it. */
INTERNAL bool task_cancel(bobbin_task handle, uint64_t flags);
/* For a task that is about to end below a cancelled group or in a closing pool: sees to it that its
 * hooks are called. */
INTERNAL RARE void cancel_catch_up(struct task *task);
/* What a pool's destroy does to a task. True if the task had not ended. With `forcibly`, it also
 * closes a group. */
INTERNAL bool task_shut_down(struct task *task, bool forcibly);

#endif
