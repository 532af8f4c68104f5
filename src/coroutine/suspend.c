#include "coroutine/suspend.h"

#include "coroutine/delivery.h"

/* The coroutine must be queued already for whatever will resume it. */
static void coroutine_suspend(struct coroutine *coroutine) {
    ASSERT(current_context == &coroutine->context.exec);
    ASSERT(current_context->kind == CONTEXT_COROUTINE && loop_is_mine(coroutine->loop));
    coroutine->generator = running_generator;
    running_generator = NULL;
    fiber_switch(&coroutine->fiber, coroutine_successor(coroutine->loop));
    running_generator = coroutine->generator;
    coroutine->generator = NULL;
}

int suspend_in_list(struct coroutine *coroutine, struct list *list) {
    coroutine_queue(coroutine, list);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

int suspend_until_next_frame(struct coroutine *coroutine) {
    coroutine_queue_for_next_frame(coroutine);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

void suspend_if_cancelled(struct coroutine *coroutine) {
    if (LIKELY(!task_is_cancelled(coroutine_task(coroutine))) || coroutine_is_shielded(coroutine))
        return;
    delivery_request_stop(coroutine);
    coroutine_suspend(coroutine);
}

void suspend_checkpoint(struct wait_state *wait) {
    struct coroutine *coroutine = coroutine_of(current_context);
    if (UNLIKELY(running_generator) && generator_is_ending(running_generator))
        return;
    coroutine->wait = wait;
    coroutine->wait_is_queued = false;
    suspend_if_cancelled(coroutine);
    if (budget_is_spent(&coroutine->loop->budget))
        suspend_until_next_frame(coroutine);
    coroutine->wait = NULL;
}

static bool coroutine_set_alarm(struct coroutine *coroutine, enum loop_clock clock,
                                double deadline) {
    coroutine->alarm_heap = &coroutine->loop->queue.alarms[clock];
    coroutine->order = ++coroutine->loop->switcher.waits_begun;
    return heap_add(coroutine->alarm_heap, &coroutine->alarm, deadline);
}

int suspend_until_deadline(struct coroutine *coroutine, enum loop_clock clock, double deadline,
                           const char *caller) {
    if (!coroutine_set_alarm(coroutine, clock, deadline))
        return fail_no_memory(coroutine->loop->pool, caller);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

int suspend_until_woken(struct wait_state *wait, double seconds) {
    struct coroutine *coroutine = coroutine_of(current_context);
    bobbin_loop *loop = coroutine->loop;
    coroutine->wait = wait;
    coroutine->wait_is_queued = true;
    coroutine->order = ++loop->switcher.waits_begun;
    int status = BOBBIN_TIMED_OUT;
    /* `woken` is set already if the awaited task ended while this thread held its lock. */
    if (coroutine->woken || seconds == NEVER ||
        coroutine_set_alarm(coroutine, LOOP_CLOCK_REAL,
                            clocks_deadline(&loop->clocks, LOOP_CLOCK_REAL, seconds)))
        coroutine_suspend(coroutine);
    else
        status = BOBBIN_NO_MEMORY;
    /* If the waiter cannot be withdrawn, its wake is on the way, and still needs `wait`. */
    if (!coroutine->woken && wait->withdraw(wait))
        coroutine->wait_is_queued = false;
    else if (!coroutine->woken)
        coroutine_suspend(coroutine);
    /* A group's cancel can end the awaited child before it reaches this coroutine. */
    suspend_if_cancelled(coroutine);
    coroutine->wait = NULL;
    if (coroutine->woken)
        status = BOBBIN_OK;
    coroutine->woken = false;
    return status;
}
