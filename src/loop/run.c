/* Drives a loop for a program with no frames of its own, or lets another event loop do it. */
#include "group/group.h"
#include "loop/frame.h"
#include "loop/loop.h"
#include "task/subscribe.h"
#include "wait/wait.h"

#include <string.h>

/* A tick must come before max_delta has passed, or game time would lose the excess. */
#define SAFE_SHARE_OF_MAX_DELTA 0.9

static bool loop_wants_every_frame(const bobbin_loop *loop) {
    const bobbin_loop_options *options = &loop->options;
    for (size_t index = 0; index < loop->queue_count; index++)
        if (run_queue_needs_frame(&loop->queues[index]))
            return true;
    return options->on_update || options->on_late_update || options->on_fixed_update ||
           !list_is_empty(&loop->phase_waits.fixed_update) ||
           !list_is_empty(&loop->phase_waits.end_of_frame) || loop->status.left_work;
}

/* Returns the time on that clock until its next alarm, or NEVER. */
static double loop_next_alarm(const bobbin_loop *loop, enum loop_clock clock) {
    double soonest = clock == LOOP_CLOCK_GAME ? heap_soonest(&loop->game_timeouts) : NEVER;
    for (size_t index = 0; index < loop->queue_count; index++)
        soonest = lesser_of(soonest, heap_soonest(&loop->queues[index].alarms[clock]));
    return soonest - clocks_value(&loop->clocks, clock);
}

/* Returns when the next tick is due, on clock_now(), or NEVER. */
static double loop_next_tick(const bobbin_loop *loop) {
    const struct loop_clocks *clocks = &loop->clocks;
    const double next_frame = clocks->paced_at + clocks->frame_period;
    if (loop_wants_every_frame(loop))
        return next_frame;
    double span = loop_next_alarm(loop, LOOP_CLOCK_REAL);
    const double game_span = loop_next_alarm(loop, LOOP_CLOCK_GAME);
    const double scale = clocks_scale(clocks);
    if (game_span != NEVER && scale > 0)
        span = lesser_of(lesser_of(span, game_span / scale),
                         clocks->max_delta * SAFE_SHARE_OF_MAX_DELTA);
    return clocks->ticked_at + span > next_frame ? clocks->ticked_at + span : next_frame;
}

/* Keeps to the frame rate on average, though each sleep ends a little late. */
static void run_tick(bobbin_loop *loop, double now) {
    const double period = loop->clocks.frame_period;
    const double planned = loop->clocks.paced_at + period;
    frame_tick(loop, now - loop->clocks.ticked_at);
    loop->clocks.ticked_at = now;
    loop->clocks.paced_at = now - planned < period / 2 ? planned : now;
}

static bool loop_has_work_now(const bobbin_loop *loop) {
    return load_relaxed(&loop->stops.is_pending) ||
           (!loop->status.left_work && loop_has_ready(loop));
}

/* Tells the search for deadlocks of a run that has become long. A cycle needs no other waiter if it
 * passes through the calling job, or through a coroutine of the thread's other loops. */
static void run_list(const bobbin_loop *loop, struct long_run *run) {
    const bobbin_loop_options *options = &loop->options;
    run->loop = loop;
    run->has_callbacks = options->on_fixed_update || options->on_update || options->on_late_update;
    long_run_list(&loop->pool->scheduler.long_waits, run,
                  current_context->kind != CONTEXT_PLAIN || thread_loops->next_on_thread);
}

static void run_until_signalled(bobbin_loop *loop, struct sleeper *sleeper,
                                const struct task *task) {
    struct long_waits *waits = &loop->pool->scheduler.long_waits;
    struct long_run run = {.wait.target = task};
    const double began = clock_now();
    double long_at = waits->describe ? began + waits->long_seconds : NEVER;
    /* The time before this call does not count, unless the last tick was within one frame. */
    if (began - loop->clocks.ticked_at > loop->clocks.frame_period)
        loop->clocks.paced_at = loop->clocks.ticked_at = began;
    while (!(sleeper_events(sleeper) & SLEEPER_DONE)) {
        const double now = clock_now();
        if (now >= long_at) {
            run_list(loop, &run);
            long_at = NEVER;
        }
        if (now >= loop_next_tick(loop))
            run_tick(loop, now);
        else if (!loop->status.left_work || !stop_queue_is_empty(&loop->stops) ||
                 load_relaxed(&loop->stops.is_pending))
            frame_poll(loop);
        /* The thread's other loops get no frames, but the task may depend on their stops. */
        const bool others_have_stops = own_loops_unwind_some(loop);
        if (loop->status.left_work)
            delivery_collect_some(loop);
        if (loop_has_stalled(loop))
            sleep_for(STALLED_RETRY_SECONDS);
        else if (!others_have_stops && !loop_has_work_now(loop))
            wait_for_mail(loop, sleeper, lesser_of(loop_next_tick(loop), long_at), task);
    }
    long_wait_end(waits, &run.wait);
}

bobbin_result bobbin_loop_run(bobbin_loop *loop, bobbin_task task) {
    static const char caller[] = "bobbin_loop_run";
    const int status = loop_check_driver(loop, caller);
    if (status)
        return bobbin_fail(status);
    if (handle_is_stale(task))
        return bobbin_fail(fail_stale(task, caller));
    if (task.record && task_of(task)->kind == KIND_GROUP)
        group_close(task);
    struct wait_state wait;
    wait_begin(&wait, NULL, NULL);
    if (task.record &&
        task_add_waiter(task, &wait.waiter, false, 0, LOCK_OR_WAIT) == SUBSCRIPTION_CHANGED) {
        loop->clocks.is_paced = true;
        run_until_signalled(loop, &wait.sleeper, task_of(task));
        loop->clocks.is_paced = false;
    }
    return bobbin_await(task);
}

int bobbin_loop_fd(bobbin_loop *loop) {
    static const char caller[] = "bobbin_loop_fd";
    const int status = loop_check_thread(loop, caller);
    if (status)
        return status;
    if (!load_relaxed(&loop->signal.wakeup)) {
        os_wakeup wakeup;
        const int error = os_wakeup_open(&wakeup);
        if (error)
            return fail_call(loop->pool, BOBBIN_NO_MEMORY, caller, strerror(error));
        loop->clocks.is_watched = true;
        /* No poll may follow that would notice the waits that are open already. */
        if (suspensions_are_open(&loop->suspensions))
            long_waits_ask_for_check(&loop->pool->scheduler.long_waits);
        store_relaxed(&loop->signal.wakeup, wakeup);
        wake_signal_clear(&loop->signal);
        delivery_arm(loop);
        delivery_signal_if_work(loop);
    }
    return os_wakeup_descriptor(load_relaxed(&loop->signal.wakeup));
}

double bobbin_loop_timeout(const bobbin_loop *loop) {
    if (loop_check_thread(loop, "bobbin_loop_timeout"))
        return -1;
    const double due = loop_next_tick(loop);
    if (due == NEVER)
        return -1;
    const double left = due - clock_now();
    return left > 0 ? left : 0;
}
