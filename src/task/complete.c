#include "task/complete.h"

#include "os/fork.h"
#include "task/completions.h"
#include "task/edge.h"
#include "task/exception.h"
#include "task/host.h"
#include "task/links.h"
#include "task/members.h"
#include "task/permit.h"
#include "task/step.h"
#include "task/timers.h"
#include "task/wakes.h"

DEFINE_SHARED THREAD_LOCAL unsigned cancels_under_way;
RESET_IN_FORKED_CHILD(cancels_under_way, 0);

/* ---- Freeing a record ---- */

static void task_report_failure(const struct task *task, bobbin_result result) {
    const int status = result_for_c(result).status;
    const bobbin_exception *exception = result_exception(result);
    static const char *const kinds[] = {
        [KIND_JOB] = "job",         [KIND_COROUTINE] = "coroutine", [KIND_PROMISE] = "promise",
        [KIND_GROUP] = "group",     [KIND_ALL] = "combination",     [KIND_ANY] = "combination",
        [KIND_RACE] = "combination"};
    const char *first_failed = task->kind == KIND_GROUP ? task->group.first_failed : NULL;
    report(&pool_of(task)->scheduler.reporter, status,
           "%s \"%s\" failed%s%s%s, and nobody awaited it: %s (%d)", kinds[task->kind],
           task->name ? task->name : "unnamed", first_failed ? " in \"" : "",
           first_failed ? first_failed : "", first_failed ? "\"" : "",
           exception ? exception->what : bobbin_strerror(status), status);
}

static RARE void task_dispose_failure(const struct task *task, uint64_t state) {
    const bobbin_result result = task_result(task);
    if (!(state & STATE_FAILURE_SEEN))
        task_report_failure(task, result);
    result_release(result);
}

/* Step 4 of task/links.h. */
static RARE void task_vacate_while_linked(struct task *task, uint64_t state) {
    store_release(&task->state, state_vacated(state));
    if (link_let_go(task)) {
        record_clear(task);
        store_give(task, STORE_RECORD);
    }
}

HOT_INLINE void task_drop_result(const struct task *task, uint64_t state) {
    const bobbin_result result = task_result(task);
    if (task->drop_result && result.status == BOBBIN_OK && result.value.ptr &&
        !(state & STATE_TAKEN))
        callback_run(task->drop_result, result.value.ptr);
}

void task_dispose(struct task *task, uint64_t state) {
    ASSERT(state_phase(state) == PHASE_DONE);
    const bobbin_result result = task_result(task);
    if (status_is_failure(result.status))
        task_dispose_failure(task, state);
    if (task->traits || task->kind != KIND_JOB || (state & STATE_WAS_LOCKED)) {
        task_drop_result(task, state);
        struct task_extras *extras = task_extras(task);
        if (extras) {
            hook_index_free(extras->hooks);
            timer_release(extras->delay);
            store_give(extras, STORE_CELL);
        }
        timer_release(task->timeout);
        if (task->kind == KIND_GROUP && task->group.first_failed)
            store_give(task->group.first_failed, STORE_CELL);
        if (UNLIKELY((state & STATE_LINKED) && link_may_remain(task))) {
            task_vacate_while_linked(task, state);
            return;
        }
        record_clear(task);
    }
    store_release(&task->state, state_vacated(state));
    store_give(task, STORE_RECORD);
}

/* ---- Giving back references ---- */

HOT_INLINE bool state_is_owned(uint64_t state, uint64_t generation) {
    return state_generation(state) == generation && (state & STATE_REFERENCES);
}

HOT_INLINE void task_dispose_if_unused(struct task *task, uint64_t state) {
    if (!(state & (STATE_REFERENCES | STATE_PHASE | STATE_LOCKED)))
        task_dispose(task, state);
}

bool handle_take(bobbin_task handle, bobbin_result *result) {
    struct task *task = task_of(handle);
    if (!task) {
        *result = handle_result(handle);
        return true;
    }
    uint64_t state = load_acquire(&task->state);
    uint64_t taken;
    do {
        if (!state_is_owned(state, handle.generation))
            return false;
        ASSERT(state_phase(state) == PHASE_DONE);
        *result = result_for_c(task_result(task));
        taken = (state - STATE_REFERENCE) | STATE_TAKEN | STATE_FAILURE_SEEN;
    } while (!compare_swap(&task->state, &state, taken));
    task_dispose_if_unused(task, taken);
    return true;
}

