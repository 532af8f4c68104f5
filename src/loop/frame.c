#include "loop/frame.h"

#include "base/wakeup.h"
#include "loop/coroutine.h"
#include "loop/delivery.h"
#include "loop/dispatch.h"
#include "loop/time.h"

static void drive_begin(bobbin_loop *loop) {
    loop->is_driven = true;
}

static void drive_end(bobbin_loop *loop) {
    loop->is_driven = false;
    batch_splice(&loop->ready, &loop->prompt);
    delivery_ring_if_work(loop);
}

static void frame_call(const bobbin_loop *loop, bobbin_callback callback) {
    if (callback)
        callback(loop->options.user);
}

static RARE void frame_trace(bobbin_loop *loop, enum trace_kind kind) {
    struct thread_state *thread = thread_state_in(&loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, kind, loop->now.frame, NULL);
}

/* Mail that comes after this rings the wakeup again. */
static void frame_take_mail(bobbin_loop *loop) {
    const int wakeup = mailbox_wakeup(&loop->mailbox);
    if (UNLIKELY(wakeup >= 0))
        wakeup_clear(wakeup);
    delivery_collect(loop);
    batch_splice(&loop->ready, &loop->prompt);
}

static void frame_begin(bobbin_loop *loop, double delta) {
    /* A post's delay counts from the time at which it was sent, which is the last frame's. */
    delivery_collect(loop);
    loop->in_frame = true;
    loop->paced_at = loop->ticked_at = clock_now();
    loop->budget_left = loop->options.frame_budget;
    loop->prefetch_hints_read = loop->prefetch_hints_at_frame;
    loop->prefetch_hints_at_frame = loop->prefetch_hints_written;
    list_splice(&loop->due.in_order, &loop->next_frame);
    list_splice(&loop->due.unsorted, &loop->polled);
    time_advance(loop, delta);
    if (scheduler_is_tracing(&loop->pool->scheduler))
        frame_trace(loop, TRACE_FRAME_BEGIN);
}

static void frame_run_waits(bobbin_loop *loop, struct list *waits) {
    if (list_is_empty(waits) && !load_relaxed(&loop->has_stops))
        return;
    batch_splice(&loop->ready, &loop->prompt);
    struct batch batch;
    batch_init(&batch);
    list_splice(&batch.in_order, waits);
    const size_t prefetch_hints_read = loop->prefetch_hints_read;
    budget_enter(loop);
    dispatch(loop, &batch, BUDGET_IGNORED);
    budget_leave(loop);
    loop->prefetch_hints_read = prefetch_hints_read;
}

static bool frame_fixed_step(bobbin_loop *loop, bobbin_callback step, void *arg) {
    const double length = loop->options.fixed_step;
    if (!(loop->now.delta > 0) ||
        loop->fixed_debt + (loop->slack < length / 2 ? loop->slack : 0) < length)
        return false;
    loop->fixed_debt -= length;
    if (step)
        step(arg);
    frame_run_waits(loop, &loop->fixed_waits);
    return true;
}

static void frame_update(bobbin_loop *loop) {
    frame_call(loop, loop->options.on_update);
    frame_take_mail(loop);
    budget_enter(loop);
    const bool has_overdue = !batch_is_empty(&loop->updating);
    loop->left_work = has_overdue && !dispatch(loop, &loop->updating, BUDGET_AFTER_ONE);
    if (!loop->left_work) {
        batch_splice(&loop->updating, &loop->due);
        batch_splice(&loop->updating, &loop->ready);
        loop->left_work =
            !dispatch(loop, &loop->updating, has_overdue ? BUDGET_KEPT : BUDGET_AFTER_ONE);
    }
    batch_splice(&loop->ready, &loop->prompt);
    budget_leave(loop);
}

static void frame_end(bobbin_loop *loop) {
    frame_call(loop, loop->options.on_late_update);
    frame_run_waits(loop, &loop->end_waits);
    loop->in_frame = false;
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
    if (!loop->in_frame)
        loop->budget_left = loop->options.frame_budget;
    struct batch batch;
    batch_init(&batch);
    batch_splice(&batch, &loop->ready);
    budget_enter(loop);
    loop->left_work = !dispatch(loop, &batch, BUDGET_AFTER_ONE);
    budget_leave(loop);
    batch_splice(&batch, &loop->ready);
    batch_splice(&loop->ready, &batch);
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
