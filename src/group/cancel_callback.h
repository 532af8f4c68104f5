/* Adds cancel callbacks to a task, and removes them. task/complete.c calls them. */
#ifndef BOBBIN_GROUP_CANCEL_CALLBACK_H
#define BOBBIN_GROUP_CANCEL_CALLBACK_H

#include "task/complete.h"

/* Adds a callback whose memory is the caller's. If the task is cancelled already, `fn` is called
 * before this returns. False if the task's state fails the test of `terms`. */
INTERNAL bool hook_attach(bobbin_task handle, struct hook *hook, enum lock_terms terms);
/* Removes it, and first waits if another thread is calling it. The task must not have ended. */
INTERNAL void hook_detach(struct task *task, struct hook *hook);

#endif