/* Without a reference, nobody could resolve a promise or close a group. */
static void task_before_last_release(bobbin_task handle) {
    if (task_of(handle)->kind == KIND_PROMISE)
        task_of(handle)->promise.on_last_release(handle);
    else if (task_of(handle)->kind == KIND_GROUP)
        group_close(handle);
}

/* A caller who has seen the task end expects drop_result, or the report, to have run when the last
 * release returns. If the task is locked, its holder will free it. So the caller does those two
 * first. `state` is as it was before the caller marked them as done. */
static RARE void task_settle_while_locked(const struct task *task, uint64_t state) {
    if (status_is_failure(task_result(task).status) && !(state & STATE_FAILURE_SEEN))
        task_report_failure(task, task_result(task));
    task_drop_result(task, state);
}

OUT_OF_LINE bool handle_release(bobbin_task handle) {
    const uint64_t settled = STATE_TAKEN | STATE_FAILURE_SEEN;
    struct task *task = task_of(handle);
    if (!task)
        return true;
    bool was_told = false;
    for (uint64_t state = load_acquire(&task->state); state_is_owned(state, handle.generation);) {
        const bool is_last = (state & STATE_REFERENCES) == STATE_REFERENCE;
        if (is_last && !was_told && state_phase(state) == PHASE_WAITING) {
            task_before_last_release(handle);
            was_told = true;
            state = load_acquire(&task->state);
        } else if (is_last && (state & (STATE_PHASE | STATE_LOCKED)) == STATE_LOCKED &&
                   (state & settled) != settled) {
            if (compare_swap(&task->state, &state, state | settled))
                task_settle_while_locked(task, state);
            state = load_acquire(&task->state);
        } else if (compare_swap(&task->state, &state, state - STATE_REFERENCE)) {
            task_dispose_if_unused(task, state - STATE_REFERENCE);
            return true;
        }
    }
    return false;
}

/* The short path is for a task that has other references, or has a body and has not ended. */
void bobbin_release(bobbin_task task) {
    struct task *record = task_of(task);
    uint64_t state = record ? load_acquire(&record->state) : 0;
    if (state_is_owned(state, task.generation) &&
        ((state & STATE_REFERENCES) > STATE_REFERENCE ||
         (state_phase(state) != PHASE_DONE && record->kind <= KIND_COROUTINE)) &&
        compare_swap(&record->state, &state, state - STATE_REFERENCE))
        return;
    if (!handle_release(task))
        fail_stale(task, "bobbin_release");
}

/* ---- Running cancel callbacks ---- */

uint64_t hooks_lock(struct task *task) {
    const uint64_t locked = task_lock(handle_of(task), IF_LIVE, 0);
    return locked ? locked : task_lock(handle_of(task), IF_HELD, 0);
}

void hook_unlock_and_call(struct task *task, uint64_t locked, struct hook *hook) {
    hlist_remove(&hook->link);
    store_relaxed(&hook->called_by, (void *)&current_context);
    task_unlock(task, locked);
    callback_run(hook->fn, hook->arg);
    /* Pairs with the acquire in hook_disarm, whose caller may free the hook and its argument. */
    store_release(&hook->called_by, NULL);
}

/* A task with one callback is not locked again, so a tick that cancels it waits for nobody. */
void hooks_unlock_and_run(struct task *task, uint64_t locked) {
    while (task->armed_hooks && task->armed_hooks->next) {
        hook_unlock_and_call(task, locked, CONTAINER_OF(task->armed_hooks, struct hook, link));
        locked = hooks_lock(task);
    }
    if (task->armed_hooks)
        hook_unlock_and_call(task, locked, CONTAINER_OF(task->armed_hooks, struct hook, link));
    else
        task_unlock(task, locked);
}

void hooks_run(struct task *task) {
    hooks_unlock_and_run(task, hooks_lock(task));
}

/* Waits a little for the canceller of the task's parent to set STATE_CANCELLED. It may be blocked
 * in another callback that waits for this very task. A loop thread allows it only microseconds. */
static void task_await_canceller(const struct task *task) {
    enum { MOST_TURNS = 5000 };
    uint64_t began = 0;
    for (unsigned turns = 0, left = MOST_TURNS; left && !task_has_cancel_flag(task); left--) {
        if (task->kind != KIND_COROUTINE && !current_tick)
            spin_wait(&turns);
        else if (!spin_briefly(&began))
            return;
    }
}

/* For a task that is ending below a cancelled group, or in a pool that is being destroyed, before
 * the canceller has reached it. Cancel callbacks should run on the canceller's thread, and run here
 * only if that does not come. */
