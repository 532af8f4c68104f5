/* A job with TRAIT_HAS_PARTS can queue parts of itself, which any thread may run. No thread waits
 * for them: the job's task ends on the thread that finishes last.
 *   1. The body sets `unfinished` to 1, plus the units of work in all the parts that will run. It
 *      queues or runs some parts, and returns BOBBIN_PENDING.
 *   2. Each part may queue more. When it returns, its thread subtracts the units that it has done.
 *   3. When the body has returned, its thread subtracts the 1.
 *   4. The thread that brings `unfinished` to 0 ends the task, with what `result` returns.
 * A thread that awaits the job runs its parts too, because their `owner` is the job's record. */
#ifndef BOBBIN_JOB_PARTS_H
#define BOBBIN_JOB_PARTS_H

#include "job/enqueue.h"

/* The job's `arg` points to this. */
struct job_parts {
    /* Called in a context of the job. Returns the units of work that it has done, at least 1. */
    uint32_t (*run)(struct job_parts *parts, struct task_thread *thread, uint32_t part);
    bobbin_result (*result)(const struct job_parts *parts);
    OWN_CACHE_LINE atomic_u32 unfinished;
};

/* Tells the dump which part a thread is running. It lies on that thread's stack. */
struct running_part {
    const struct task *job;
    atomic_ptr name_at; /* the address of a pointer to the name; either may be NULL */
    struct running_part *outer;
};

/* Step 2, for a work item that the scheduler has handed over. */
INTERNAL OUT_OF_LINE void job_parts_run(struct task_thread *thread, const struct work *work);
/* Steps 3 and 4. */
INTERNAL void job_parts_finish(struct task *job, uint32_t units);

HOT_INLINE bool work_is_part(const struct work *work) {
    return work->code == WORK_PART;
}

HOT_INLINE struct work work_of_part(struct task *job, uint32_t part) {
    return (struct work){WORK_PART, (void *)(uintptr_t)part, job};
}

HOT_INLINE uint32_t work_part(const struct work *work) {
    return (uint32_t)(uintptr_t)work->arg;
}

#endif
