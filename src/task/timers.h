/* Real-time deadlines for tasks, which the pool's timer thread fires.
 *
 * A tick must not wait for the lock of the pool's timers. So a timer's state is not under it:
 *   1. Starting a timer sets TIMER_RUNS. Whoever clears that flag has stopped the timer, or is the
 *      timer thread and fires it.
 *   2. After a start or a stop, the caller takes the lock, and adds the timer to the heap or
 *      removes it, as the flag then says. That is a step (task/step.h), with a reference to the
 *      timer. */
#ifndef BOBBIN_TASK_TIMERS_H
#define BOBBIN_TASK_TIMERS_H

#include "task/store.h"

enum { TIMER_RUNS = 1, TIMER_REFERENCE = 2 };

struct timer {
    struct heap_node node; /* these two are under the lock */
    struct list in_overflow;
    void (*fire)(bobbin_task task); /* on the timer thread; the timer itself may be gone by then */
    struct task *task;
    double seconds, deadline; /* the second is set by the start */
    atomic_u32 state;
};
_Static_assert(sizeof(struct timer) <= CELL_SIZE, "a timer is one cell");

INTERNAL void timers_init(bobbin_pool *pool);
INTERNAL void timers_dispose(bobbin_pool *pool);

/* NULL if there is no memory or no timer thread. Starting the timer cannot fail. */
INTERNAL struct timer *timer_new(struct task_thread *thread, struct task *task, double seconds);
/* Once for each timer. Its task cannot end before it has been stopped or has fired. */
INTERNAL void timer_start(struct timer *timer, void (*fire)(bobbin_task task));
/* True if the timer was running, and so will never fire. */
INTERNAL bool timer_stop(struct timer *timer);
/* `timer` is not running, and may be NULL. */
INTERNAL void timer_release(struct timer *timer);

static inline bool timer_is_running(const struct timer *timer) {
    return load_relaxed(&timer->state) & TIMER_RUNS;
}

#endif
