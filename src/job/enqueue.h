/* Puts jobs into the scheduler's queues.
 * A queue entry holds a job's handle. Any thread may claim the job through its record, and the
 * entry then matches nothing and is skipped. A spawned job has no record: the entry is the job. */
#ifndef BOBBIN_JOB_ENQUEUE_H
#define BOBBIN_JOB_ENQUEUE_H

#include "sched/submit.h"
#include "task/complete.h"

/* A work item's `code` is WORK_PART for a fork or a part of the job `owner` (job/parts.h), or
 * WORK_HANDLE plus the priority that the job was queued with. Any other value is a spawned job's
 * function, and `owner` is then its group. */
enum { WORK_PART, WORK_HANDLE };

enum enqueue_outcome {
    JOB_IS_QUEUED,
    JOB_IS_SKIPPED, /* it has been cancelled */
    JOB_IS_LOCKED,  /* the call gave up on its lock */
};
/* Queues a WAITING job. */
INTERNAL enum enqueue_outcome job_enqueue(struct task *task, enum lock_patience patience);
/* For a QUEUED job that found no room in a queue. */
INTERNAL RARE void job_submit_intrusive(bobbin_task handle);

HOT_INLINE bool work_is_handle(const struct work *work) {
    return work->code - WORK_HANDLE < PRIORITIES;
}

HOT_INLINE bobbin_task work_handle(const struct work *work) {
    const bobbin_task handle = {work->owner, (uintptr_t)work->arg};
    return handle;
}

/* Whether the entry is for a job that a thread has claimed already. */
static inline bool work_is_stale(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    if (!work_is_handle(work) || !work->owner)
        return false;
    const uint64_t state = load_relaxed(&((const struct task *)work->owner)->state);
    return state_generation(state) != work_handle(work).generation ||
           state_phase(state) != PHASE_QUEUED;
}

static inline uint64_t spawned_trace_id(struct work work) {
    return work.code ^ (uintptr_t)work.owner ^ (uint64_t)(uintptr_t)work.arg << 16;
}

/* Adds an entry for a QUEUED job. */
HOT_INLINE void job_push(struct task_thread *thread, bobbin_task handle, enum priority priority,
                         enum work_order order) {
    if (scheduler_is_tracing(thread->base.scheduler))
        thread_state_trace(&thread->base, TRACE_SUBMIT, task_trace_id(handle), NULL);
    const struct work work = {WORK_HANDLE + (uint64_t)priority,
                              (void *)(uintptr_t)handle.generation, handle.record};
    if (UNLIKELY(!submit_work(&thread->base, work, priority, order)))
        job_submit_intrusive(handle);
}

#endif
