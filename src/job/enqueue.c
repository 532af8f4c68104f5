#include "job/enqueue.h"

/* The job is queued by the link in its own record, so the record must not be freed meanwhile. It
 * goes back to WAITING, in which no thread can claim it, unless one has claimed it already. */
void job_submit_intrusive(bobbin_task handle) {
    struct task *task = task_of(handle);
    if (task_advance(handle, PHASE_QUEUED, PHASE_WAITING, 0))
        submit_intrusive_job(&pool_of(task)->scheduler, &task->job.intrusive_job);
}

bool job_enqueue(struct task *task) {
    const bobbin_task handle = handle_of(task);
    const enum priority priority = (enum priority)task->priority;
    struct task_thread *thread = task_thread_in(pool_of(task));
    if (!task_advance(handle, PHASE_WAITING, PHASE_QUEUED,
                      task->traits & TRAIT_UNSKIPPABLE ? 0 : STATE_CANCELLED))
        return false;
    if (UNLIKELY(!thread))
        job_submit_intrusive(handle);
    else
        job_push(thread, handle, priority,
                 thread->base.is_worker || current_context->kind == CONTEXT_JOB ? NEWEST_FIRST
                                                                                : OLDEST_FIRST);
    return true;
}
