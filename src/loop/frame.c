#include "loop/frame.h"

#include "coroutine/delivery.h"
#include "loop/dispatch.h"
#include "loop/loop.h"

static void drive_begin(bobbin_loop *loop) {
    loop->status.is_driven = true;
}

static void drive_end(bobbin_loop *loop) {
    loop->status.is_driven = false;
    batch_splice(&loop->queue.ready, &loop->queue.same_phase);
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

/* Mail that comes after this signals the wakeup again. */
static void frame_take_mail(bobbin_loop *loop) {
    const os_wakeup wakeup = mailbox_wakeup(&loop->mailbox);
    if (UNLIKELY(wakeup))
        os_wakeup_clear(wakeup);
    delivery_collect(loop);
    batch_splice(&loop->queue.ready, &loop->queue.same_phase);
}

static void frame_collect_alarms(bobbin_loop *loop, enum loop_clock clock) {
    struct run_queue *queue = &loop->queue;
    const double reached = clocks_reached(&loop->clocks, clock);
    for (struct heap_node *node; (node = heap_take_due(&queue->alarms[clock], reached));)
        list_append(&queue->due.unsorted, &CONTAINER_OF(node, struct coroutine, alarm)->turn);
}

static void frame_begin(bobbin_loop *loop, double delta) {
    /* A post's delay counts from the game time at which it was sent, which is the last frame's. */
    delivery_collect(loop);
    budget_renew(&loop->budget);
    prefetcher_begin_frame(&loop->prefetcher);
    list_splice(&loop->queue.due.in_order, &loop->queue.next_frame);
    list_splice(&loop->queue.due.unsorted, &loop->queue.polled);
    clocks_advance(&loop->clocks, delta);
    /* Fixed steps that the host did not take in earlier frames are dropped, except for one. */
    double *owed = &loop->phase_waits.fixed_time_owed;
    *owed = lesser_of(*owed, loop->options.fixed_step) + loop->clocks.now.delta;
    for (enum loop_clock clock = 0; clock < LOOP_CLOCKS; clock++)
        frame_collect_alarms(loop, clock);
    if (scheduler_is_tracing(&loop->pool->scheduler))
        frame_trace(loop, TRACE_FRAME_BEGIN);
}

static void frame_run_waits(bobbin_loop *loop, struct list *waits) {
    if (list_is_empty(waits) && !load_relaxed(&loop->stops.is_pending))
        return;
    batch_splice(&loop->queue.ready, &loop->queue.same_phase);
    struct batch batch;
    batch_init(&batch);
    list_splice(&batch.in_order, waits);
    const size_t hints_read = loop->prefetcher.read;
    budget_enter(&loop->budget);
    dispatch(loop, &batch, BUDGET_IGNORED);
    budget_leave(&loop->budget);
    loop->prefetcher.read = hints_read;
}

static bool frame_fixed_step(bobbin_loop *loop, bobbin_callback step, void *arg) {
    const double length = loop->options.fixed_step;
    const double tolerance = clocks_tolerance(&loop->clocks, LOOP_CLOCK_GAME);
    if (!(loop->clocks.now.delta > 0) ||
        loop->phase_waits.fixed_time_owed + (tolerance < length / 2 ? tolerance : 0) < length)
        return false;
    loop->phase_waits.fixed_time_owed -= length;
    if (step)
        step(arg);
    frame_run_waits(loop, &loop->phase_waits.fixed_update);
    return true;
}

static void frame_update(bobbin_loop *loop) {
    frame_call(loop, loop->options.on_update);
    frame_take_mail(loop);
    budget_enter(&loop->budget);
    const bool has_overdue = !batch_is_empty(&loop->queue.updating);
    loop->status.left_work =
        has_overdue && !dispatch(loop, &loop->queue.updating, BUDGET_AFTER_ONE);
    if (!loop->status.left_work) {
        batch_splice(&loop->queue.updating, &loop->queue.due);
        batch_splice(&loop->queue.updating, &loop->queue.ready);
        loop->status.left_work =
            !dispatch(loop, &loop->queue.updating, has_overdue ? BUDGET_KEPT : BUDGET_AFTER_ONE);
    }
    batch_splice(&loop->queue.ready, &loop->queue.same_phase);
    budget_leave(&loop->budget);
}

static void frame_end(bobbin_loop *loop) {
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
    frame_take_mail(loop);
    if (!loop->clocks.in_frame)
        budget_renew(&loop->budget);
    struct batch batch;
    batch_init(&batch);
    batch_splice(&batch, &loop->queue.ready);
    budget_enter(&loop->budget);
    loop->status.left_work = !dispatch(loop, &batch, BUDGET_AFTER_ONE);
    budget_leave(&loop->budget);
    batch_splice(&batch, &loop->queue.ready);
    batch_splice(&loop->queue.ready, &batch);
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
    if (!status)
        frame_tick(loop, delta);
    return status;
}

int bobbin_loop_begin_frame(bobbin_loop *loop, double delta) {
    const int status = frame_check(loop, delta, "bobbin_loop_begin_frame");
    if (!status)
        frame_begin(loop, delta);
    return status;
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
