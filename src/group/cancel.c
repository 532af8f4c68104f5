#include "group/cancel.h"

#include "base/clock.h"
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

/* The coroutine has a reference to its hidden group while `scope` is set. So the handle is valid if
 * a second read finds the field unchanged. */
static bobbin_task cancel_find_children(const struct task *coroutine) {
    struct task *group = load_acquire(&coroutine->coroutine.scope);
    if (!group)
        return handle_ended(BOBBIN_OK);
    const bobbin_task handle = {group, state_generation(load_acquire(&group->state))};
    return load_relaxed(&coroutine->coroutine.scope) == group ? handle : handle_ended(BOBBIN_OK);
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
        if (state_phase(state) == PHASE_RUNNING)
            *children = cancel_find_children(task);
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

/* Under the task's lock. A handle of none unless the cancel goes on to `previous`. */
static struct task_visit cancel_find_previous(const struct task *task) {
    struct task_visit previous = {{NULL, 0}, NULL};
    const struct edge *edge = task->edges;
    if ((task->traits & TRAIT_CANCEL_PREVIOUS) && edge->input.record &&
        edge_status(edge) == BOBBIN_PENDING)
        previous =
            (struct task_visit){edge->input, pool_retain_if_foreign(task, edge->input.record)};
    return previous;
}

enum cancel_outcome { CANCEL_MADE, CANCEL_NOT_NEEDED, CANCEL_GAVE_UP };

static enum cancel_outcome cancel_next(struct cancel_walk *walk);

/* Steps 1 to 4 for a locked task. It sets the walk's `next` or `group` if there is more to do. */
static enum cancel_outcome cancel_locked(struct cancel_walk *walk, bobbin_task handle,
                                         uint64_t locked, uint64_t flags) {
    struct task *task = task_of(handle);
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    bool claimed;
    bobbin_task children = {NULL, 0};
    const uint64_t state = cancel_flag(task, locked, flags, &claimed);
    enum next_step next_step = NEXT_NONE;
    if (state) {
        next_step = claimed ? NEXT_END : cancel_by_kind(task, state, &children);
        walk->next = cancel_find_previous(task);
    }
    const bool has_hooks = state && task->armed_hooks;
    /* With a next step, the task cannot end before this thread takes that step. */
    const bool takes_reference = has_hooks && next_step == NEXT_NONE;
    if (takes_reference)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);

    if (has_hooks)
        hooks_run(task);
    long_waits_recheck(&pool_of(task)->scheduler.long_waits);
    if (takes_reference)
        handle_release(handle);
    if (next_step == NEXT_END) {
        cancel_ends_unstarted(task);
    } else if (next_step == NEXT_INPUTS) {
        task->combination.on_cancel(task);
    } else if (next_step == NEXT_CHILDREN) {
        task->group.cancelled_from = walk->group;
        walk->group = task;
    } else if (children.record) { /* at once, while `call` keeps the pool */
        walk->next.handle = children;
        cancel_next(walk);
    }
    call_end(call);
    return state ? CANCEL_MADE : CANCEL_NOT_NEEDED;
}

static enum cancel_outcome cancel_next(struct cancel_walk *walk) {
    const struct task_visit visit = walk->next;
    const uint64_t flags = walk->flags;
    const uint64_t locked = task_lock_live(visit.handle, 0, walk->patience);
    if (locked == LOCK_IS_BUSY)
        return CANCEL_GAVE_UP;
    walk->next = (struct task_visit){{NULL, 0}, NULL};
    walk->flags = 0;
    const enum cancel_outcome outcome =
        locked ? cancel_locked(walk, visit.handle, locked, flags) : CANCEL_NOT_NEEDED;
    if (walk->next.handle.record && !walk->next.kept) /* it is in the same pool */
        walk->next.kept = visit.kept;
    else
        pool_release(visit.kept);
    return outcome;
}

/* Step 5. False if it gave up. */
static bool cancel_find_child(struct cancel_walk *walk) {
    struct task *group = walk->group;
    if (!group_take_child(group, &group->group.children, walk->patience, &walk->next))
        return false;
    if (!walk->next.handle.record) {
        walk->group = group->group.cancelled_from;
        group_leave(group, 1);
    }
    return true;
}

bool cancel_walk_advance(struct cancel_walk *walk, double deadline) {
    enum { STEPS_PER_CLOCK_READING = 256 };
    cancels_under_way++;
    bool goes_on = true;
    for (size_t steps = 1; goes_on && !cancel_walk_is_over(walk); steps++) {
        if (steps % STEPS_PER_CLOCK_READING == 0 && deadline != NEVER && clock_now() >= deadline)
            goes_on = false;
        else if (walk->next.handle.record)
            goes_on = cancel_next(walk) != CANCEL_GAVE_UP;
        else
            goes_on = cancel_find_child(walk);
    }
    cancels_under_way--;
    return goes_on;
}

bool task_cancel(bobbin_task handle, uint64_t flags) {
    struct cancel_walk walk = {.next.handle = handle, .flags = flags, .patience = LOCK_OR_WAIT};
    cancels_under_way++;
    const bool was_first = handle.record && cancel_next(&walk) == CANCEL_MADE;
    cancels_under_way--;
    cancel_walk_advance(&walk, NEVER);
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
