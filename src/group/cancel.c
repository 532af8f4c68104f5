#include "group/cancel.h"

#include "task/edge.h"
#include "task/members.h"
#include "task/permit.h"

/* What is left to do after the task is unlocked. */
enum next_step { NEXT_NONE, NEXT_END, NEXT_CHILDREN, NEXT_INPUTS };

/* Step 1. Returns the state as it was, or 0 if it is too late to cancel the task. */
static uint64_t cancel_flag(struct task *task, uint64_t state, uint64_t flags, bool *claimed) {
    const bool is_promise = task->kind == KIND_PROMISE;
    const enum phase claimable = is_promise ? PHASE_WAITING : PHASE_QUEUED;
    uint64_t flagged;
    do {
        *claimed = state_phase(state) == claimable && !(task->traits & TRAIT_UNSKIPPABLE);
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

/* Step 2. *children gets the hidden group of a coroutine that has one. */
static enum next_step cancel_by_kind(struct task *task, uint64_t state, bobbin_task *children) {
    ASSERT(task_is_locked(task));
    if ((task->traits & TRAIT_LIMITED) && permit_withdraw(task_permit(task)))
        return NEXT_END;
    switch ((enum task_kind)task->kind) {
    case KIND_JOB:
        return state_phase(state) == PHASE_WAITING && cancel_withdraws_job(task) ? NEXT_END
                                                                                 : NEXT_NONE;
    case KIND_COROUTINE:
        if (state_phase(state) == PHASE_RUNNING && task->coroutine.scope)
            *children = handle_of(task->coroutine.scope);
        task_notify_host(task);
        return NEXT_NONE;
    case KIND_GROUP:
        return group_pin(task, MEMBERS_CLOSED) ? NEXT_CHILDREN : NEXT_NONE;
    default:
        return task_pin_edges(task) ? NEXT_INPUTS : NEXT_NONE;
    }
}

/* A coroutine that has not started ends through its loop, which counts it. */
static void cancel_ends_unstarted(struct task *task) {
    struct completion_list completions = {NULL, NULL};
    if (task->kind == KIND_PROMISE && task->promise.on_cancel)
        task->promise.on_cancel(task);
    if (task->kind == KIND_COROUTINE)
        task->coroutine.host->start(task, BOBBIN_CANCELLED, &completions);
    else
        completions_add(&completions, task, bobbin_fail(BOBBIN_CANCELLED));
    completions_run(&completions);
}

/* A task to cancel, and its pool if that had to be retained to reach it. */
struct cancel_target {
    bobbin_task handle;
    bobbin_pool *kept;
};

/* Under the task's lock. A handle of none unless the cancel goes on to `previous`. */
static struct cancel_target cancel_find_previous(const struct task *task) {
    struct cancel_target previous = {{NULL, 0}, NULL};
    const struct edge *edge = task->edges;
    if ((task->traits & TRAIT_CANCEL_PREVIOUS) && edge->input.record &&
        edge_status(edge) == BOBBIN_PENDING)
        previous =
            (struct cancel_target){edge->input, pool_retain_if_foreign(task, edge->input.record)};
    return previous;
}

/* Steps 1 to 4. Returns a pinned group whose children are next, or NULL. It may set *previous
 * instead. */
static struct task *cancel_one(bobbin_task handle, uint64_t flags, bool *was_first,
                               struct cancel_target *previous) {
    struct task *task = task_of(handle);
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return NULL;
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    bool claimed;
    bobbin_task children = {NULL, 0};
    const uint64_t state = cancel_flag(task, locked, flags, &claimed);
    enum next_step next_step = NEXT_NONE;
    if (state)
        next_step = claimed ? NEXT_END : cancel_by_kind(task, state, &children);
    if (state)
        *previous = cancel_find_previous(task);
    const bool has_hooks = state && task->armed_hooks;
    /* With a next step, the task cannot end before this thread takes that step. */
    const bool takes_reference = has_hooks && next_step == NEXT_NONE;
    if (takes_reference)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);
    *was_first = state != 0;

    if (has_hooks)
        hooks_run(task);
    long_waits_recheck(&pool_of(task)->scheduler.long_waits);
    if (takes_reference)
        handle_release(handle);
    if (next_step == NEXT_END)
        cancel_ends_unstarted(task);
    else if (next_step == NEXT_INPUTS)
        task->combination.on_cancel(task);
    bool ignored;
    struct task *group = next_step == NEXT_CHILDREN ? task : NULL;
    if (children.record)
        group = cancel_one(children, 0, &ignored, previous);
    call_end(call);
    return group;
}

/* Cancels the target, and the chain of tasks before it. Returns a pinned group, as cancel_one. */
static struct task *cancel_chain(struct cancel_target target, uint64_t flags, bool *was_first) {
    struct task *group = NULL;
    for (bool ignored; target.handle.record; flags = 0, was_first = &ignored) {
        ASSERT(!group);
        struct cancel_target previous = {{NULL, 0}, NULL};
        group = cancel_one(target.handle, flags, was_first, &previous);
        pool_release(target.kept);
        target = previous;
    }
    return group;
}

bool task_cancel(bobbin_task handle, uint64_t flags) {
    cancels_under_way++;
    bool was_first = false;
    bool ignored;
    struct task *group = cancel_chain((struct cancel_target){handle, NULL}, flags, &was_first);
    while (group) {
        bobbin_pool *kept = NULL;
        const bobbin_task child = group_take_child(group, &group->group.children, &kept);
        struct task *next = cancel_chain((struct cancel_target){child, kept}, 0, &ignored);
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
    turn_point(TURN_CALL);
    if (handle_is_stale(task))
        fail_stale(task, "bobbin_cancel");
    else
        task_cancel(task, 0);
}

/* Jobs do not get STATE_CANCELLED, which would skip them. They read the pool's `closing`. */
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
