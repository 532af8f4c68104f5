/* A hold is something that must be released if its task ends without releasing it: a locked guard.
 * A coroutine keeps a list of its own holds. Jobs keep theirs in one list for each thread, so that
 * a job that has none pays only for one test of that list. */
#ifndef BOBBIN_TASK_HOLD_H
#define BOBBIN_TASK_HOLD_H

#include "task/context.h"

struct hold {
    struct hlist_node link;
    void (*release)(struct hold *hold); /* also removes it from its list */
    const bobbin_pool *pool;            /* these two are for the report */
    const atomic_ptr *name;
    const struct exec_context *job; /* in `job_holds`: the job that took it */
};

/* Newest first, so the holds of the job at the top of the thread's stack come first. */
DECLARE_SHARED THREAD_LOCAL struct hlist_node *job_holds;

HOT_INLINE void job_hold_add(struct hold *hold, struct exec_context *job) {
    hold->job = context_unshielded(job);
    hlist_push(&job_holds, &hold->link);
}

/* Reports that the task of that name has ended with the hold. */
INTERNAL RARE void hold_report(const struct hold *hold, const char *task_name);
/* Reports and releases this thread's holds of the current job. */
INTERNAL RARE void job_holds_release(void);

/* Called in the job's context, after its body has returned. */
HOT_INLINE void job_holds_check(void) {
    if (UNLIKELY(job_holds))
        job_holds_release();
}

/* Calls run(arg), which is a stolen part of the current job, and then releases what that call left
 * held. Older holds of the same job stay, because this may be the job's own thread. */
INTERNAL void job_holds_run_part(bobbin_callback run, void *arg);

#endif
