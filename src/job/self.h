/* The record of the running task. A spawned job has none until something needs one. */
#ifndef BOBBIN_JOB_SELF_H
#define BOBBIN_JOB_SELF_H

#include "task/context.h"

/* The current task's record, made now if it is a spawned job. NULL outside a task, or if there is
 * no memory. */
INTERNAL struct task *context_record(void);

#endif
