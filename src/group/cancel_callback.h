/* Callbacks that a cancel runs. */
#ifndef BOBBIN_GROUP_CANCEL_CALLBACK_H
#define BOBBIN_GROUP_CANCEL_CALLBACK_H

#include "task/lock.h"

struct hook {
    struct hlist_node link;
    bobbin_callback fn;
    void *arg;
    const void *called_by; /* the thread that is in `fn` */
};

/* Puts the caller's own hook on a held task. If that is cancelled already, `fn` is called before
 * this returns. False if the handle is stale. */
INTERNAL bool hook_attach(bobbin_task handle, struct hook *hook, enum lock_terms terms);
/* Takes it off again, waiting out a call. The task must not have ended. */
INTERNAL void hook_detach(struct task *task, struct hook *hook);
/* Calls each hook that has not been called. The caller keeps the record from being freed. */
INTERNAL void hooks_run(struct task *task);
INTERNAL void hooks_free(struct task *task);

#endif
