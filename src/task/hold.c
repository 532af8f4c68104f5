#include "task/hold.h"

#include "os/fork.h"
#include "task/error.h"

DEFINE_SHARED THREAD_LOCAL struct hlist_node *job_holds;
RESET_IN_FORKED_CHILD(job_holds, NULL);

void hold_report(const struct hold *hold, const char *task_name) {
    fail_named(hold->pool, BOBBIN_INVALID, task_name,
               "it ended with a guard locked, which is now unlocked", hold->name);
}

void job_holds_release(void) {
    const struct exec_context *job = context_unshielded(current_context);
    const struct task *task = context_task(job);
    while (job_holds && CONTAINER_OF(job_holds, struct hold, link)->job == job) {
        struct hold *hold = CONTAINER_OF(job_holds, struct hold, link);
        hold_report(hold, task && task->name ? task->name : "a job");
        /* The report's callback runs on this thread, and so may have unlocked the guard. */
        if (job_holds == &hold->link)
            hold->release(hold);
    }
}

static void holds_move(struct hlist_node **to, struct hlist_node **from) {
    ASSERT(!*to);
    *to = *from;
    *from = NULL;
    if (*to)
        (*to)->from = to;
}

void job_holds_run_part(bobbin_callback run, void *arg) {
    struct hlist_node *older = NULL;
    holds_move(&older, &job_holds);
    run(arg);
    job_holds_check();
    holds_move(&job_holds, &older);
}
