#include "group/cancel.h"

#include "task/edge.h"
#include "task/members.h"
#include "task/permit.h"
#include "task/timers.h"

/* What is left to do after the task is unlocked. */
enum next_step { NEXT_NONE, NEXT_END, NEXT_WITHDRAW, NEXT_CHILDREN, NEXT_INPUTS };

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

/* Takes a locked task out of whatever holds it back. NEXT_WITHDRAW if it gave up on a lock. */
static enum next_step cancel_withdraw(struct task *task, enum lock_patience patience) {
    if (task_phase(task) != PHASE_WAITING)
        return NEXT_NONE;
    if (task_delay(task) && timer_stop(task_delay(task)))
        return NEXT_END;
    const enum permit_answer answer =
        task_permit(task) ? permit_withdraw(task_permit(task), patience) : PERMIT_NO;
    if (answer != PERMIT_NO)
        return answer == PERMIT_YES ? NEXT_END : NEXT_WITHDRAW;
    const enum blocking_outcome outcome =
        task->traits & TRAIT_BLOCKING
            ? blocking_withdraw(&pool_of(task)->blocking, &task->job.intrusive_job, patience)
            : BLOCKING_FAILED;
    return outcome == BLOCKING_DONE      ? NEXT_END
           : outcome == BLOCKING_GAVE_UP ? NEXT_WITHDRAW
                                         : NEXT_NONE;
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
static enum next_step cancel_by_kind(struct task *task, uint64_t state, enum lock_patience patience,
                                     bobbin_task *children) {
    ASSERT(task_is_locked(task));
    const enum next_step withdrawal =
        task->kind <= KIND_COROUTINE ? cancel_withdraw(task, patience) : NEXT_NONE;
    switch ((enum task_kind)task->kind) {
    case KIND_JOB:
        return withdrawal;
    case KIND_COROUTINE:
        if (state_phase(state) == PHASE_RUNNING)
            *children = cancel_find_children(task);
        if (withdrawal != NEXT_END)
            task_notify_host(task);
        return withdrawal;
    case KIND_GROUP:
        return group_pin(task, MEMBERS_CLOSED) ? NEXT_CHILDREN : NEXT_NONE;
    default:
        return task_pin_edges(task) ? NEXT_INPUTS : NEXT_NONE;
    }
}

/* A coroutine that has not started ends through its loop, which counts it. False if it gave up. */
static bool cancel_ends_unstarted(struct task *task, enum lock_patience patience,
                                  struct completion_list *completions) {
    if (task->kind == KIND_PROMISE && task->promise.on_cancel &&
        !task->promise.on_cancel(task, patience))
        return false;
    if (task->kind == KIND_COROUTINE)
        task->coroutine.host->start(task, BOBBIN_CANCELLED, completions);
    else
        completions_add(completions, task, bobbin_fail(BOBBIN_CANCELLED));
    return true;
}

struct unstarted_step {
    struct step step;
    bobbin_task task;
    enum next_step next_step; /* NEXT_WITHDRAW or NEXT_END */
};

static bool unstarted_step_advance(struct step *step, enum lock_patience patience,
                                   struct completion_list *completions) {
    struct unstarted_step *rest = (struct unstarted_step *)step;
    struct task *task = task_of(rest->task);
    if (rest->next_step == NEXT_WITHDRAW) {
        const uint64_t locked = task_lock_live(rest->task, 0, patience);
        if (!locked || locked == LOCK_IS_BUSY)
            return !locked;
        rest->next_step = cancel_withdraw(task, patience);
        task_unlock(task, locked);
    }
    if (rest->next_step == NEXT_END && cancel_ends_unstarted(task, patience, completions))
        return true;
    return rest->next_step == NEXT_NONE;
}

/* Step 4, for NEXT_END and NEXT_WITHDRAW. */
static void cancel_finish_unstarted(bobbin_task handle, enum next_step next_step,
                                    enum lock_patience patience) {
    struct completion_list completions = {0};
    if (next_step != NEXT_END || !cancel_ends_unstarted(task_of(handle), patience, &completions)) {
        struct unstarted_step rest = {STEP(unstarted_step_advance, rest, pool_of(handle.record)),
                                      handle, next_step};
        step_hand_over(&rest.step, &completions);
    }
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
        next_step = claimed ? NEXT_END : cancel_by_kind(task, state, walk->patience, &children);
        walk->next = cancel_find_previous(task);
    }
    const bool has_hooks = state && task->armed_hooks;
    /* With any other next step, the task cannot end before this thread takes that step. */
    const bool takes_reference =
        has_hooks && (next_step == NEXT_NONE || next_step == NEXT_WITHDRAW);
    if (takes_reference)
        fetch_add(&task->state, STATE_REFERENCE);
    if (has_hooks)
        hooks_unlock_and_run(task, locked);
    else
        task_unlock(task, locked);

