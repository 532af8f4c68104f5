/* Gets wakes, starts and stops to the loop's thread, and sorts them into its rings. No user's code
 * runs for that, but for the drop of a result whose task has ended since its stop was sent. */
#ifndef BOBBIN_LOOP_DELIVERY_H
#define BOBBIN_LOOP_DELIVERY_H

#include "loop/state.h"

/* Tells bobbin_start what became of the task that it is launching. */
struct start_at_once {
    const struct task *task;
    bool is_ready;
    int input_status;
};

INTERNAL void deliver_wake(struct waiter *waiter, bobbin_result result,
                           struct completion_list *completions);
INTERNAL void deliver_start(struct task *task, int input_status,
                            struct completion_list *completions);
INTERNAL bool deliver_stop(struct task *task);

INTERNAL void delivery_sort(bobbin_loop *loop, void *list);
/* Makes the loop's descriptor readable if a poll has work that no mail announces. */
INTERNAL void delivery_ring_if_work(const bobbin_loop *loop);

static inline void delivery_collect(bobbin_loop *loop) {
    if (!mailbox_looks_empty(&loop->mailbox))
        delivery_sort(loop, mailbox_take(&loop->mailbox, false));
}

#endif
