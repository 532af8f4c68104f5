/* A coroutine's waits for frames, times, phases and predicates. */
#include "loop/predicate.h"
#include "wait/wait.h"

/* Returns the running coroutine. If there is none, or it may not wait, reports and returns NULL. */
static struct coroutine *coroutine_that_waits(const char *caller) {
    if (wait_check_allowed(NULL, caller))
        return NULL;
    if (current_context->kind == CONTEXT_COROUTINE)
        return coroutine_of(current_context);
    fail_call(NULL, BOBBIN_WRONG_THREAD, caller, "called outside a coroutine");
    return NULL;
}

static OUT_OF_LINE int yield_in_full(void) {
    struct coroutine *coroutine = coroutine_that_waits("bobbin_yield");
    return coroutine ? suspend_until_next_frame(coroutine) : BOBBIN_WRONG_THREAD;
}

int bobbin_yield(void) {
    struct exec_context *context = current_context;
    if (UNLIKELY(context->kind != CONTEXT_COROUTINE || running_generator ||
                 !coroutine_of(context)->yields_inline))
        return yield_in_full();
    struct coroutine *coroutine = coroutine_of(context);
    bobbin_loop *loop = coroutine->loop;
    coroutine_queue_for_next_frame(coroutine, &loop->queues[PRIORITY_NORMAL]);
    /* Every switch into a coroutine passes false, which this returns as BOBBIN_OK. */
    return fiber_hand_over_int(&coroutine->fiber, coroutine_successor(loop),
                               loop->switcher.errno_location, false);
}

static int wait_on_clock(enum loop_clock clock, double span, const char *caller) {
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    if (isnan(span))
        return fail_call(coroutine->loop->pool, BOBBIN_INVALID, caller, "the time is not a number");
    if (span <= (clock == LOOP_CLOCK_FRAMES ? 1 : 0))
        return suspend_until_next_frame(coroutine);
    const double deadline = clocks_deadline(&coroutine->loop->clocks, clock, span);
    return suspend_until_deadline(coroutine, clock, deadline, caller);
}

int bobbin_wait_frames(uint64_t frames) {
    return wait_on_clock(LOOP_CLOCK_FRAMES, (double)frames, "bobbin_wait_frames");
}

int bobbin_wait_seconds(double seconds) {
    return wait_on_clock(LOOP_CLOCK_GAME, seconds, "bobbin_wait_seconds");
}

int bobbin_wait_real_seconds(double seconds) {
    return wait_on_clock(LOOP_CLOCK_REAL, seconds, "bobbin_wait_real_seconds");
}

int bobbin_wait_until_time(double time) {
    static const char caller[] = "bobbin_wait_until_time";
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    if (isnan(time))
        return fail_call(coroutine->loop->pool, BOBBIN_INVALID, caller, "the time is not a number");
    return clocks_game_time_has_reached(&coroutine->loop->clocks, time)
               ? suspend_checkpoint(NULL)
               : suspend_until_deadline(coroutine, LOOP_CLOCK_GAME, time, caller);
}

int bobbin_yield_if_over_budget(void) {
    if (!coroutine_that_waits("bobbin_yield_if_over_budget"))
        return BOBBIN_WRONG_THREAD;
    return suspend_checkpoint(NULL);
}

static int wait_for_phase(struct coroutine *coroutine, struct list *waits) {
    coroutine->waits_for_phase = true;
    const int status = suspend_in_list(coroutine, waits);
    coroutine->waits_for_phase = false;
    return status;
}

int bobbin_wait_fixed_update(void) {
    struct coroutine *coroutine = coroutine_that_waits("bobbin_wait_fixed_update");
    return coroutine ? wait_for_phase(coroutine, &coroutine->loop->phase_waits.fixed_update)
                     : BOBBIN_WRONG_THREAD;
}

int bobbin_wait_end_of_frame(void) {
    struct coroutine *coroutine = coroutine_that_waits("bobbin_wait_end_of_frame");
    return coroutine ? wait_for_phase(coroutine, &coroutine->loop->phase_waits.end_of_frame)
                     : BOBBIN_WRONG_THREAD;
}

static int wait_for_predicate(bool (*predicate)(void *arg), void *arg, bool value,
                              const char *caller) {
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    if (!predicate)
        return fail_call(coroutine->loop->pool, BOBBIN_INVALID, caller, "the predicate is NULL");
    if (suspend_if_cancelled(coroutine))
        return BOBBIN_CANCELLED;
    coroutine->until = predicate;
    coroutine->until_arg = arg;
    coroutine->until_value = value;
    if (!predicate_poll(coroutine))
        return suspend_in_list(coroutine, &coroutine->queue->polled);
    return suspend_checkpoint(NULL);
}

int bobbin_wait_until(bool (*ready)(void *arg), void *arg) {
    return wait_for_predicate(ready, arg, true, "bobbin_wait_until");
}

int bobbin_wait_while(bool (*busy)(void *arg), void *arg) {
    return wait_for_predicate(busy, arg, false, "bobbin_wait_while");
}

bool bobbin_stopping(void) {
    if (running_generator && generator_is_stopping(running_generator))
        return true;
    return wait_stop_has_returned() && !coroutine_is_shielded(coroutine_of(current_context));
}
