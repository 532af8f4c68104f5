#include "job/enqueue.h"

/* The job is queued by the link in its own record, so the record must not be freed meanwhile. It
 * goes back to WAITING, in which no thread can claim it, unless one has claimed it already. */
void job_submit_intrusive(bobbin_task handle) {
    struct task *task = task_of(handle);
    if (task_advance(handle, PHASE_QUEUED, PHASE_WAITING, 0))
        submit_intrusive_job(&pool_of(task)->scheduler, &task->job.intrusive_job);
}

/* Step 3 of job/priority.h. */
static RARE enum enqueue_outcome job_make_queued_under_lock(struct task *task,
                                                            enum priority *priority,
                                                            uint64_t unless,
                                                            enum lock_patience patience) {
    if (load_relaxed(&task->state) & unless)
        return JOB_IS_SKIPPED;
    const uint64_t locked = task_lock_live(handle_of(task), 0, patience);
    if (locked == LOCK_IS_BUSY)
        return JOB_IS_LOCKED;
    *priority = task_priority(task);
    const bool is_queued = task_advance(handle_of(task), PHASE_WAITING, PHASE_QUEUED, unless);
    task_unlock(task, locked);
    return is_queued ? JOB_IS_QUEUED : JOB_IS_SKIPPED;
}

enum enqueue_outcome job_enqueue(struct task *task, enum lock_patience patience) {
    const bobbin_task handle = handle_of(task);
    enum priority priority = (enum priority)task->priority;
    struct task_thread *thread = task_thread_in(pool_of(task));
    const uint64_t unless = task->traits & TRAIT_UNSKIPPABLE ? 0 : STATE_CANCELLED;
    if (!task_advance(handle, PHASE_WAITING, PHASE_QUEUED, unless | STATE_PRIORITY_CHANGED)) {
        const enum enqueue_outcome outcome =
            job_make_queued_under_lock(task, &priority, unless, patience);
        if (outcome != JOB_IS_QUEUED)
            return outcome;
    }
    if (UNLIKELY(!thread))
        job_submit_intrusive(handle);
    else
        job_push(thread, handle, priority,
                 thread->base.is_worker || current_context->kind == CONTEXT_JOB ? NEWEST_FIRST
                                                                                : OLDEST_FIRST);
    return JOB_IS_QUEUED;
}
