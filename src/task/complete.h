/* Ends a task, in this order: its attachments go, it is DONE, its waiters wake, its parent counts
 * it out. The record is freed by whoever leaves it DONE, unlocked and without references. */
#ifndef BOBBIN_TASK_COMPLETE_H
#define BOBBIN_TASK_COMPLETE_H

#include "task/lock.h"

/* The caller has the sole right to end it. */
INTERNAL void task_end(struct task *task, bobbin_result result);
/* The same for a task whose body will never run, once the completion list gets to it. */
INTERNAL void completions_add(struct completion_list *completions, struct task *task,
                              bobbin_result result);
INTERNAL void completions_run(struct completion_list *completions);

/* For the holder of the lock of a task that another thread has marked DONE. */
INTERNAL OUT_OF_LINE void task_settle_for_ender(struct task *task);
/* `state` is the last that the task had. */
INTERNAL void task_dispose(struct task *task, uint64_t state);

#endif
