#include "job/launch.h"

#include "depend/cycles.h"
#include "depend/edges.h"
#include "group/cancel.h"
#include "group/group.h"
#include "job/enqueue.h"
#include "task/permit.h"

static void timeout_fires(bobbin_task handle) {
    task_cancel(handle, STATE_TIMED_OUT);
}

/* Hands the job to the timers or the blocking pool, under its lock, so that a cancel either comes
 * first or finds it there. Returns the status that it must end with instead, if any. */
static int job_hand_over(struct task *task, void (*after_delay)(bobbin_task task)) {
    bobbin_pool *pool = pool_of(task);
    const uint64_t locked = task_lock_pinned(task);
    bool handed_over = true;
    if (locked & STATE_CANCELLED) {
        task_unlock(task, locked);
        return BOBBIN_CANCELLED;
    }
    if (after_delay) {
        task->timers->delay = (struct timer){.fire = after_delay, .task = task};
        timers_start(&pool->timers, &task->timers->delay, task->timers->delay_seconds);
    } else {
        handed_over = blocking_submit(&pool->blocking, &task->job.intrusive_job) == 0;
    }
    task_unlock(task, locked);
    return handed_over ? BOBBIN_OK : BOBBIN_NO_MEMORY;
}

/* Nothing holds the task back any more. With a `status` other than success it ends instead. */
static void task_start(struct task *task, int status, struct completion_list *completions) {
    if (task->kind == KIND_COROUTINE) {
        long_waits_recheck(&pool_of(task)->scheduler.long_waits);
        task->coroutine.host->start(task, status, completions);
        return;
    }
    if (!status) {
        const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
        if (task->traits & TRAIT_BLOCKING)
            status = job_hand_over(task, NULL);
        else if (!job_enqueue(task))
            status = BOBBIN_CANCELLED;
        call_end(call);
    }
    if (status)
        completions_add(completions, task, bobbin_fail(status));
}

static void permit_task_ends(struct waiter *waiter, bobbin_result result,
                             struct completion_list *completions) {
    (void)result;
    struct task *next = permit_end(CONTAINER_OF(waiter, struct permit, waiter));
    if (next)
        task_start(next, BOBBIN_OK, completions);
}

/* Asks under the task's lock, so that a cancel either comes first or finds the permit queued. */
static OUT_OF_LINE void task_start_with_permit(struct task *task,
                                               struct completion_list *completions) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    const uint64_t locked = task_lock_pinned(task);
    const int status = locked & STATE_CANCELLED ? BOBBIN_CANCELLED : BOBBIN_OK;
    const bool is_queued = !status && !permit_ask(task_permit(task));
    task_unlock(task, locked);
    if (is_queued)
        long_waits_recheck(&call.scheduler->long_waits);
    call_end(call);
    if (!is_queued)
        task_start(task, status, completions);
}

static void task_start_within_limit(struct task *task, struct completion_list *completions) {
    if (UNLIKELY(task->traits & TRAIT_LIMITED))
        task_start_with_permit(task, completions);
    else
        task_start(task, BOBBIN_OK, completions);
}

static void delay_fires(bobbin_task handle) {
    struct completion_list completions = {NULL, NULL};
    task_start_within_limit(task_of(handle), &completions);
    completions_run(&completions);
}

static void job_start_delay(struct task *task, struct completion_list *completions) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    const int status = job_hand_over(task, delay_fires);
    call_end(call);
    if (status)
        task_start(task, status, completions);
}

/* The task's inputs have ended. */
static void task_ready(struct task *task, struct completion_list *completions) {
    /* A continuation runs whatever the status of `previous`, which is its first edge. */
    int input_status =
        edges_status(task->edges && (task->traits & TRAIT_THEN) ? task->edges->next : task->edges);
    /* A canceller visits a linked task, so that need not read its parent's contended line. */
    const uint64_t state = load_acquire(&task->state);
    const bool is_cancelled = (state & STATE_CANCELLED) ||
                              (!(state & STATE_LINKED) && task_has_cancel_flag(task_parent(task)));
    if (!input_status && is_cancelled && !(task->traits & TRAIT_UNSKIPPABLE))
        input_status = BOBBIN_CANCELLED;
    if (input_status)
        task_start(task, input_status, completions);
    else if (task->kind == KIND_JOB && task->timers && task->timers->delay_seconds > 0)
        job_start_delay(task, completions);
    else
        task_start_within_limit(task, completions);
}

