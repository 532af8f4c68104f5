#include "job/launch.h"

#include "depend/cycles.h"
#include "depend/edges.h"
#include "group/cancel.h"
#include "group/group.h"
#include "job/enqueue.h"
#include "task/permit.h"
#include "task/step.h"
#include "task/timers.h"

static void timeout_fires(bobbin_task handle) {
    task_cancel(handle, STATE_TIMED_OUT);
}

/* Moves on a task that cannot end meanwhile. */
struct start_step {
    struct step step;
    struct task *task;
};

/* Once the task has been passed on, it may end, and its pool be destroyed. `handed_over` is as for
 * step_run_in_order, or NULL if the order does not matter. */
static OUT_OF_LINE void start_step_run(struct task *task, step_function *advance,
                                       atomic_u32 *handed_over,
                                       struct completion_list *completions) {
    const struct call_in_flight call = call_begin(&pool_of(task)->scheduler);
    struct start_step start = {STEP(advance, start, pool_of(task)), task};
    if (handed_over)
        step_run_in_order(&start.step, handed_over, completions);
    else
        step_run(&start.step, completions);
    call_end(call);
}

/* False if it gave up on the job's lock. */
HOT_INLINE bool job_enqueue_or_skip(struct task *job, enum lock_patience patience,
                                    struct completion_list *completions) {
    const enum enqueue_outcome outcome = job_enqueue(job, patience);
    if (UNLIKELY(outcome == JOB_IS_SKIPPED))
        completions_add(completions, job, bobbin_fail(BOBBIN_CANCELLED));
    return outcome != JOB_IS_LOCKED;
}

static bool job_enqueue_step(struct step *step, enum lock_patience patience,
                             struct completion_list *completions) {
    return job_enqueue_or_skip(((struct start_step *)step)->task, patience, completions);
}

/* Every job with an input comes this way, so it builds a step only if it has one to hand over. */
static void job_start_on_worker(struct task *job, struct completion_list *completions) {
    const struct call_in_flight call = call_begin(&pool_of(job)->scheduler);
    if (UNLIKELY(!job_enqueue_or_skip(job, tick_patience(), completions))) {
        struct start_step start = {STEP(job_enqueue_step, start, pool_of(job)), job};
        step_hand_over(&start.step, completions);
    }
    call_end(call);
}

/* This and the two steps below pass the task on under its lock, so that a cancel either comes first
 * or finds it in its new place. */
