#include "job/priority.h"

#include "group/cancel.h"
#include "job/create.h"
#include "task/permit.h"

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

/* Under the lock of a task that was live when it was locked. */
static int task_change_priority(struct task_thread *thread, struct task *task,
                                enum priority priority, bool *needs_entry) {
    if (task_priority(task) == priority)
        return BOBBIN_OK;
    struct task_extras *extras = thread ? record_need_extras(thread, task) : NULL;
    if (!extras)
        return BOBBIN_NO_MEMORY;
    store_relaxed(&extras->priority, priority);
    if (extras->permit)
        permit_requeue(extras->permit);
    if (task->kind == KIND_COROUTINE)
        task_notify_host(task);
    *needs_entry = task->kind == KIND_JOB && job_flag_priority_changed(task);
    return BOBBIN_OK;
}

int bobbin_set_priority(bobbin_task task, bobbin_priority priority) {
    static const char caller[] = "bobbin_set_priority";
    bobbin_pool *pool = task.record ? pool_of(task.record) : NULL;
    if ((unsigned)priority > BOBBIN_LOW)
        return fail_call(pool, BOBBIN_INVALID, caller, "there is no such priority");
    if (!pool)
        return BOBBIN_OK;
    struct task_thread *thread = task_thread_in(pool);
    const uint64_t locked = task_lock(task, IF_HELD, 0);
    if (!locked)
        return fail_stale(task, caller);
    const struct call_in_flight call = call_begin(&pool->scheduler);
    bool needs_entry = false;
    int status = task_of(task)->kind > KIND_COROUTINE ? BOBBIN_INVALID : BOBBIN_OK;
    if (!status && state_phase(locked) != PHASE_DONE)
        status = task_change_priority(thread, task_of(task), priority_of(priority), &needs_entry);
    task_unlock(task_of(task), locked);
    if (needs_entry)
        job_push(thread, task, priority_of(priority), OLDEST_FIRST);
    if (status)
        fail_call(pool, status, caller,
                  status == BOBBIN_INVALID ? "only a job or a coroutine has a priority"
                                           : "out of memory");
    call_end(call);
    return status;
}
