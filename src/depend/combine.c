/* bobbin_all, bobbin_any and bobbin_race: tasks that have edges and no body. */

#include "base/clock.h"
#include "depend/cycles.h"
#include "depend/edges.h"
#include "group/cancel.h"
#include "os/fork.h"
#include "task/complete.h"
#include "task/completions.h"
#include "task/context.h"
#include "task/handle.h"

static bobbin_result combination_result(const struct task *task) {
    const void *decider = load_acquire(&task->combination.decider);
    if (decider == task)
        return bobbin_fail(BOBBIN_CANCELLED);
    if (task->kind == KIND_ALL)
        return bobbin_fail(edges_status(task->edges));
    int64_t index = 0;
    for (const struct edge *edge = task->edges; edge != decider; edge = edge->next)
        index++;
    return bobbin_ok_int(index);
}

static void combination_count_down(struct task *task, uint32_t count,
                                   struct completion_list *completions) {
    if (fetch_sub(&task->unmet, count) == count)
        completions_add(completions, task, combination_result(task));
}

static void combination_unpin(struct task *task, uint32_t count) {
    struct completion_list completions = {0};
    combination_count_down(task, count, &completions);
    completions_run(&completions);
}

/* Goes through the inputs of a combination that has been decided, and keeps that pinned. */
struct inputs_step {
    struct step step;
    struct task *task;
    struct edge *edge;       /* the next one */
    struct cancel_walk walk; /* a race's cancel of the input before that */
};

static bool race_cancel_losers(struct inputs_step *inputs, enum lock_patience patience,
                               struct slice *slice) {
    inputs->walk.patience = patience;
    for (; cancel_walk_advance(&inputs->walk, slice); inputs->edge = inputs->edge->next) {
        if (!inputs->edge)
            return true;
        if (edge_status(inputs->edge) == BOBBIN_PENDING)
            inputs->walk.next.handle = inputs->edge->input;
    }
    return false;
}

static bool race_step_advance(struct step *step, enum lock_patience patience,
                              struct completion_list *completions) {
    struct inputs_step *inputs = (struct inputs_step *)step;
    if (!race_cancel_losers(inputs, patience, &completions->slice))
        return false;
    store_relaxed(&inputs->task->combination.is_wound_down, 1);
    combination_count_down(inputs->task, 1, completions);
    return true;
}

/* False if a tick has left some losers to the step thread, along with the caller's pin. */
static bool race_try_cancelling_losers(struct task *race, enum lock_patience patience,
                                       struct slice *slice) {
    struct inputs_step inputs = {
        .step = STEP(race_step_advance, inputs, pool_of(race)), .task = race, .edge = race->edges};
    if (race_cancel_losers(&inputs, patience, slice))
        return true;
    struct completion_list completions = {0};
    step_hand_over(&inputs.step, &completions);
    completions_run(&completions);
    return false;
}

struct decided_races {
    struct task *newest;
    const struct exec_context *context;
};

static THREAD_LOCAL struct decided_races *pending_races;
RESET_IN_FORKED_CHILD(pending_races, NULL);

/* Cancelling one race's inputs can decide other races, to any depth. Instead of recursing, those
 * are added to the list of the outermost call on this thread. A user's callback starts a new list,
 * since the callback may wait for a race that it has decided. */
static void race_cancel_inputs(struct task *task, enum lock_patience patience) {
    struct decided_races *outer = pending_races;
    struct decided_races own = {NULL, current_context};
    struct decided_races *races = outer && outer->context == current_context ? outer : &own;
    fetch_add(&task->unmet, 1);
    task->next_to_end = races->newest;
    races->newest = task;
    if (races == outer)
        return;
    pending_races = &own;
    struct slice slice = {0};
    while (own.newest) {
        struct task *unfinished = NULL;
        for (struct task *race; (race = own.newest);) {
            own.newest = race->next_to_end;
            if (!race_try_cancelling_losers(race, patience, &slice))
                continue;
            if (load_relaxed(&race->unmet) > 1) {
                race->next_to_end = unfinished;
                unfinished = race;
            } else {
                combination_unpin(race, 1);
            }
        }
        for (struct task *race; (race = unfinished);) {
            unfinished = race->next_to_end;
            store_relaxed(&race->combination.is_wound_down, 1);
            combination_unpin(race, 1);
        }
    }
    pending_races = outer;
}

static bool withdraw_step_advance(struct step *step, enum lock_patience patience,
                                  struct completion_list *completions) {
    struct inputs_step *inputs = (struct inputs_step *)step;
    for (struct edge *edge; (edge = inputs->edge); inputs->edge = edge->next) {
        if (patience == LOCK_OR_GIVE_UP && slice_is_over(&completions->slice))
            return false;
        if (!edge->input.record || edge_status(edge) != BOBBIN_PENDING)
            continue;
        const enum subscription outcome = task_remove_waiter(edge->input, &edge->waiter, patience);
        if (outcome == SUBSCRIPTION_BUSY)
            return false;
        if (outcome == SUBSCRIPTION_CHANGED) /* it will never fire */
            fetch_sub(&inputs->task->unmet, 1U);
    }
    combination_count_down(inputs->task, 1, completions);
    return true;
}

/* Doing it twice is harmless. */
static void combination_withdraw(struct task *task, enum lock_patience patience) {
    struct inputs_step inputs = {.step = STEP(withdraw_step_advance, inputs, pool_of(task)),
                                 .task = task,
                                 .edge = task->edges};
    struct completion_list completions = {0};
    fetch_add(&task->unmet, 1);
    if (!withdraw_step_advance(&inputs.step, patience, &completions))
        step_hand_over(&inputs.step, &completions);
    completions_run(&completions);
}

