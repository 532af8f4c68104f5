#include "loop/waits.h"

#include "loop/coroutine.h"
#include "loop/stopping.h"
#include "loop/time.h"

/* NULL, after a report, unless the caller is a coroutine that may wait. */
static struct coroutine *coroutine_that_waits(const char *caller) {
    if (wait_check_allowed(NULL, caller))
        return NULL;
    if (current_context->kind == CONTEXT_COROUTINE)
        return coroutine_of(current_context);
    fail_call(NULL, BOBBIN_WRONG_THREAD, caller, "called outside a coroutine");
    return NULL;
}

HOT_INLINE void coroutine_queue(struct coroutine *coroutine, struct list *list) {
    coroutine->order = ++coroutine->loop->waits_begun;
    list_append(list, &coroutine->turn);
}

HOT_INLINE void coroutine_queue_for_next_frame(struct coroutine *coroutine) {
    bobbin_loop *loop = coroutine->loop;
    coroutine_queue(coroutine, &loop->next_frame);
    loop->prefetch_hints[loop->prefetch_hints_written++ & loop->prefetch_hint_mask] =
        (struct prefetch_hint){(const char *)coroutine, __builtin_dwarf_cfa()};
}

static int coroutine_yield(struct coroutine *coroutine) {
    coroutine_queue_for_next_frame(coroutine);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

static OUT_OF_LINE int yield_in_full(void) {
    struct coroutine *coroutine = coroutine_that_waits("bobbin_yield");
    return coroutine ? coroutine_yield(coroutine) : BOBBIN_WRONG_THREAD;
}

int bobbin_yield(void) {
    struct exec_context *context = current_context;
    if (UNLIKELY(context->kind != CONTEXT_COROUTINE || running_generator))
        return yield_in_full();
    struct coroutine *coroutine = coroutine_of(context);
    bobbin_loop *loop = coroutine->loop;
    coroutine_queue_for_next_frame(coroutine);
    /* Whoever resumes a coroutine answers false, which is BOBBIN_OK. */
    return fiber_hand_over_int(&coroutine->fiber, coroutine_successor(loop), loop->errno_location,
                               false);
}

/* Does not return if the coroutine is to stop. Its mail may still be on its way. */
static void coroutine_check_stop(struct coroutine *coroutine) {
    if (LIKELY(!task_is_cancelled(coroutine_task(coroutine))) ||
        (coroutine->shielded && !coroutine->loop->closing))
        return;
    stopping_request(coroutine);
    coroutine_suspend(coroutine);
}

void waits_checkpoint(struct wait *wait) {
    struct coroutine *coroutine = coroutine_of(current_context);
    if (UNLIKELY(running_generator) && generator_is_ending(running_generator))
        return;
    coroutine->wait = wait;
    coroutine->wait_is_queued = false;
    coroutine_check_stop(coroutine);
    if (budget_is_spent(coroutine->loop))
        coroutine_yield(coroutine);
    coroutine->wait = NULL;
}

static bool coroutine_set_alarm(struct coroutine *coroutine, size_t clock, double deadline) {
    coroutine->alarm_heap = &coroutine->loop->alarms[clock];
    coroutine->order = ++coroutine->loop->waits_begun;
    return heap_add(coroutine->alarm_heap, &coroutine->alarm, deadline);
}

int waits_suspend(struct wait *wait, double seconds) {
    struct coroutine *coroutine = coroutine_of(current_context);
    bobbin_loop *loop = coroutine->loop;
    coroutine->wait = wait;
    coroutine->wait_is_queued = true;
    coroutine->order = ++loop->waits_begun;
    int status = BOBBIN_TIMED_OUT;
    /* It is woken already if its task ended as it subscribed: the unlock then did the waking. */
    if (coroutine->woken || seconds == NEVER ||
        coroutine_set_alarm(coroutine, CLOCK_REAL, time_deadline(loop, CLOCK_REAL, seconds)))
        coroutine_suspend(coroutine);
    else
        status = BOBBIN_NO_MEMORY;
    if (!coroutine->woken && wait->withdraw(wait))
        coroutine->wait_is_queued = false;
    else if (!coroutine->woken)
        coroutine_suspend(coroutine);
    /* A cancel that goes down a group can end a child, and so wake us, before it gets to us. */
    coroutine_check_stop(coroutine);
    coroutine->wait = NULL;
    if (coroutine->woken)
        status = BOBBIN_OK;
    coroutine->woken = false;
    return status;
}

static int coroutine_sleep(struct coroutine *coroutine, size_t clock, double deadline,
                           const char *caller) {
    if (!coroutine_set_alarm(coroutine, clock, deadline))
        return fail_no_memory(coroutine->loop->pool, caller);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

int wait_until_begin(struct coroutine *coroutine) {
    const bobbin_loop *loop = coroutine->loop;
    if (loop->in_frame && coroutine->begins_at <= loop->now.time + loop->slack)
        return BOBBIN_OK;
    return coroutine_sleep(coroutine, CLOCK_GAME, coroutine->begins_at, "a coroutine's delay");
}

static int wait_on_clock(size_t clock, double span, const char *caller) {
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    if (isnan(span))
        return fail_call(coroutine->loop->pool, BOBBIN_INVALID, caller, "the time is not a number");
    if (span <= (clock == CLOCK_FRAMES ? 1 : 0))
        return coroutine_yield(coroutine);
    return coroutine_sleep(coroutine, clock, time_deadline(coroutine->loop, clock, span), caller);
}

int bobbin_wait_frames(uint64_t frames) {
    return wait_on_clock(CLOCK_FRAMES, (double)frames, "bobbin_wait_frames");
}

int bobbin_wait_seconds(double seconds) {
    return wait_on_clock(CLOCK_GAME, seconds, "bobbin_wait_seconds");
}

int bobbin_wait_real_seconds(double seconds) {
    return wait_on_clock(CLOCK_REAL, seconds, "bobbin_wait_real_seconds");
}

int bobbin_yield_if_over_budget(void) {
    if (!coroutine_that_waits("bobbin_yield_if_over_budget"))
        return BOBBIN_WRONG_THREAD;
    waits_checkpoint(NULL);
    return BOBBIN_OK;
}

static int wait_for_phase(bool is_fixed, const char *caller) {
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    coroutine_queue(coroutine,
                    is_fixed ? &coroutine->loop->fixed_waits : &coroutine->loop->end_waits);
    coroutine_suspend(coroutine);
    return BOBBIN_OK;
}

int bobbin_wait_fixed_update(void) {
    return wait_for_phase(true, "bobbin_wait_fixed_update");
}

int bobbin_wait_end_of_frame(void) {
    return wait_for_phase(false, "bobbin_wait_end_of_frame");
}

bool coroutine_poll_predicate(struct coroutine *coroutine) {
    struct exec_context *outer = current_context;
    coroutine->context.kind = CONTEXT_CLEANUP;
    current_context = &coroutine->context;
    const bool is_over = coroutine->until(coroutine->until_arg) == coroutine->until_value;
    current_context = outer;
    coroutine->context.kind = CONTEXT_COROUTINE;
    if (is_over)
        coroutine->until = NULL;
    return is_over;
}

static int wait_for_predicate(bool (*predicate)(void *arg), void *arg, bool value,
                              const char *caller) {
    struct coroutine *coroutine = coroutine_that_waits(caller);
    if (!coroutine)
        return BOBBIN_WRONG_THREAD;
    if (!predicate)
        return fail_call(coroutine->loop->pool, BOBBIN_INVALID, caller, "the predicate is NULL");
    coroutine_check_stop(coroutine);
    coroutine->until = predicate;
    coroutine->until_arg = arg;
    coroutine->until_value = value;
    if (coroutine_poll_predicate(coroutine)) {
        waits_checkpoint(NULL);
    } else {
        coroutine_queue(coroutine, &coroutine->loop->polled);
        coroutine_suspend(coroutine);
    }
    return BOBBIN_OK;
}

int bobbin_wait_until(bool (*ready)(void *arg), void *arg) {
    return wait_for_predicate(ready, arg, true, "bobbin_wait_until");
}

int bobbin_wait_while(bool (*busy)(void *arg), void *arg) {
    return wait_for_predicate(busy, arg, false, "bobbin_wait_while");
}
