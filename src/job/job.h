/* Runs jobs: those that the scheduler hands over, and those that a waiting thread has claimed. */
#ifndef BOBBIN_JOB_JOB_H
#define BOBBIN_JOB_JOB_H

#include "group/group.h"
#include "job/create.h"
#include "job/enqueue.h"
#include "task/hold.h"

DECLARE_SHARED const struct scheduler_client job_client;

/* Runs a claimed job and ends it. The thread may have deferred decrements afterwards. */
INTERNAL void job_run(struct task_thread *thread, struct task *task);
/* The same for a job that no search found, so that its forks still get its priority. */
INTERNAL void job_run_at_priority(struct task_thread *thread, struct task *task);
INTERNAL void job_run_work(struct thread_state *thread, const struct work *work);
INTERNAL void job_finish(struct task_thread *thread, struct task *task, bobbin_result result);
INTERNAL RARE bobbin_result job_call_traced(struct task_thread *thread, struct task *task);

/* Runs the body of a claimed job, unless it is to be skipped. `state` is from the claim. */
HOT_INLINE bobbin_result job_call(struct task_thread *thread, struct task *task, uint64_t state) {
    struct task *parent = task_parent(task);
    decrements_flush_unless(thread, parent);
    if (UNLIKELY((state & STATE_CANCELLED) || task_has_cancel_flag(parent)) &&
        !(task->traits & TRAIT_UNSKIPPABLE))
        return bobbin_fail(BOBBIN_CANCELLED);
    count_one(&thread->base.counters[COUNT_JOBS]);
    struct job_context context;
    job_context_begin(&context, task, parent, thread);
    const bobbin_result result = scheduler_is_tracing(thread->base.scheduler)
                                     ? job_call_traced(thread, task)
                                     : task_call(task);
    job_holds_check();
    context_end(&context.unshielded);
    return result;
}

/* Called after a waiting thread has run jobs. It goes back to the code that waited, so it may keep
 * deferred decrements only of a group that this code is itself a member of. */
HOT_INLINE void job_return_to_waiter(struct task_thread *thread) {
    const struct exec_context *waiter = current_context;
    if (thread->deferred_decrements &&
        (waiter->thread != thread || waiter->parent != thread->deferred_group))
        decrements_flush(thread);
}

#endif
