/* bobbin_all, bobbin_any and bobbin_race: tasks that have edges and no body. */

#include "base/clock.h"
#include "depend/cycles.h"
#include "depend/edges.h"
#include "group/cancel.h"
#include "os/fork.h"
#include "task/complete.h"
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

static void combination_unpin(struct task *task, uint32_t withdrawn) {
    struct completion_list completions = {NULL, NULL};
    combination_count_down(task, 1 + withdrawn, &completions);
    completions_run(&completions);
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
static void race_cancel_inputs(struct task *task) {
    struct decided_races *outer = pending_races;
    struct decided_races own = {NULL, current_context};
    struct decided_races *races = outer && outer->context == current_context ? outer : &own;
    fetch_add(&task->unmet, 1);
    task->next_to_end = races->newest;
    races->newest = task;
    if (races == outer)
        return;
    pending_races = &own;
    while (own.newest) {
        struct task *unfinished = NULL;
        for (struct task *race; (race = own.newest);) {
            own.newest = race->next_to_end;
            bool has_losers_left = false;
            for (const struct edge *edge = race->edges; edge; edge = edge->next) {
                if (edge_status(edge) == BOBBIN_PENDING)
                    task_cancel(edge->input, 0);
                has_losers_left |= edge_status(edge) == BOBBIN_PENDING;
            }
            if (has_losers_left) {
                race->next_to_end = unfinished;
                unfinished = race;
            } else {
                combination_unpin(race, 0);
            }
        }
        for (struct task *race; (race = unfinished);) {
            unfinished = race->next_to_end;
            store_relaxed(&race->combination.is_wound_down, 1);
            combination_unpin(race, 0);
        }
    }
    pending_races = outer;
}

/* Returns how many edges will now never fire. Doing it twice is harmless. */
static uint32_t combination_withdraw(struct task *task) {
    uint32_t withdrawn = 0;
    for (struct edge *edge = task->edges; edge; edge = edge->next)
        if (edge->input.record && edge_status(edge) == BOBBIN_PENDING)
            withdrawn += task_unsubscribe(edge->input, &edge->waiter);
    return withdrawn;
}

/* Called by the thread that decided the combination. A race cancels its remaining inputs; the other
 * kinds unsubscribe from theirs. Returns how many edges will now never fire. */
static uint32_t combination_drop_inputs(struct task *task) {
    if (task->kind != KIND_RACE)
        return combination_withdraw(task);
    race_cancel_inputs(task);
    return 0;
}

static bool combination_decide(struct task *task, void *decider) {
    void *nobody = NULL;
    return compare_swap(&task->combination.decider, &nobody, decider);
}

static void combination_edge_fires(struct waiter *waiter, bobbin_result result,
                                   struct completion_list *completions) {
    struct edge *edge = CONTAINER_OF(waiter, struct edge, waiter);
    struct task *task = edge->task;
    store_relaxed(&edge->status, (uint32_t)result.status);
    const bool decides = task->kind != KIND_ALL && combination_decide(task, edge);
    combination_count_down(task, 1 + (decides ? combination_drop_inputs(task) : 0), completions);
}

static void combination_cancel(struct task *task) {
    combination_unpin(task, combination_decide(task, task) ? combination_drop_inputs(task) : 0);
}

static void combination_launch(struct task *task) {
    const uint64_t flags = task->kind == KIND_ALL ? STATE_FAILURE_SEEN : 0;
    uint32_t met = 0;
    bool decided = false;
    for (struct edge *edge = task->edges; edge; edge = edge->next) {
        edge->waiter.wake = combination_edge_fires;
        if (edge_subscribe(edge, flags))
            continue;
        met++;
        decided |= task->kind != KIND_ALL && combination_decide(task, edge);
    }
    /* Another thread may have decided it, and unsubscribed, before all edges were subscribed. */
    if (decided || (task->kind != KIND_RACE && load_acquire(&task->combination.decider)))
        met += combination_drop_inputs(task);
    combination_unpin(task, met);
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
