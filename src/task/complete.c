#include "task/complete.h"

#include "depend/edges.h"
#include "group/cancel.h"
#include "group/cancel_callback.h"
#include "group/group.h"

#include <stdlib.h>

static void task_report_failure(const struct task *task, int status) {
    static const char *const kinds[] = {
        [KIND_JOB] = "job",         [KIND_COROUTINE] = "coroutine", [KIND_PROMISE] = "promise",
        [KIND_GROUP] = "group",     [KIND_ALL] = "combination",     [KIND_ANY] = "combination",
        [KIND_RACE] = "combination"};
    const char *first_failed = task->kind == KIND_GROUP ? task->group.first_failed : NULL;
    report(&pool_of(task)->scheduler.reporter, status,
           "%s \"%s\" failed%s%s%s, and nobody awaited it: %s (%d)", kinds[task->kind],
           task->name ? task->name : "unnamed", first_failed ? " in \"" : "",
           first_failed ? first_failed : "", first_failed ? "\"" : "", bobbin_strerror(status),
           status);
}

void task_dispose(struct task *task, uint64_t state) {
    const bobbin_result result = task_result(task);
    if (status_is_failure(result.status) && !(state & STATE_FAILURE_SEEN))
        task_report_failure(task, result.status);
    if (task->traits || task->kind != KIND_JOB || (state & STATE_WAS_LOCKED)) {
        if (task->drop_result && result.status == BOBBIN_OK && result.value.ptr &&
            !(state & STATE_TAKEN))
            callback_run(task->drop_result, result.value.ptr);
        hooks_free(task);
        record_free_timers(task);
        if (task->kind == KIND_GROUP && task->group.first_failed)
            store_give(task->group.first_failed, STORE_CELL);
        record_clear(task);
    }
    store_release(&task->state, state_vacated(state));
    store_give(task, STORE_RECORD);
}

static void task_drop_attachments(struct task *task) {
    if (task->timers)
        timers_stop(&pool_of(task)->timers, &task->timers->timeout);
    if (task->drop_arg)
        callback_run(task->drop_arg, task->arg);
    if (task->traits & TRAIT_COPY_IN_CELL)
        store_give(task->arg, STORE_CELL);
    else if (task->traits & TRAIT_COPY_IN_BLOCK)
        store_give(task->arg, STORE_BLOCK);
    else if (task->traits & TRAIT_COPY_ON_HEAP)
        free(task->arg);
    edges_release_inputs(task->edges);
}

/* Wakes in the order of subscription. A waiter may vanish as soon as it is woken. */
static void waiters_wake(struct hlist_node *newest, bobbin_result result,
                         struct completion_list *completions) {
    struct hlist_node *oldest = NULL;
    while (newest) {
        struct hlist_node *older = newest->next;
        newest->next = oldest;
        oldest = newest;
        newest = older;
    }
    while (oldest) {
        struct waiter *waiter = CONTAINER_OF(oldest, struct waiter, link);
        oldest = oldest->next;
        waiter->wake(waiter, result, completions);
    }
}

/* The task is DONE, and we hold its lock. */
static void task_settle(struct task *task, uint64_t state, struct completion_list *completions) {
    const bobbin_result result = task_result(task);
    struct task *parent = task_parent(task);
    struct hlist_node *waiters = task->waiters;
    struct edge *edges = task->edges;
    task->waiters = NULL;
    task->edges = NULL;
    if (state & STATE_LINKED)
        group_unlink(task);
    task_unlock(task, state);
    edges_free(edges);
    waiters_wake(waiters, result, completions);
    if (parent)
        group_leave_into(parent, 1, completions);
}

static void task_finish(struct task *task, bobbin_result result,
                        struct completion_list *completions) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    struct task *parent = task_parent(task);
    /* It may have learnt of a cancel from above before that came down to call its hooks. */
    if ((load_relaxed(&task->state) & (STATE_WAS_LOCKED | STATE_CANCELLED)) == STATE_WAS_LOCKED &&
        task->kind <= KIND_COROUTINE &&
        UNLIKELY(task_has_cancel_flag(parent) || load_relaxed(&pool_of(task)->closing)))
        cancel_catch_up(task);
    if (task->traits & TRAIT_ATTACHMENTS)
        task_drop_attachments(task);
    /* A canceller may be writing to a coroutine's loop, which can go once the coroutine has. */
    const bool waits_for_lock = task->kind == KIND_COROUTINE;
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
    unsigned turns = 0;
    do {
        for (; waits_for_lock && (state & STATE_LOCKED); state = load_relaxed(&task->state))
            spin_wait(&turns);
        done = state_in_phase(state, PHASE_DONE) | seen |
               (state & STATE_WAS_LOCKED ? STATE_LOCKED : 0);
    } while (!compare_swap(&task->state, &state, done));

    if (!(state & STATE_WAS_LOCKED)) {
        if (!(state & STATE_REFERENCES))
            task_dispose(task, done);
        if (parent)
            group_leave_into(parent, 1, completions);
    } else if (!(state & STATE_LOCKED)) {
        task_settle(task, done, completions);
    }
    call_end(call);
}

void completions_add(struct completion_list *completions, struct task *task, bobbin_result result) {
    task_store_result(task, result);
    task->next_to_end = NULL;
    if (completions->first)
        completions->last->next_to_end = task;
    else
        completions->first = task;
    completions->last = task;
}

void completions_run(struct completion_list *completions) {
    for (struct task *task; (task = completions->first);) {
        completions->first = task->next_to_end;
        task_finish(task, task_result(task), completions);
    }
}

void task_end(struct task *task, bobbin_result result) {
    /* With no parent, no attachments and no waiter, the swap is all, and is the last touch. */
    uint64_t state = load_relaxed(&task->state);
    if (!task->traits && !task_parent(task) && result.status == BOBBIN_OK &&
        !(state & STATE_WAS_LOCKED) && (state & STATE_REFERENCES)) {
        task_store_result(task, result);
        if (compare_swap(&task->state, &state, state_in_phase(state, PHASE_DONE)))
            return;
    }
    struct completion_list completions = {NULL, NULL};
    task_finish(task, result, &completions);
    completions_run(&completions);
}

void task_settle_for_ender(struct task *task) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    struct completion_list completions = {NULL, NULL};
    task_settle(task, load_acquire(&task->state), &completions);
    call_end(call);
    completions_run(&completions);
}