static void input_ends(struct waiter *waiter, bobbin_result result,
                       struct completion_list *completions) {
    struct edge *edge = CONTAINER_OF(waiter, struct edge, waiter);
    struct task *task = edge->task;
    store_relaxed(&edge->status, (uint32_t)result.status);
    /* Starting the task will read these. The workload `wavefront` needs this. */
    prefetch_to_write(&task->waiters);
    prefetch_to_write((const char *)task + 2 * (size_t)CACHE_LINE);
    prefetch_to_write(edge->next);
    if (fetch_sub(&task->unmet, 1U) == 1)
        task_ready(task, completions);
}

/* Subscribes to the inputs. True if all of them have ended. */
static bool task_follow_inputs(struct task *task) {
    cycles_check_new_task(task);
    uint32_t met = 1;
    for (struct edge *edge = task->edges; edge; edge = edge->next) {
        const bool is_previous = edge == task->edges && (task->traits & TRAIT_THEN);
        /* Handing over a reference to a group closes the group, as an await does. */
        if (edge->owns_input && edge->input.record && task_of(edge->input)->kind == KIND_GROUP)
            group_close(edge->input);
        edge->waiter.wake = input_ends;
        met += !edge_subscribe(edge, is_previous ? 0 : STATE_FAILURE_SEEN);
    }
    return fetch_sub(&task->unmet, met) == met;
}

void task_skip_despite_input(bobbin_task handle, const void *input) {
    task_cancel(handle, 0);
    struct task *task = task_of(handle);
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return;
    const bool is_pinned =
        state_phase(locked) == PHASE_WAITING && task->edges && task_pin_edges(task);
    task_unlock(task, locked);
    if (!is_pinned)
        return;
    uint32_t met = 1;
    for (struct edge *edge = task->edges; edge; edge = edge->next) {
        if (edge->input.record == input && edge_status(edge) == BOBBIN_PENDING &&
            task_unsubscribe(edge->input, &edge->waiter)) {
            store_relaxed(&edge->status, (uint32_t)BOBBIN_CANCELLED);
            met++;
        }
    }
    struct completion_list completions = {NULL, NULL};
    if (fetch_sub(&task->unmet, met) == met)
        task_ready(task, &completions);
    completions_run(&completions);
}

static bool task_needs_link(const struct task *task) {
    return task_parent(task) &&
           (task->kind != KIND_JOB || task->timers ||
            (task->traits & (TRAIT_BLOCKING | TRAIT_LIMITED | TRAIT_CANCEL_PREVIOUS)));
}

/* Publishes the task, links it into its parent and starts its timeout. It is published locked, so
 * that neither a cancel nor the timeout can end it before both are in place. */
static bobbin_task task_publish_linked(struct task *task, bool links, double timeout,
                                       bool cancelled) {
    const uint64_t state = PHASE_WAITING | STATE_REFERENCE | STATE_WAS_LOCKED | STATE_LOCKED |
                           (links ? STATE_LINKED : 0);
    const bobbin_task handle = record_publish(task, state);
    if (links && !group_link(task))
        cancelled = true;
    if (timeout > 0) {
        task->timers->timeout = (struct timer){.fire = timeout_fires, .task = task};
        timers_start(&pool_of(task)->timers, &task->timers->timeout, timeout);
    }
    task_unlock(task, handle.generation * STATE_GENERATION | state);
    if (cancelled || timeout < 0)
        task_cancel(handle, cancelled ? 0 : STATE_TIMED_OUT);
    return handle;
}

bobbin_task task_launch(struct task *task, const bobbin_options *options) {
    const bool cancelled = task_result(task).status == BOBBIN_CANCELLED;
    const bool links = task_needs_link(task);
    const double timeout = options ? options->timeout : 0;
    const bool has_body = task->kind == KIND_JOB || task->kind == KIND_COROUTINE;
    if (task->kind == KIND_GROUP)
        group_init(task);
    cycles_note_inputs(task);
    struct permit *permit = task_permit(task);
    if (permit) {
        permit->waiter.wake = permit_task_ends;
        permit_register(permit, task);
    }
    const bobbin_task handle =
        links || cancelled || timeout != 0
            ? task_publish_linked(task, links, timeout, cancelled)
            : record_publish(task, PHASE_WAITING | STATE_REFERENCE |
                                       (task->edges || permit || !has_body ? STATE_WAS_LOCKED : 0));
    if (has_body && (!task->edges || task_follow_inputs(task))) {
        struct completion_list completions = {NULL, NULL};
        task_ready(task, &completions);
        completions_run(&completions);
    }
    return handle;
}

bobbin_task task_make(const struct task_request *request) {
    bobbin_task failure;
    struct task *task = task_create(request, &failure);
    return task ? task_launch(task, request->options) : failure;
}
