/* Jobs in the scheduler's queues, and running them.
 * A queue holds a job's handle, not the job: whoever claims the record runs it, and leaves an entry
 * that matches nothing. A spawned job has no record, and is its entry. */
#ifndef BOBBIN_JOB_JOB_H
#define BOBBIN_JOB_JOB_H

#include "group/group.h"
#include "job/create.h"

/* A work item's `code`: one of these, or a spawned job's function, its owner being its group. */
enum { WORK_FORK, WORK_HANDLE };

DECLARE_SHARED const struct scheduler_client job_client;

/* Queues a WAITING job. False if it has been cancelled, and is to be skipped. */
INTERNAL bool job_enqueue(struct task *task);
/* Runs a claimed job and ends it. The thread state may hold credits afterwards. */
INTERNAL void job_run(struct task_thread *thread, struct task *task);
INTERNAL void job_run_work(struct thread_state *thread, const struct work *work);
INTERNAL void job_finish(struct task_thread *thread, struct task *task, bobbin_result result);
INTERNAL RARE bobbin_result job_call_traced(struct task_thread *thread, struct task *task);

HOT_INLINE bobbin_task work_handle(const struct work *work) {
    const bobbin_task handle = {work->owner, (uintptr_t)work->arg};
    return handle;
}

static inline uint64_t spawned_trace_id(struct work work) {
    return work.code ^ (uintptr_t)work.owner ^ (uint64_t)(uintptr_t)work.arg << 16;
}

/* Runs the body of a claimed job, unless it is to be skipped. `state` is from the claim. */
HOT_INLINE bobbin_result job_call(struct task_thread *thread, struct task *task, uint64_t state) {
    struct task *scope = task_parent(task);
    decrements_flush_unless(thread, scope);
    if (UNLIKELY((state & STATE_CANCELLED) || task_has_cancel_flag(scope)) &&
        !(task->traits & TRAIT_UNSKIPPABLE))
        return bobbin_fail(BOBBIN_CANCELLED);
    count_one(&thread->base.counters[COUNT_JOBS]);
    struct exec_context context;
    context_begin(&context, CONTEXT_JOB, task, scope, thread);
    const bobbin_result result = scheduler_is_tracing(thread->base.scheduler)
                                     ? job_call_traced(thread, task)
                                     : task_call(task);
    context_end(&context);
    return result;
}

/* After a waiter has run jobs: it may keep credits only of the group that it is itself a job of. */
HOT_INLINE void job_return_to_waiter(struct task_thread *thread) {
    const struct exec_context *waiter = current_context;
    if (thread->deferred_decrements &&
        (waiter->thread != thread || waiter->parent != thread->deferred_group))
        decrements_flush(thread);
}

#endif