static RARE void hooks_run_unless_canceller_comes(struct task *task) {
    const struct task_extras *extras = task_extras(task);
    if (!extras || !load_relaxed(&extras->has_hooks))
        return;
    const uint64_t locked = task_lock_pinned(task);
    const bool has_hooks = task->armed_hooks != NULL;
    task_unlock_pinned(task, locked);
    if (!has_hooks)
        return;
    if (!cancels_under_way && task_has_cancel_flag(task_parent(task)))
        task_await_canceller(task);
    if (!task_has_cancel_flag(task))
        hooks_run(task);
}

/* ---- Sharing an exception ---- */

/* The reference keeps the record, and so its exception, even if the handle is only borrowed. */
bobbin_exception *bobbin_exception_of(bobbin_task task) {
    bool stale;
    if (!task.record || handle_peek(task, 0, &stale).status != BOBBIN_EXCEPTION ||
        !handle_retain(task))
        return NULL;
    bobbin_exception *exception = result_exception(result_shared(task_result(task_of(task))));
    handle_release(task);
    return exception;
}

/* For a task that has BOBBIN_EXCEPTION from an input. Its `previous` decides no status. */
static RARE bobbin_exception *exception_of_inputs(const struct task *task) {
    const struct edge *edge = task->edges;
    if (edge && (task->traits & TRAIT_THEN))
        edge = edge->next;
    while (edge && edge_status(edge) != BOBBIN_EXCEPTION)
        edge = edge->next;
    return edge ? bobbin_exception_of(edge->input) : NULL;
}

/* ---- Ending a task ---- */

static void edges_release_inputs(struct edge *edge) {
    for (; edge; edge = edge->next) {
        if (!edge->owns_input)
            continue;
        if (!handle_release(edge->input))
            fail_stale(edge->input, "bobbin_then or take_after");
        edge_set_owning(edge, false);
    }
}

static void task_drop_attachments(struct task *task) {
    if (task->timeout)
        timer_stop(task->timeout);
    if (task->drop_arg)
        callback_run(task->drop_arg, task->arg);
    record_free_copy(task);
    edges_release_inputs(task->edges);
    if (task->traits & TRAIT_LIMITED)
        permit_note_task_ends(task_permit(task));
}

struct unlink_step {
    struct step step;
    struct task *parent;
};

