/* Brings wakes, starts and notices to the loop thread, and puts them in the loop's queues. It runs
 * no user code, except on_wake, and to drop the result of a task that has ended since its notice
 * was sent.
 *
 * A notice tells the loop that a task has been cancelled or has a new priority:
 *   1. A thread makes that change under the task's lock, and exchanges 1 into `notice_is_sent`.
 *   2. If that was 0, it sends `notice_mail`, which holds a reference to the task.
 *   3. The loop thread exchanges 0 into `notice_is_sent`, and then reads the task's state and
 *      priority. So it sees every change whose exchange found 1.
 * The loop thread acts on its own changes at once, with no mail. */
#ifndef BOBBIN_COROUTINE_DELIVERY_H
#define BOBBIN_COROUTINE_DELIVERY_H

#include "coroutine/state.h"

/* Tells bobbin_start what became of the task that it is launching. */
struct start_at_once {
    const struct task *task;
    bool is_ready;
    int input_status;
};

/* Any thread calls these: the wake function of a coroutine's waiter, and the loop's task_host. */
INTERNAL void deliver_wake(struct waiter *waiter, bobbin_result result,
                           struct completion_list *completions);
INTERNAL void deliver_start(struct task *task, int input_status,
                            struct completion_list *completions);
INTERNAL bool deliver_notice(struct task *task);

/* Only the loop thread calls the rest. This receives all the mail that has been sent. */
INTERNAL void delivery_collect_all(bobbin_loop *loop);
/* Under a budget, receives the urgent mail and a bounded amount of the rest. Without one, receives
 * all. Returns true if that was all the mail that was sent before the call. */
INTERNAL bool delivery_collect_some(bobbin_loop *loop);
/* Call this once the loop's wake signal is watched, so that new mail raises it. */
INTERNAL void delivery_arm(bobbin_loop *loop);
/* Closes the mailboxes, and receives what they hold. */
INTERNAL void delivery_close(bobbin_loop *loop);
/* Raises the loop's wake signal if a poll has work that no new mail announces. */
INTERNAL void delivery_signal_if_work(bobbin_loop *loop);
/* The coroutine will stop once it is suspended with its shield off. */
INTERNAL void delivery_request_stop(struct coroutine *coroutine);
/* For a coroutine whose stop, or whose wait for a task, has given up on a lock. The stop goes on,
 * or the wait is woken, at the next delivery_retry_stalled. */
INTERNAL RARE void delivery_stall(struct coroutine *coroutine);
INTERNAL RARE void delivery_retry_all_stalled(bobbin_loop *loop);
/* Queues a task that is in no list, to end as cancelled without starting. */
INTERNAL void delivery_skip(bobbin_loop *loop, struct task *task);

HOT_INLINE bool loop_has_mail(const bobbin_loop *loop) {
    return mailbox_has_mail(&loop->mailboxes[MAILBOX_ORDINARY]) ||
           mailbox_has_mail(&loop->mailboxes[MAILBOX_URGENT]);
}

/* An idle thread sleeps this long before it retries: the lock's holder may need its CPU. */
#define STALLED_RETRY_SECONDS 5e-5

HOT_INLINE bool loop_has_stalled(const bobbin_loop *loop) {
    return UNLIKELY(!list_is_empty(&loop->stops.stalled));
}

/* Called once for each update or poll, so that a lock that stays busy cannot prolong one. */
HOT_INLINE void delivery_retry_stalled(bobbin_loop *loop) {
    if (loop_has_stalled(loop))
        delivery_retry_all_stalled(loop);
}

HOT_INLINE void delivery_collect(bobbin_loop *loop) {
    if (loop_has_mail(loop))
        delivery_collect_all(loop);
}

#endif
