#include "job/launch.h"

#include "depend/edges.h"
#include "group/cancel.h"
#include "group/group.h"
#include "job/enqueue.h"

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

static int job_make_runnable(struct task *task) {
    if (task->traits & TRAIT_BLOCKING)
        return job_hand_over(task, NULL);
    return job_enqueue(task) ? BOBBIN_OK : BOBBIN_CANCELLED;
}

static void delay_fires(bobbin_task handle) {
    const int status = job_make_runnable(task_of(handle));
    if (status)
        task_end(task_of(handle), bobbin_fail(status));
}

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
    if (task->kind == KIND_COROUTINE) {
        task->coroutine.host->start(task, input_status, completions);
        return;
    }
    if (!input_status) {
        const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
        input_status = task->timers && task->timers->delay_seconds > 0
                           ? job_hand_over(task, delay_fires)
                           : job_make_runnable(task);
        call_end(call);
    }
    if (input_status)
        completions_add(completions, task, bobbin_fail(input_status));
}

static void input_ends(struct waiter *waiter, bobbin_result result,
                       struct completion_list *completions) {
    struct edge *edge = CONTAINER_OF(waiter, struct edge, waiter);
    struct task *task = edge->task;
    store_relaxed(&edge->status, (uint32_t)result.status);
    prefetch_to_write(&task->waiters);
    prefetch_to_write((const char *)task + 2 * (size_t)CACHE_LINE);
    prefetch_to_write(edge->next);
    if (fetch_sub(&task->unmet, 1U) == 1)
        task_ready(task, completions);
}

/* Subscribes to the inputs. True if all of them have ended. */
static bool task_follow_inputs(struct task *task) {
    uint32_t met = 1;
    for (struct edge *edge = task->edges; edge; edge = edge->next) {
        const bool is_previous = edge == task->edges && (task->traits & TRAIT_THEN);
        /* Handing over a reference to a group closes the group, as an await does. */
        if (edge->owns_input && edge->input.record && task_of(edge->input)->kind == KIND_GROUP)
            group_close(edge->input);
        edge->waiter.wake = input_ends;
        met += !edge_subscribe(edge, is_previous ? 0 : STATE_FAILURE_SEEN);
    }
    return load_acquire(&task->unmet) == met || fetch_sub(&task->unmet, met) == met;
}

static bool task_needs_link(const struct task *task) {
    return task_parent(task) &&
           (task->kind != KIND_JOB || task->timers || (task->traits & TRAIT_BLOCKING));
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
    const bobbin_task handle =
        links || cancelled || timeout != 0
            ? task_publish_linked(task, links, timeout, cancelled)
            : record_publish(task, PHASE_WAITING | STATE_REFERENCE |
                                       (task->edges || !has_body ? STATE_WAS_LOCKED : 0));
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
