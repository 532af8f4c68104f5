#include "loop/frame.h"

#include "coroutine/delivery.h"
#include "loop/dispatch.h"
#include "loop/game_timeout.h"
#include "loop/loop.h"

/* A tiny fixed step or a huge delta would otherwise make a tick endless. */
enum { MOST_FIXED_STEPS = 1000000 };

HOT_INLINE void tick_enter(bobbin_loop *loop) {
    loop->status.outer_tick = current_tick;
    current_tick = &loop->tick;
}

HOT_INLINE void tick_leave(const bobbin_loop *loop) {
    current_tick = loop->status.outer_tick;
}

HOT_INLINE void drive_begin(bobbin_loop *loop) {
    turn_point(TURN_CHECK);
    tick_enter(loop);
    loop->status.is_driven = true;
    suspensions_age(&loop->suspensions, &loop->pool->scheduler.long_waits);
}

/* What was to run in a phase that is over waits for the next update or poll. */
HOT_INLINE void frame_close_phase(bobbin_loop *loop) {
    if (!loop->status.has_same_phase)
        return;
    loop->status.has_same_phase = false;
    for (struct run_queue *queue = loop->queues; queue < loop->queues + loop->queue_count; queue++)
        batch_splice(&queue->ready, &queue->same_phase);
}

HOT_INLINE void drive_end(bobbin_loop *loop) {
    tick_leave(loop);
    loop->status.is_driven = false;
    frame_close_phase(loop);
    delivery_signal_if_work(loop);
}

static void frame_call(const bobbin_loop *loop, bobbin_callback callback) {
    if (callback)
        callback(loop->options.user);
}

static RARE void frame_trace(bobbin_loop *loop, enum trace_kind kind) {
    struct thread_state *thread = thread_state_in(&loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, kind, loop->clocks.now.frame, NULL);
}

/* Returns false if the budget has postponed some. */
HOT_INLINE bool frame_collect_mail(bobbin_loop *loop) {
    while (loop_has_mail(loop) && !delivery_collect_some(loop))
        if (budget_share_is_spent(&loop->budget, BUDGET_HALF))
            return false;
    return true;
}

/* Mail that comes after this raises the wake signal again. */
HOT_INLINE bool frame_take_mail(bobbin_loop *loop) {
    wake_signal_clear(&loop->signal);
    delivery_retry_stalled(loop);
    const bool has_all_mail = frame_collect_mail(loop);
    frame_close_phase(loop);
    return has_all_mail;
}

/* The alarms that the budget leaves in the heap are still due in the next frame. */
static void frame_collect_alarms(bobbin_loop *loop, struct run_queue *queue,
                                 enum loop_clock clock) {
    const double reached = clocks_reached(&loop->clocks, clock);
    const bool is_high = queue == &loop->queues[PRIORITY_HIGH];
    struct heap_node *node;
    for (size_t count = 1; (node = heap_take_due(&queue->alarms[clock], reached)); count++) {
        list_append(&queue->due.unsorted, &CONTAINER_OF(node, struct coroutine, alarm)->turn);
        if (!is_high && budget_ends_intake(&loop->budget, count))
            return;
    }
}

static void frame_make_due(bobbin_loop *loop, struct run_queue *queue) {
    list_splice(&queue->due.in_order, &queue->next_frame);
    list_splice(&queue->due.unsorted, &queue->polled);
    for (enum loop_clock clock = 0; clock < LOOP_CLOCKS; clock++)
        if (queue->alarms[clock].count)
            frame_collect_alarms(loop, queue, clock);
}

static void frame_begin(bobbin_loop *loop, double delta) {
    budget_renew(&loop->budget);
    budget_enter(&loop->budget);
    /* A post's delay counts from the game time at which it was sent, which is the last frame's. */
    frame_collect_mail(loop);
    prefetcher_begin_frame(&loop->prefetcher);
    loop->switcher.waits_before_frame = loop->switcher.waits_begun;
    clocks_advance(&loop->clocks, delta);
    /* Fixed steps that the host did not take in earlier frames are dropped, except for one. */
    double *owed = &loop->phase_waits.fixed_time_owed;
    *owed = lesser_of(*owed, loop->options.fixed_step) + loop->clocks.now.delta;
    loop->phase_waits.fixed_steps = 0;
    for (size_t index = 0; index < loop->queue_count; index++)
        frame_make_due(loop, &loop->queues[index]);
    budget_leave(&loop->budget);
    if (scheduler_is_tracing(&loop->pool->scheduler))
        frame_trace(loop, TRACE_FRAME_BEGIN);
}

HOT_INLINE void frame_run_waits(bobbin_loop *loop, struct list *waits) {
    if (list_is_empty(waits) && !load_relaxed(&loop->stops.is_pending))
        return;
    frame_close_phase(loop);
    budget_enter(&loop->budget);
    dispatch_phase(loop, waits);
    budget_leave(&loop->budget);
}

