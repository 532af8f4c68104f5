#include "job/priority.h"

#include "group/cancel.h"
#include "job/create.h"
#include "task/permit.h"
#include "task/step.h"

bool job_claim_if_entry_is_current(const struct work *entry) {
    const bobbin_task handle = work_handle(entry);
    struct task *task = task_of(handle);
    const uint64_t locked = task_phase(task) == PHASE_QUEUED ? task_lock(handle, IF_LIVE, 0) : 0;
    if (!locked)
        return false;
    const bool claimed = entry->code == WORK_HANDLE + (uint64_t)task_priority(task) &&
                         task_advance(handle, PHASE_QUEUED, PHASE_RUNNING, 0);
    task_unlock(task, locked);
    return claimed;
}

/* Step 1. True if the job is QUEUED. */
static bool job_flag_priority_changed(struct task *task) {
    uint64_t state = load_relaxed(&task->state);
    while (state_phase(state) == PHASE_WAITING || state_phase(state) == PHASE_QUEUED)
        if (compare_swap(&task->state, &state, state | STATE_PRIORITY_CHANGED))
            return state_phase(state) == PHASE_QUEUED;
    return false;
}

static const char set_priority_name[] = "bobbin_set_priority";

/* Under the lock of a task that was live when it was locked. BOBBIN_PENDING if it gave up. */
static int task_change_priority(struct task_thread *thread, struct task *task,
                                enum priority priority, enum lock_patience patience,
                                bool *needs_entry) {
    if (task_priority(task) == priority)
        return BOBBIN_OK;
    struct task_extras *extras = thread ? record_need_extras(thread, task) : NULL;
    if (!extras)
        return BOBBIN_NO_MEMORY;
    if (extras->permit && permit_requeue(extras->permit, priority, patience) == PERMIT_GAVE_UP)
        return BOBBIN_PENDING;
    store_relaxed(&extras->priority, priority);
    if (task->kind == KIND_COROUTINE)
        task_notify_host(task);
    *needs_entry = task->kind == KIND_JOB && job_flag_priority_changed(task);
    return BOBBIN_OK;
}

struct priority_step {
    struct step step;
    bobbin_task task;
    enum priority priority;
    int status;
};

static bool priority_step_advance(struct step *step, enum lock_patience patience,
                                  struct completion_list *completions) {
    (void)completions;
    struct priority_step *change = (struct priority_step *)step;
    struct task *task = task_of(change->task);
    struct task_thread *thread = task_thread_in(step->pool);
    const uint64_t locked = task_lock_live(change->task, 0, patience);
    if (!locked || locked == LOCK_IS_BUSY)
        return !locked;
    bool needs_entry = false;
    const int status = task_change_priority(thread, task, change->priority, patience, &needs_entry);
    task_unlock(task, locked);
    if (needs_entry)
        job_push(thread, change->task, change->priority, OLDEST_FIRST);
    if (status == BOBBIN_NO_MEMORY)
        change->status = fail_no_memory(step->pool, set_priority_name);
    return status != BOBBIN_PENDING;
}

/* The reference keeps the record while its kind is read, even if the handle is only borrowed. */
static int task_check_has_priority(bobbin_task task) {
    if (!handle_retain(task))
        return fail_stale(task, set_priority_name);
    const bool has_priority = task_of(task)->kind <= KIND_COROUTINE;
    handle_release(task);
    return has_priority ? BOBBIN_OK
                        : fail_call(pool_of(task.record), BOBBIN_INVALID, set_priority_name,
                                    "only a job or a coroutine has a priority");
}

int bobbin_set_priority(bobbin_task task, bobbin_priority priority) {
    bobbin_pool *pool = task.record ? pool_of(task.record) : NULL;
    if ((unsigned)priority > BOBBIN_LOW)
        return fail_call(pool, BOBBIN_INVALID, set_priority_name, "there is no such priority");
    if (!pool)
        return BOBBIN_OK;
    const struct call_in_flight call = call_begin(&pool->scheduler);
    struct priority_step change = {STEP(priority_step_advance, change, pool), task,
                                   priority_of(priority), task_check_has_priority(task)};
    if (!change.status)
        step_run_in_order(&change.step, &pool->priority_steps, &(struct completion_list){0});
    call_end(call);
    return change.status;
}
