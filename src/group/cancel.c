#include "group/cancel.h"

#include "depend/combine.h"
#include "group/cancel_callback.h"
#include "group/group.h"
#include "task/complete.h"
#include "task/handle.h"

/* What is left to do once a flagged task is unlocked. */
enum sequel { SEQUEL_NONE, SEQUEL_END, SEQUEL_CHILDREN, SEQUEL_INPUTS };

/* Raises the flag, and in the same step claims a task that nobody has begun. Returns the state as
 * it was, or 0 if the task is beyond cancelling. */
static uint64_t cancel_flag(struct task *task, uint64_t state, uint64_t flags, bool *claimed) {
    const bool is_promise = task->kind == KIND_PROMISE;
    const enum phase unbegun = is_promise ? PHASE_WAITING : PHASE_QUEUED;
    uint64_t flagged;
    do {
        *claimed = state_phase(state) == unbegun && !(task->traits & TRAIT_UNSKIPPABLE);
        if ((state & STATE_CANCELLED) || state_phase(state) == PHASE_DONE ||
            (is_promise && !*claimed))
            return 0;
        flagged = (*claimed ? state_in_phase(state, PHASE_RUNNING) : state) | STATE_CANCELLED;
    } while (!compare_swap(&task->state, &state, flagged | flags));
    return state;
}

static bool cancel_withdraws_job(struct task *task) {
    bobbin_pool *pool = pool_of(task);
    return (task->timers && timers_stop(&pool->timers, &task->timers->delay)) ||
           ((task->traits & TRAIT_BLOCKING) &&
            blocking_withdraw(&pool->blocking, &task->job.intrusive_job));
}

static void cancel_tells_host(struct task *task) {
    struct task_host *host = task->coroutine.host;
    if (!host)
        return;
    fetch_add(&task->state, STATE_REFERENCE);
    if (!host->stop(task))
        fetch_sub(&task->state, STATE_REFERENCE);
}

/* Under the task's lock. */
static enum sequel cancel_by_kind(struct task *task, uint64_t state, bobbin_task *scope) {
    switch ((enum task_kind)task->kind) {
    case KIND_JOB:
        return state_phase(state) == PHASE_WAITING && cancel_withdraws_job(task) ? SEQUEL_END
                                                                                 : SEQUEL_NONE;
    case KIND_COROUTINE:
        if (task->coroutine.scope)
            *scope = handle_of(task->coroutine.scope);
        cancel_tells_host(task);
        return SEQUEL_NONE;
    case KIND_GROUP:
        return group_pin(task, MEMBERS_CLOSED) ? SEQUEL_CHILDREN : SEQUEL_NONE;
    default:
        return combination_pin(task) ? SEQUEL_INPUTS : SEQUEL_NONE;
    }
}

/* Cancels one task. Returns a pinned group whose children are next, or NULL. */
static struct task *cancel_one(bobbin_task handle, uint64_t flags, bool *was_first) {
    struct task *task = task_of(handle);
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return NULL;
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    bool claimed;
    bobbin_task scope = {NULL, 0};
    const uint64_t state = cancel_flag(task, locked, flags, &claimed);
    enum sequel sequel = SEQUEL_NONE;
    if (state)
        sequel = claimed ? SEQUEL_END : cancel_by_kind(task, state, &scope);
    const bool has_hooks = state && task->armed_hooks;
    /* With a sequel the task cannot end before we let it. */
    const bool pins = has_hooks && sequel == SEQUEL_NONE;
    if (pins)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);
    *was_first = state != 0;

    if (has_hooks)
        hooks_run(task);
    if (pins)
        handle_release(handle);
    if (sequel == SEQUEL_END)
        task_end(task, bobbin_fail(BOBBIN_CANCELLED));
    else if (sequel == SEQUEL_INPUTS)
        combination_cancel(task);
    bool ignored;
    struct task *group = sequel == SEQUEL_CHILDREN ? task : NULL;
    if (scope.record)
        group = cancel_one(scope, 0, &ignored);
    call_end(call);
    return group;
}

static THREAD_LOCAL unsigned cancels_under_way;

/* Hooks are the canceller's to call, and it is on its way. But it may be held up in another hook
 * that waits for this very task, so after a moment they are called from here. */
void cancel_catch_up(struct task *task) {
    enum { PATIENT_TURNS = 5000 };
    const uint64_t locked = task_lock_pinned(task);
    const bool has_hooks = task->armed_hooks != NULL;
    task_unlock(task, locked);
    if (!has_hooks)
        return;
    const bool is_coming = !cancels_under_way && task_has_cancel_flag(task_parent(task));
    for (unsigned turns = 0, left = PATIENT_TURNS; is_coming && left && !task_has_cancel_flag(task);
         left--)
        spin_wait(&turns);
    if (!task_has_cancel_flag(task))
        hooks_run(task);
}

bool task_cancel(bobbin_task handle, uint64_t flags) {
    cancels_under_way++;
    bool was_first = false;
    bool ignored;
    struct task *group = handle.record ? cancel_one(handle, flags, &was_first) : NULL;
    while (group) {
        bobbin_pool *kept = NULL;
        const bobbin_task child = group_take_child(group, &group->group.children, &kept);
        struct task *next = child.record ? cancel_one(child, 0, &ignored) : NULL;
        pool_release(kept);
        if (next) {
            next->group.cancelled_from = group;
            group = next;
        } else if (!child.record) {
            next = group->group.cancelled_from;
            group_leave(group, 1);
            group = next;
        }
    }
    cancels_under_way--;
    return was_first;
}

void bobbin_cancel(bobbin_task task) {
    if (handle_is_stale(task))
        fail_stale(task, "bobbin_cancel");
    else
        task_cancel(task, 0);
}

/* Jobs are not flagged, for that would skip them. They learn of it from the pool's own flag. */
bool task_shut_down(struct task *task, bool forcibly) {
    const uint64_t state = load_acquire(&task->state);
    const bobbin_task handle = {task, state_generation(state)};
    const uint64_t locked = state & STATE_WAS_LOCKED ? task_lock(handle, IF_LIVE, 0) : 0;
    if (!locked)
        return (state & (STATE_PHASE | STATE_LOCKED)) != 0;
    const bool is_group = task->kind == KIND_GROUP;
    const bool cancels =
        task->kind == KIND_PROMISE ||
        (task->timers && timers_is_running(&pool_of(task)->timers, &task->timers->delay));
    const bool has_hooks = task->armed_hooks != NULL;
    if (has_hooks)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);
    if (cancels)
        task_cancel(handle, 0);
    if (has_hooks) {
        hooks_run(task);
        handle_release(handle);
    }
    if (is_group && forcibly)
        group_close(handle);
    return true;
}
