#include "coroutine/suspend.h"

#include "coroutine/delivery.h"

/* The coroutine must be queued already for whatever will resume it. */
static int coroutine_suspend(struct coroutine *coroutine) {
    ASSERT(current_context == &coroutine->context.exec);
    ASSERT(current_context->kind == CONTEXT_COROUTINE && loop_is_mine(coroutine->loop));
    /* After a stop has returned, each later wait is stopped too. */
    if (UNLIKELY(coroutine->stops_returned) && !coroutine_is_shielded(coroutine))
        delivery_request_stop(coroutine);
    coroutine->generator = running_generator;
    running_generator = NULL;
    fiber_switch(&coroutine->fiber, coroutine_successor(coroutine->loop));
    running_generator = coroutine->generator;
    coroutine->generator = NULL;
    if (LIKELY(!coroutine->stop_is_returning))
        return BOBBIN_OK;
    coroutine->stop_is_returning = false;
    return BOBBIN_CANCELLED;
}

int suspend_in_list(struct coroutine *coroutine, struct list *list) {
    coroutine_queue(coroutine, list);
    return coroutine_suspend(coroutine);
}

int suspend_until_next_frame(struct coroutine *coroutine) {
    coroutine_queue_for_next_frame(coroutine, coroutine->queue);
    return coroutine_suspend(coroutine);
}

int suspend_if_cancelled(struct coroutine *coroutine) {
    if (LIKELY(!task_is_cancelled(coroutine_task(coroutine))) || coroutine_is_shielded(coroutine))
        return BOBBIN_OK;
    /* The loop's destroy ignores shields. But a body that is returning from its stop may still use
     * one for a wait that can complete at once, such as a lock of a free guard. */
    if (coroutine->context.exec.shielded && coroutine->stops_returned &&
        coroutine_admit_wait_after_stop(coroutine))
        return BOBBIN_OK;
    delivery_request_stop(coroutine);
    return coroutine_suspend(coroutine);
}

int suspend_checkpoint(struct wait_state *wait) {
    struct coroutine *coroutine = coroutine_of(current_context);
    if (UNLIKELY(!coroutine_may_suspend()))
        return BOBBIN_OK;
    coroutine->wait = wait;
    coroutine->wait_is_queued = false;
    int status = suspend_if_cancelled(coroutine);
    if (!status && budget_is_spent(&coroutine->loop->budget) && !coroutine->stops_returned)
        status = suspend_until_next_frame(coroutine);
    coroutine->wait = NULL;
    return status;
}

bool suspension_needs_checker(const bobbin_loop *loop, const void *target) {
    const struct task *task = (uintptr_t)target & WAIT_KIND_MASK ? NULL : target;
    if (task && task->kind == KIND_JOB && task_phase(task) != PHASE_WAITING)
        return load_relaxed(&loop->pool->scheduler.long_waits.have_any);
    return true;
}

void suspend_uninterruptibly(struct coroutine *coroutine) {
    coroutine->order = ++coroutine->loop->switcher.waits_begun;
    coroutine->wait_is_uninterruptible = true;
    coroutine_begin_endless_wait(coroutine, load_relaxed(&coroutine_task(coroutine)->waits_for));
    coroutine_suspend(coroutine);
    coroutine_end_endless_wait(coroutine);
    coroutine->wait_is_uninterruptible = coroutine->woken = false;
    if (coroutine->stop_wanted)
        delivery_request_stop(coroutine);
}

static bool coroutine_set_alarm(struct coroutine *coroutine, enum loop_clock clock,
                                double deadline) {
    coroutine->alarm_clock = clock;
    coroutine->alarm_heap = &coroutine->queue->alarms[clock];
    coroutine->order = ++coroutine->loop->switcher.waits_begun;
    return heap_add(coroutine->alarm_heap, &coroutine->alarm, deadline);
}

int suspend_until_deadline(struct coroutine *coroutine, enum loop_clock clock, double deadline,
                           const char *caller) {
    if (!coroutine_set_alarm(coroutine, clock, deadline))
        return fail_no_memory(coroutine->loop->pool, caller);
    return coroutine_suspend(coroutine);
}

/* For a wait whose time is up. If its wake is on the way instead, that still needs `wait`. */
static OUT_OF_LINE int suspend_until_withdrawn(struct coroutine *coroutine,
                                               struct wait_state *wait) {
    int status = BOBBIN_OK;
    while (!status && !coroutine->woken) {
        const enum subscription outcome = wait->withdraw(wait);
        if (outcome == SUBSCRIPTION_CHANGED) {
            coroutine->wait_is_queued = false;
            break;
        }
        if (outcome == SUBSCRIPTION_BUSY && !coroutine->woken) {
            coroutine_queue(coroutine, &coroutine->queue->ready.unsorted);
            delivery_signal_if_work(coroutine->loop);
        }
        status = coroutine_suspend(coroutine);
    }
    return status;
}

int suspend_until_woken(struct wait_state *wait, double seconds) {
    struct coroutine *coroutine = coroutine_of(current_context);
    bobbin_loop *loop = coroutine->loop;
    coroutine->wait = wait;
    coroutine->wait_is_queued = true;
    coroutine->order = ++loop->switcher.waits_begun;
    /* `woken` is set already if the awaited task ended while this thread held its lock. */
    const bool may_suspend =
        coroutine->woken || seconds == NEVER ||
        coroutine_set_alarm(coroutine, LOOP_CLOCK_REAL,
                            clocks_deadline(&loop->clocks, LOOP_CLOCK_REAL, seconds));
    int status = may_suspend ? coroutine_suspend(coroutine) : BOBBIN_OK;
    if (!status && !coroutine->woken)
        status = suspend_until_withdrawn(coroutine, wait);
    /* A group's cancel can end the awaited child before it reaches this coroutine. */
    if (!status)
        status = suspend_if_cancelled(coroutine);
    if (!status && !coroutine->woken)
        status = may_suspend ? BOBBIN_TIMED_OUT : BOBBIN_NO_MEMORY;
    coroutine->wait = NULL;
    coroutine->woken = false;
    return status;
}
