/* One wait for a task, a guard or a channel. It lies on the stack of the thread or coroutine that
 * waits. wait/wait.h has the functions that use it. */
#ifndef BOBBIN_COROUTINE_WAIT_STATE_H
#define BOBBIN_COROUTINE_WAIT_STATE_H

#include "sched/sleeper.h"
#include "task/context.h"
#include "task/waiter.h"

struct wait_state {
    struct waiter waiter;
    /* Takes the waiter out of its queue. Returns false if another thread has taken it out already,
     * and is about to wake it. */
    bool (*withdraw)(struct wait_state *wait);
    /* Called when a stop ends the wait, to give back what the wait holds. May be NULL. */
    void (*abandon)(struct wait_state *wait, bool was_woken);
    struct exec_context *context;
    union {
        struct sleeper sleeper; /* a thread sleeps on this */
        struct mail mail;       /* a coroutine's wake travels to its loop in this */
    };
};

#endif
