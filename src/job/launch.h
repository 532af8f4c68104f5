/* Takes a new task from its creation to the point where it can run: past its inputs, its delay
 * and its limit, and into a queue. */
#ifndef BOBBIN_JOB_LAUNCH_H
#define BOBBIN_JOB_LAUNCH_H

#include "job/create.h"

/* Publishes a record from task_create with one reference, and moves it on once its inputs have
 * ended. */
INTERNAL bobbin_task task_launch(struct task *task, const bobbin_options *options);
/* To break a cycle of waits: cancels a task that has not started, and if it still waits for
 * `input`, lets it go on as if that had been cancelled. */
INTERNAL void task_skip_despite_input(bobbin_task handle, const void *input);
/* task_create, and then task_launch. */
INTERNAL bobbin_task task_make(const struct task_request *request);

#endif
