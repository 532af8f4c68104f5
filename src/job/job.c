#include "job/job.h"

#include "job/parts.h"
#include "job/priority.h"
#include "task/exception.h"

bobbin_result job_call_traced(struct task_thread *thread, struct task *task) {
    const uint64_t id = task_trace_id(handle_of(task));
    thread_state_trace(&thread->base, TRACE_JOB_BEGIN, id, task->name);
    const bobbin_result result = task_call(task);
    thread_state_trace(&thread->base, TRACE_JOB_END, id, NULL);
    return result;
}

/* A plain job that succeeded, and that was never locked, ends in one compare-and-swap. */
void job_finish(struct task_thread *thread, struct task *task, bobbin_result result) {
    ASSERT(task_phase(task) == PHASE_RUNNING);
    uint64_t state = load_relaxed(&task->state);
    if (result.status == BOBBIN_OK && !task->traits) {
        struct task *parent = task_parent(task);
        task_store_result(task, result);
        while (!(state & STATE_WAS_LOCKED)) {
            const bool is_held = state & STATE_REFERENCES;
            if (!compare_swap(&task->state, &state,
                              is_held ? state_in_phase(state, PHASE_DONE) : state_vacated(state)))
                continue;
            if (!is_held)
                slab_free(&thread->caches[STORE_RECORD], task);
            if (parent)
                decrements_defer(thread, parent);
            return;
        }
    }
    const uint64_t id = task_trace_id(handle_of(task));
    if (UNLIKELY(task->traits & TRAIT_HAS_PARTS) && result.status == BOBBIN_PENDING)
        job_parts_finish(task, 1);
    else
        task_end(task, result);
    if (scheduler_is_tracing(thread->base.scheduler))
        thread_state_trace(&thread->base, TRACE_JOB_SETTLED, id, NULL);
}

void job_run(struct task_thread *thread, struct task *task) {
    job_finish(thread, task, job_call(thread, task, load_relaxed(&task->state)));
}

void job_run_at_priority(struct task_thread *thread, struct task *task) {
    struct forks *forks = &thread->base.forks;
    const struct saved_priority outer = forks_set_priority_owner(forks, task_priority(task));
    job_run(thread, task);
    forks_restore_priority_owner(forks, outer);
}

static RARE bobbin_result spawned_call_traced(struct thread_state *thread, uint64_t code, void *arg,
                                              struct task *group) {
    const uint64_t id = spawned_trace_id((struct work){code, arg, group});
    thread_state_trace(thread, TRACE_JOB_BEGIN, id, group->name);
    const bobbin_result result = ((bobbin_fn)(uintptr_t)code)(arg);
    thread_state_trace(thread, TRACE_JOB_END, id, NULL);
    return result;
}

static RARE void spawned_failed(struct task *group, bobbin_result result) {
    if (result.status == BOBBIN_PENDING)
        result.status = fail_call(pool_of(group), BOBBIN_INVALID, "a spawned job",
                                  "a body cannot return BOBBIN_PENDING");
    group_record_failure(group, NULL, result);
    result_release(result);
}

HOT_INLINE void spawned_run(struct task_thread *thread, uint64_t code, void *arg,
                            struct task *group) {
    decrements_flush_unless(thread, group);
    if (LIKELY(!(load_acquire(&group->state) & STATE_CANCELLED))) {
        count_one(&thread->base.counters[COUNT_JOBS]);
        struct job_context context;
        job_context_begin(&context, NULL, group, thread);
        const bobbin_result result = scheduler_is_tracing(thread->base.scheduler)
                                         ? spawned_call_traced(&thread->base, code, arg, group)
                                         : ((bobbin_fn)(uintptr_t)code)(arg);
        job_holds_check();
        context_end(&context.unshielded);
        struct task *record = context_task(&context.unshielded);
        if (UNLIKELY(record)) {
            task_end(record, result);
            return;
        }
        if (UNLIKELY(status_is_failure(result.status)))
            spawned_failed(group, result);
    }
    decrements_defer(thread, group);
}

void job_run_work(struct thread_state *thread, const struct work *work) {
    if (work->code >= WORK_HANDLE + PRIORITIES)
        spawned_run((struct task_thread *)thread, work->code, work->arg, work->owner);
    else if (task_advance(work_handle(work), PHASE_QUEUED, PHASE_RUNNING, STATE_PRIORITY_CHANGED) ||
             job_claim_if_entry_is_current(work))
        job_run((struct task_thread *)thread, work->owner);
    else if (work_is_part(work)) /* its job is running, so both claims have failed */
        job_parts_run((struct task_thread *)thread, work);
}

static void job_run_fork(struct thread_state *thread, const struct fork *fork) {
    decrements_flush((struct task_thread *)thread);
    struct exec_context *own = current_context;
    current_context = fork->context;
    job_holds_run_part(fork->run, fork->arg);
    current_context = own;
}

/* A blocking job, or one that found no room in a queue. */
static void job_run_intrusive_job(struct intrusive_job *intrusive_job) {
    struct task *task = CONTAINER_OF(intrusive_job, struct task, job.intrusive_job);
    struct task_thread *thread = task_thread_in(pool_of(task));
    task_advance(handle_of(task), PHASE_WAITING, PHASE_RUNNING, 0);
    if (!thread) {
        task_end(task, bobbin_fail(BOBBIN_NO_MEMORY));
        return;
    }
    job_run_at_priority(thread, task);
    job_client.rest(&thread->base);
}

static void job_rest(struct thread_state *thread) {
    struct task_thread *resting = (struct task_thread *)thread;
    decrements_flush(resting);
    for (size_t which = 0; which < STORE_CLASSES; which++)
        slab_flush(&resting->caches[which]);
}

static bool job_trim(struct scheduler *scheduler) {
    return trimmer_poll(allocator_trimmer(scheduler->allocator));
}

DEFINE_SHARED const struct scheduler_client job_client = {
    .thread_state_size = sizeof(struct task_thread),
    .prepare = store_prepare,
    .dispose = store_dispose,
    .run_work = job_run_work,
    .run_fork = job_run_fork,
    .run_intrusive_job = job_run_intrusive_job,
    .rest = job_rest,
    .stale = {work_is_stale},
    .trim = job_trim,
};
