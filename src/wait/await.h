/* Waits for a task. Errors are reported in the name of `caller`. */
#ifndef BOBBIN_WAIT_AWAIT_H
#define BOBBIN_WAIT_AWAIT_H

#include "task/record.h"

/* Checks that the handle is valid and that the caller is no part of the task, and closes a group.
 */
INTERNAL int await_prepare(bobbin_task handle, const char *caller);
/* Does that, and returns BOBBIN_OK once the task has ended. It leaves the reference alone, unless a
 * stop ends the wait: that releases it, except with `is_checked` when the stop returns. */
INTERNAL int await_ended(bobbin_task handle, bool is_checked, const char *caller);
/* If the caller is a job, and the task is the job that it submitted last, runs that to its end. */
INTERNAL void await_run_if_newest(bobbin_task handle);

#endif