static bool job_start_blocking(struct step *step, enum lock_patience patience,
                               struct completion_list *completions) {
    struct task *job = ((struct start_step *)step)->task;
    const uint64_t locked = task_lock_live(handle_of(job), 0, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    const bool is_cancelled = locked & STATE_CANCELLED;
    const enum blocking_outcome outcome =
        is_cancelled ? BLOCKING_FAILED
                     : blocking_submit(&step->pool->blocking, &job->job.intrusive_job, patience);
    task_unlock(job, locked);
    if (outcome == BLOCKING_FAILED)
        completions_add(completions, job,
                        bobbin_fail(is_cancelled ? BOBBIN_CANCELLED : BOBBIN_NO_MEMORY));
    return outcome != BLOCKING_GAVE_UP;
}

/* Nothing holds the task back any more. With a `status` other than success it ends instead. */
static void task_start(struct task *task, int status, struct completion_list *completions) {
    bobbin_pool *pool = pool_of(task);
    if (task->kind == KIND_COROUTINE) {
        long_waits_recheck(&pool->scheduler.long_waits);
        task->coroutine.host->start(task, status, completions);
    } else if (status) {
        completions_add(completions, task, bobbin_fail(status));
    } else if (task->traits & TRAIT_BLOCKING) {
        start_step_run(task, job_start_blocking, &pool->blocking_steps, completions);
    } else {
        job_start_on_worker(task, completions);
    }
}

struct permit_step {
    struct step step;
    struct permit *permit;
};

static bool permit_step_advance(struct step *step, enum lock_patience patience,
                                struct completion_list *completions) {
    struct task *next;
    if (!permit_end(((struct permit_step *)step)->permit, patience, &next))
        return false;
    if (next)
        task_start(next, BOBBIN_OK, completions);
    return true;
}

static void permit_task_ends(struct waiter *waiter, bobbin_result result,
                             struct completion_list *completions) {
    (void)result;
    struct permit *permit = CONTAINER_OF(waiter, struct permit, waiter);
    struct permit_step end = {STEP(permit_step_advance, end, pool_of(permit)), permit};
    step_run(&end.step, completions);
}

static bool task_ask_for_permit(struct step *step, enum lock_patience patience,
                                struct completion_list *completions) {
    struct task *task = ((struct start_step *)step)->task;
    const uint64_t locked = task_lock_live(handle_of(task), 0, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    const int status = locked & STATE_CANCELLED ? BOBBIN_CANCELLED : BOBBIN_OK;
    const enum permit_answer answer = status ? PERMIT_YES : permit_ask(task_permit(task), patience);
    if (answer != PERMIT_GAVE_UP)
        step_leave_order(step); /* the task keeps the limit until it is unlocked */
    task_unlock(task, locked);
    if (answer == PERMIT_YES)
        task_start(task, status, completions);
    else if (answer == PERMIT_NO)
        long_waits_recheck(&step->pool->scheduler.long_waits);
    return answer != PERMIT_GAVE_UP;
}

static void task_start_within_limit(struct task *task, struct completion_list *completions) {
    if (UNLIKELY(task->traits & TRAIT_LIMITED))
        start_step_run(task, task_ask_for_permit, &task_permit(task)->limit->asking_steps,
                       completions);
    else
        task_start(task, BOBBIN_OK, completions);
}

static void delay_fires(bobbin_task handle) {
    struct completion_list completions = {0};
    task_start_within_limit(task_of(handle), &completions);
    completions_run(&completions);
}

static bool job_start_delay(struct step *step, enum lock_patience patience,
                            struct completion_list *completions) {
    struct task *job = ((struct start_step *)step)->task;
    const uint64_t locked = task_lock_live(handle_of(job), 0, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    if (locked & STATE_CANCELLED)
        completions_add(completions, job, bobbin_fail(BOBBIN_CANCELLED));
    else
        timer_start(task_delay(job), delay_fires);
    task_unlock(job, locked);
    return true;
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
    else if (task->traits & TRAIT_DELAYED)
        start_step_run(task, job_start_delay, NULL, completions);
    else
        task_start_within_limit(task, completions);
}

static void task_count_down(struct task *task, struct completion_list *completions) {
    if (fetch_sub(&task->unmet, 1U) == 1)
        task_ready(task, completions);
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
    task_count_down(task, completions);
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
        met += !edge_subscribe(edge, is_previous ? 0 : STATE_FAILURE_SEEN, task_count_down);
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
            task_remove_waiter(edge->input, &edge->waiter, LOCK_OR_WAIT) == SUBSCRIPTION_CHANGED) {
            store_relaxed(&edge->status, (uint32_t)BOBBIN_CANCELLED);
            met++;
        }
    }
    struct completion_list completions = {0};
    if (fetch_sub(&task->unmet, met) == met)
        task_ready(task, &completions);
    completions_run(&completions);
}

static bool task_needs_link(const struct task *task) {
    return task_parent(task) && (task->kind != KIND_JOB || task->timeout ||
                                 (task->traits & (TRAIT_DELAYED | TRAIT_BLOCKING | TRAIT_LIMITED |
                                                  TRAIT_CANCEL_PREVIOUS)));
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
    if (task->timeout)
        timer_start(task->timeout, timeout_fires);
    const uint64_t locked = handle.generation * STATE_GENERATION | state;
    if (cancelled || timeout < 0)
        task_cancel_and_unlock(handle, locked, cancelled ? 0 : STATE_TIMED_OUT);
    else
        task_unlock(task, locked);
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
            : record_publish(
                  task,
                  PHASE_WAITING | STATE_REFERENCE |
                      (task->edges || task->waiters || permit || !has_body ? STATE_WAS_LOCKED : 0));
    if (has_body && (!task->edges || task_follow_inputs(task))) {
        struct completion_list completions = {0};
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
