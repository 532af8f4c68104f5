/* One wait for a task, a guard or a channel. It lies on the stack of the thread or coroutine that
 * waits. wait/wait.h has the functions that use it. */
#ifndef BOBBIN_COROUTINE_WAIT_STATE_H
#define BOBBIN_COROUTINE_WAIT_STATE_H

#include "sched/sleeper.h"
#include "task/context.h"
#include "task/subscribe.h"

struct wait_state {
    struct waiter waiter;
    /* Takes the waiter out of its queue. After SUBSCRIPTION_TOO_LATE, a wake is on its way. Only a
     * coroutine's wait gives up on a lock. */
    enum subscription (*withdraw)(struct wait_state *wait);
    /* Called when a stop ends the wait, to give back what the wait holds. May be NULL. */
    void (*abandon)(struct wait_state *wait, bool was_woken);
    struct exec_context *context;
    union {
        struct sleeper sleeper; /* a thread sleeps on this */
        struct mail mail;       /* a coroutine's wake travels to its loop in this */
    };
};

#endif