static RARE void frame_drop_fixed_steps(bobbin_loop *loop) {
    loop->phase_waits.fixed_time_owed = 0;
    fail_call(loop->pool, BOBBIN_INVALID, "a frame",
              "it has had a million fixed steps, so the rest are dropped; check fixed_step, "
              "max_delta and the time scale");
}

HOT_INLINE bool frame_fixed_step(bobbin_loop *loop, bobbin_callback step, void *arg) {
    const double length = loop->options.fixed_step;
    const double tolerance = clocks_tolerance(&loop->clocks, LOOP_CLOCK_GAME);
    if (!(loop->clocks.now.delta > 0) ||
        loop->phase_waits.fixed_time_owed + (tolerance < length / 2 ? tolerance : 0) < length)
        return false;
    if (UNLIKELY(loop->phase_waits.fixed_steps++ == MOST_FIXED_STEPS)) {
        frame_drop_fixed_steps(loop);
        return false;
    }
    loop->phase_waits.fixed_time_owed -= length;
    if (step)
        step(arg);
    frame_run_waits(loop, &loop->phase_waits.fixed_update);
    return true;
}

static void frame_update(bobbin_loop *loop) {
    frame_call(loop, loop->options.on_update);
    budget_enter(&loop->budget);
    bool is_done = frame_take_mail(loop);
    if (loop->game_timeouts.count)
        is_done &= game_timeouts_expire(loop);
    is_done &= dispatch_update(loop);
    loop->status.left_work = !is_done;
    frame_close_phase(loop);
    budget_leave(&loop->budget);
}

HOT_INLINE void frame_end(bobbin_loop *loop) {
    frame_call(loop, loop->options.on_late_update);
    frame_run_waits(loop, &loop->phase_waits.end_of_frame);
    loop->clocks.in_frame = false;
    if (scheduler_is_tracing(&loop->pool->scheduler))
        frame_trace(loop, TRACE_FRAME_END);
}

void frame_tick(bobbin_loop *loop, double delta) {
    drive_begin(loop);
    frame_begin(loop, delta);
    while (frame_fixed_step(loop, loop->options.on_fixed_update, loop->options.user)) {
    }
    frame_update(loop);
    frame_end(loop);
    drive_end(loop);
}

/* Outside a frame, each poll has a budget of its own. */
void frame_poll(bobbin_loop *loop) {
    drive_begin(loop);
    if (!loop->clocks.in_frame)
        budget_renew(&loop->budget);
    budget_enter(&loop->budget);
    const bool has_all_mail = frame_take_mail(loop);
    loop->status.left_work = !dispatch_poll(loop) || !has_all_mail;
    budget_leave(&loop->budget);
    drive_end(loop);
}

static int frame_check(const bobbin_loop *loop, double delta, const char *caller) {
    const int status = loop_check_driver(loop, caller);
    if (!status && !(delta >= 0 && delta < NEVER))
        return fail_call(loop->pool, BOBBIN_INVALID, caller, "delta must be finite, and 0 or more");
    return status;
}

int bobbin_loop_tick(bobbin_loop *loop, double delta) {
    const int status = frame_check(loop, delta, "bobbin_loop_tick");
    if (!status && turns_are_on())
        turns_begin_frame(delta);
    if (!status)
        frame_tick(loop, delta);
    return status;
}

int bobbin_loop_begin_frame(bobbin_loop *loop, double delta) {
    const int status = frame_check(loop, delta, "bobbin_loop_begin_frame");
    if (status)
        return status;
    if (turns_are_on())
        turns_begin_frame(delta);
    tick_enter(loop);
    frame_begin(loop, delta);
    tick_leave(loop);
    return BOBBIN_OK;
}

bool bobbin_loop_fixed_step(bobbin_loop *loop, bobbin_callback step, void *arg) {
    if (loop_check_driver(loop, "bobbin_loop_fixed_step"))
        return false;
    drive_begin(loop);
    const bool stepped =
        step ? frame_fixed_step(loop, step, arg)
             : frame_fixed_step(loop, loop->options.on_fixed_update, loop->options.user);
    drive_end(loop);
    return stepped;
}

static int frame_drive(bobbin_loop *loop, void (*phase)(bobbin_loop *loop), const char *caller) {
    const int status = loop_check_driver(loop, caller);
    if (!status) {
        drive_begin(loop);
        phase(loop);
        drive_end(loop);
    }
    return status;
}

int bobbin_loop_update(bobbin_loop *loop) {
    return frame_drive(loop, frame_update, "bobbin_loop_update");
}

int bobbin_loop_end_frame(bobbin_loop *loop) {
    return frame_drive(loop, frame_end, "bobbin_loop_end_frame");
}

int bobbin_loop_poll(bobbin_loop *loop) {
    const int status = loop_check_driver(loop, "bobbin_loop_poll");
    if (!status)
        frame_poll(loop);
    return status;
}