    long_waits_recheck(&pool_of(task)->scheduler.long_waits);
    if (takes_reference)
        handle_release(handle);
    if (next_step == NEXT_END || next_step == NEXT_WITHDRAW) {
        cancel_finish_unstarted(handle, next_step, walk->patience);
    } else if (next_step == NEXT_INPUTS) {
        task->combination.on_cancel(task, walk->patience);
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

bool cancel_walk_advance(struct cancel_walk *walk, struct slice *slice) {
    cancels_under_way++;
    bool goes_on = true;
    while (goes_on && !cancel_walk_is_over(walk)) {
        if (walk->patience == LOCK_OR_GIVE_UP && slice_is_over(slice))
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
    cancel_walk_advance(&walk, NULL);
    return was_first;
}

struct cancel_step {
    struct step step;
    struct cancel_walk walk;
};

static bool cancel_step_advance(struct step *step, enum lock_patience patience,
                                struct completion_list *completions) {
    struct cancel_walk *walk = &((struct cancel_step *)step)->walk;
    walk->patience = patience;
    const bool has_finished = cancel_walk_advance(walk, &completions->slice);
    /* Nothing else may keep the next task's pool until the walk goes on. */
    if (walk->next.handle.record && !walk->next.kept) {
        walk->next.kept = pool_of(walk->next.handle.record);
        fetch_add(&walk->next.kept->references, 1);
    }
    return has_finished;
}

static void cancel_walk_soon(struct cancel_walk walk) {
    struct cancel_step cancel = {STEP(cancel_step_advance, cancel, tick_pool()), walk};
    step_run(&cancel.step, &(struct completion_list){0});
}

void task_cancel_soon(bobbin_task handle) {
    cancel_walk_soon((struct cancel_walk){.next.handle = handle});
}

void task_cancel_and_unlock(bobbin_task handle, uint64_t locked, uint64_t flags) {
    struct cancel_walk walk = {.patience = tick_patience()};
    cancels_under_way++;
    cancel_locked(&walk, handle, locked, flags);
    cancels_under_way--;
    cancel_walk_soon(walk);
}

/* It has no callbacks, so step 1 needs no lock. A member that is being linked meanwhile is in
 * `children` by the time that step 5 gets the lock. */
void hidden_group_cancel(struct task *group) {
    ASSERT(group->traits & TRAIT_HIDDEN);
    bool claimed;
    if (!cancel_flag(group, load_relaxed(&group->state), 0, &claimed) ||
        !group_pin(group, MEMBERS_CLOSED))
        return;
    long_waits_recheck(&pool_of(group)->scheduler.long_waits);
    group->group.cancelled_from = NULL;
    cancel_walk_soon((struct cancel_walk){.group = group});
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
    const bool closes = forcibly && task->kind == KIND_GROUP;
    const bool cancels =
        task->kind == KIND_PROMISE || (task_delay(task) && timer_is_running(task_delay(task)));
    const bool has_hooks = task->armed_hooks != NULL;
    if (has_hooks || closes)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);
    if (cancels)
        task_cancel(handle, 0);
    if (has_hooks)
        hooks_run(task);
    if (closes)
        group_close(handle);
    if (has_hooks || closes)
        handle_release(handle);
    return true;
}