/* Step 2 of task/links.h, and then step 6. */
static bool unlink_step_advance(struct step *step, enum lock_patience patience,
                                struct completion_list *completions) {
    struct task *parent = ((struct unlink_step *)step)->parent;
    const uint64_t locked = group_lock_children(parent, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    task_unlock_pinned(parent, locked);
    group_leave_into(parent, 1, completions);
    return true;
}

static RARE void group_leave_once_unlinked(struct task *parent, bobbin_pool *members_pool,
                                           struct completion_list *completions) {
    struct unlink_step unlink = {STEP(unlink_step_advance, unlink, members_pool), parent};
    step_run(&unlink.step, completions);
}

/* Steps 4 to 6. */
HOT_INLINE void task_notify(struct task *task, uint64_t state,
                            struct completion_list *completions) {
    ASSERT(task_phase(task) == PHASE_DONE && task_is_locked(task));
    const bobbin_result result = result_for_c(task_result(task));
    struct task *parent = task_parent(task);
    bobbin_pool *pool = pool_of(task);
    const struct task_extras *extras = task_extras(task);
    struct wakes urgent = {extras ? extras->urgent_waiters : NULL, NULL, result};
    struct wakes others = {task->waiters, NULL, result};
    struct edge *edges = task->edges;
    task->waiters = NULL;
    task->edges = NULL;
    const bool stays_linked = (state & STATE_LINKED) && !group_unlink_ended(task);
    /* No other thread can reach a task that has ended and has no references. */
    if (state & STATE_REFERENCES)
        task_unlock(task, state);
    else
        task_dispose(task, state);
    edges_free(edges);
    wakes_advance(&urgent, false, completions);
    if (!wakes_advance(&others, true, completions))
        wakes_hand_over(others, completions);
    if (UNLIKELY(stays_linked) && pool_of(parent) != pool)
        group_leave_once_unlinked(parent, pool, completions);
    else if (parent)
        group_leave_into(parent, 1, completions);
}

/* A coroutine's waiters are often on its own loop, and resume in the same frame only if the loop
 * thread wakes them. So it gives the lock's holder a moment. The state may still be locked. */
static RARE uint64_t task_state_once_unlocked(const struct task *task) {
    for (uint64_t began = 0; task_is_locked(task) && spin_briefly(&began);) {
    }
    return load_relaxed(&task->state);
}

/* Steps 1 to 6. */
static void task_finish(struct task *task, bobbin_result result,
                        struct completion_list *completions) {
    ASSERT(task_phase(task) != PHASE_DONE);
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    struct task *parent = task_parent(task);

    if ((load_relaxed(&task->state) & (STATE_WAS_LOCKED | STATE_CANCELLED)) == STATE_WAS_LOCKED &&
        task->kind <= KIND_COROUTINE &&
        UNLIKELY(task_has_cancel_flag(parent) || load_relaxed(&pool_of(task)->closing)))
        hooks_run_unless_canceller_comes(task);
    if (UNLIKELY(result.status == BOBBIN_EXCEPTION) && !result.value.i)
        result = result_with_exception(exception_of_inputs(task));
    if (task->traits & TRAIT_ATTACHMENTS)
        task_drop_attachments(task);
    struct task_host *host = task_host(task);
    uint64_t state = load_acquire(&task->state);
    if (UNLIKELY(result.status == BOBBIN_CANCELLED && (state & STATE_TIMED_OUT)))
        result.status = BOBBIN_TIMED_OUT;
    if (UNLIKELY(result.status == BOBBIN_PENDING))
        result.status = fail_call(pool_of(task), BOBBIN_INVALID, task->name ? task->name : "a task",
                                  "a body cannot return BOBBIN_PENDING");
    const uint64_t seen =
        status_is_failure(result.status) && group_record_failure(parent, task, result)
            ? STATE_FAILURE_SEEN
            : 0;
    task_store_result(task, result);
    uint64_t done;
    do {
        if (UNLIKELY(host && (state & STATE_LOCKED)))
            state = task_state_once_unlocked(task);
        done = state_in_phase(state, PHASE_DONE) | seen |
               (state & STATE_WAS_LOCKED ? STATE_LOCKED : 0);
    } while (!compare_swap(&task->state, &state, done));

    if (!(state & STATE_WAS_LOCKED)) {
        if (!(state & STATE_REFERENCES))
            task_dispose(task, done);
        if (parent)
            group_leave_into(parent, 1, completions);
    } else if (!(state & STATE_LOCKED)) {
        task_notify(task, done, completions);
    } else if (host) {
        fetch_add(&host->ended_while_locked, 1);
    }
    call_end(call);
}

static void completions_run_all(struct completion_list *completions) {
    struct running_completions running;
    running_completions_push(&running, completions);
    for (struct task *task; (task = completions->first);) {
        if (slice_is_over(&completions->slice)) {
            completions_hand_over(completions);
            continue;
        }
        completions->first = task->next_to_end;
        task_finish(task, task_result(task), completions);
    }
    running_completions_pop(&running);
}

void completions_run(struct completion_list *completions) {
    if (completions->first)
        completions_run_all(completions);
}

void task_end(struct task *task, bobbin_result result) {
    /* With no parent, attachment or waiter, only steps 2 and 3 are needed, and nothing of the pool
     * is touched after them. */
    uint64_t state = load_relaxed(&task->state);
    if (!task->traits && !task_parent(task) && result.status == BOBBIN_OK &&
        !(state & STATE_WAS_LOCKED) && (state & STATE_REFERENCES)) {
        task_store_result(task, result);
        if (compare_swap(&task->state, &state, state_in_phase(state, PHASE_DONE)))
            return;
    }
    struct completion_list completions = {0};
    task_finish(task, result, &completions);
    completions_run(&completions);
}

static OUT_OF_LINE void task_notify_for_ender(struct task *task) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    struct completion_list completions = {0};
    struct task_host *host = task_host(task);
    task_notify(task, load_acquire(&task->state), &completions);
    call_end(call);
    completions_run(&completions);
    if (host)
        fetch_sub(&host->ended_while_locked, 1U);
}

void task_unlock(struct task *task, uint64_t locked_state) {
    if (!task_unlock_unless_ended(task, &locked_state))
        task_notify_for_ender(task);
    else
        task_dispose_if_unused(task, locked_state & ~(uint64_t)STATE_LOCKED);
}

void group_leave(struct task *group, uint64_t count) {
    struct completion_list completions = {0};
    group_leave_into(group, count, &completions);
    completions_run(&completions);
}

void group_close(bobbin_task group) {
    struct completion_list completions = {0};
    group_close_into(group, &completions);
    completions_run(&completions);
}