/* Called by the thread that decided the combination, which keeps it from ending meanwhile. A race
 * cancels its remaining inputs; the other kinds unsubscribe from theirs. */
static void combination_drop_inputs(struct task *task, enum lock_patience patience) {
    if (task->kind == KIND_RACE)
        race_cancel_inputs(task, patience);
    else
        combination_withdraw(task, patience);
}

static bool combination_decide(struct task *task, void *decider) {
    void *nobody = NULL;
    return compare_swap(&task->combination.decider, &nobody, decider);
}

/* An input may have ended before the one that fires `edge`, and the step thread have yet to decide
 * for it. Then that input is the first. */
static RARE struct edge *combination_first_ended(struct edge *edge) {
    struct task *task = edge->task;
    if (step_thread_has_caller() || load_relaxed(&task->combination.decider))
        return edge;
    for (struct edge *other = task->edges; other; other = other->next)
        if (other != edge &&
            (edge_status(other) != BOBBIN_PENDING || !handle_is_live(other->input)))
            return other;
    return edge;
}

static void combination_edge_fires(struct waiter *waiter, bobbin_result result,
                                   struct completion_list *completions) {
    struct edge *edge = CONTAINER_OF(waiter, struct edge, waiter);
    struct task *task = edge->task;
    store_relaxed(&edge->status, (uint32_t)result.status);
    if (task->kind != KIND_ALL &&
        combination_decide(task, step_threads_are_idle() ? edge : combination_first_ended(edge))) {
        struct running_completions running; /* a loser's callback may wait for a task in the list */
        running_completions_push(&running, completions);
        combination_drop_inputs(task, tick_patience());
        running_completions_pop(&running);
    }
    combination_count_down(task, 1, completions);
}

static void combination_cancel(struct task *task, enum lock_patience patience) {
    if (combination_decide(task, task))
        combination_drop_inputs(task, patience);
    combination_unpin(task, 1);
}

/* Another thread may have decided it, and unsubscribed, before all edges were subscribed. */
static void combination_withdraw_if_decided(struct task *task) {
    if (task->kind != KIND_RACE && load_acquire(&task->combination.decider))
        combination_withdraw(task, tick_patience());
}

static void combination_has_late_edge(struct task *task, struct completion_list *completions) {
    combination_withdraw_if_decided(task);
    combination_count_down(task, 1, completions);
}

static void combination_launch(struct task *task) {
    const uint64_t flags = task->kind == KIND_ALL ? STATE_FAILURE_SEEN : 0;
    uint32_t met = 0;
    bool decided = false;
    for (struct edge *edge = task->edges; edge; edge = edge->next) {
        edge->waiter.wake = combination_edge_fires;
        if (edge_subscribe(edge, flags, combination_has_late_edge))
            continue;
        met++;
        decided |= task->kind != KIND_ALL && combination_decide(task, edge);
    }
    if (decided)
        combination_drop_inputs(task, tick_patience());
    else
        combination_withdraw_if_decided(task);
    combination_unpin(task, 1 + met);
}

static bobbin_task combination_create(bobbin_pool *pool, enum task_kind kind,
                                      const bobbin_task *tasks, size_t count, const char *caller) {
    struct task_thread *thread = task_thread_in(pool);
    struct task *task = count < INT32_MAX ? store_take(thread, STORE_RECORD) : NULL;
    if (!task)
        return handle_ended(fail_no_memory(pool, caller));
    record_fill(task, kind, NULL, NULL, NULL);
    task->created_ms = clock_coarse_ms();
    task->combination.on_cancel = combination_cancel;
    struct edge **end = &task->edges;
    for (size_t index = 0; index < count; index++) {
        if (!edges_append(thread, task, &end, tasks[index])) {
            edges_free(task->edges);
            record_clear(task);
            store_give(task, STORE_RECORD);
            return handle_ended(fail_no_memory(pool, caller));
        }
    }
    store_relaxed(&task->unmet, (uint32_t)count + 1);
    cycles_note_inputs(task);
    const bobbin_task handle =
        record_publish(task, PHASE_WAITING | STATE_WAS_LOCKED | STATE_REFERENCE);
    combination_launch(task);
    return handle;
}

static bobbin_task combine(enum task_kind kind, const bobbin_task *tasks, size_t count,
                           const char *caller) {
    if (count ? !tasks : kind != KIND_ALL)
        return handle_ended(fail_call(NULL, BOBBIN_INVALID, caller,
                                      count ? "the array is NULL" : "there are no tasks"));
    bobbin_pool *pool = NULL;
    int input_status = BOBBIN_OK;
    for (size_t index = 0; index < count; index++) {
        if (handle_is_stale(tasks[index]))
            return handle_ended(fail_stale(tasks[index], caller));
        if (!pool && tasks[index].record)
            pool = pool_of(tasks[index].record);
        if (!pool && !input_status)
            input_status = handle_result(tasks[index]).status;
    }
    if (pool)
        return combination_create(pool, kind, tasks, count, caller);
    return handle_ended(kind == KIND_ALL ? input_status : BOBBIN_OK);
}

bobbin_task bobbin_all(const bobbin_task *tasks, size_t count) {
    return combine(KIND_ALL, tasks, count, "bobbin_all");
}

bobbin_task bobbin_any(const bobbin_task *tasks, size_t count) {
    return combine(KIND_ANY, tasks, count, "bobbin_any");
}

bobbin_task bobbin_race(const bobbin_task *tasks, size_t count) {
    return combine(KIND_RACE, tasks, count, "bobbin_race");
}
