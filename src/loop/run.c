/* Drives a loop for a program with no frames of its own, or lets another event loop do it. */
#include "base/wakeup.h"
#include "group/group.h"
#include "loop/delivery.h"
#include "loop/frame.h"
#include "loop/thread.h"
#include "loop/time.h"
#include "task/handle.h"

#include <errno.h>
#include <string.h>

/* Keeps to the frame rate on average, though each sleep ends a little late. */
static void run_tick(bobbin_loop *loop, double now) {
    const double period = 1 / loop->options.frame_rate;
    const double planned = loop->paced_at + period;
    frame_tick(loop, now - loop->ticked_at);
    loop->ticked_at = now;
    loop->paced_at = now - planned < period / 2 ? planned : now;
}

static bool loop_has_work_now(const bobbin_loop *loop) {
    return load_relaxed(&loop->has_stops) || (!loop->left_work && !batch_is_empty(&loop->ready));
}

static void run_until_signalled(bobbin_loop *loop, struct sleeper *sleeper) {
    const double began = clock_now();
    /* The time since the last tick was not the loop's, unless that tick was a moment ago. */
    if (began - loop->ticked_at > 1 / loop->options.frame_rate)
        loop->paced_at = loop->ticked_at = began;
    while (!(sleeper_events(sleeper) & SLEEPER_DONE)) {
        const double now = clock_now();
        if (now >= time_next_tick(loop))
            run_tick(loop, now);
        else if (!loop->left_work || load_relaxed(&loop->has_stops))
            frame_poll(loop);
        if (loop->next_on_thread || thread_loops != loop)
            own_loops->unwind_stopped();
        if (loop->left_work)
            delivery_collect(loop);
        if (!loop_has_work_now(loop))
            thread_sleep(loop, sleeper, time_next_tick(loop));
    }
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
    struct wait wait;
    wait_begin(&wait, NULL, NULL);
    if (task.record && task_subscribe(task, &wait.waiter, 0)) {
        loop->is_paced = true;
        run_until_signalled(loop, &wait.sleeper);
        loop->is_paced = false;
    }
    return bobbin_await(task);
}

int bobbin_loop_fd(bobbin_loop *loop) {
    static const char caller[] = "bobbin_loop_fd";
    const int status = loop_check_thread(loop, caller);
    if (status)
        return status;
    if (mailbox_wakeup(&loop->mailbox) < 0) {
        const int wakeup = wakeup_open();
        if (wakeup < 0)
            return fail_call(loop->pool, BOBBIN_NO_MEMORY, caller, strerror(errno));
        mailbox_set_wakeup(&loop->mailbox, wakeup);
        delivery_sort(loop, mailbox_take(&loop->mailbox, false));
        delivery_ring_if_work(loop);
    }
    return mailbox_wakeup(&loop->mailbox);
}

double bobbin_loop_timeout(const bobbin_loop *loop) {
    if (loop_check_thread(loop, "bobbin_loop_timeout"))
        return -1;
    const double due = time_next_tick(loop);
    if (due == NEVER)
        return -1;
    const double left = due - clock_now();
    return left > 0 ? left : 0;
}
