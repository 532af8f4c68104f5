/* Brings wakes, starts and stops to the loop thread, and puts them in the loop's queues. It runs no
 * user code, except to drop the result of a task that ended while its stop was in the mailbox. */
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
INTERNAL bool deliver_stop(struct task *task);

/* Only the loop thread calls the rest. `list` is from mailbox_take. */
INTERNAL void delivery_receive(bobbin_loop *loop, void *list);
/* Signals the loop's wakeup if a poll has work that did not come by mail. */
INTERNAL void delivery_signal_if_work(const bobbin_loop *loop);
/* The coroutine will stop once it is suspended with its shield off. */
INTERNAL void delivery_request_stop(struct coroutine *coroutine);
/* Queues a task that is in no list, to end as cancelled without starting. */
INTERNAL void delivery_skip(bobbin_loop *loop, struct task *task);

static inline void delivery_collect(bobbin_loop *loop) {
    if (!mailbox_looks_empty(&loop->mailbox))
        delivery_receive(loop, mailbox_take(&loop->mailbox, false));
}

#endif
