#include "job/parts.h"

#include "group/group.h"

void job_parts_finish(struct task *job, uint32_t units) {
    struct job_parts *parts = job->arg;
    if (fetch_sub(&parts->unfinished, units) == units)
        task_end(job, parts->result(parts));
}

void job_parts_run(struct task_thread *thread, const struct work *work) {
    struct task *job = work->owner;
    struct job_parts *parts = job->arg;
    struct task *parent = task_parent(job);
    decrements_flush_unless(thread, parent);
    struct job_context context;
    job_context_begin(&context, job, parent, thread);
    const uint32_t units = parts->run(parts, thread, work_part(work));
    context_end(&context.unshielded);
    job_parts_finish(job, units);
}
