/* Real-time deadlines for tasks. One thread, started with the first timer, waits for them. */
#ifndef BOBBIN_TASK_TIMERS_H
#define BOBBIN_TASK_TIMERS_H

#include "base/heap.h"
#include "sched/scheduler.h"

#include <bobbin/task.h>

struct timer {
    struct heap_node node;
    void (*fire)(bobbin_task task); /* on the timer thread; the timer itself may be gone by then */
    struct task *task;
};

/* A task's two timers, in one cell. */
struct task_timers {
    struct timer timeout, delay;
    double delay_seconds;
};

struct timers {
    struct thread_set *threads;
    struct os_mutex lock;
    struct heap heap;
    atomic_u64 reserved;
    bool has_thread, stopping;
    double sleeps_until;
    atomic_u32 changes; /* the thread's futex */
};

INTERNAL void timers_init(struct timers *timers, struct thread_set *threads);
/* Makes sure that one task's two timers can be started. False if there is no memory or no thread.
 */
INTERNAL bool timers_reserve(struct timers *timers);
INTERNAL void timers_unreserve(struct timers *timers);
INTERNAL void timers_start(struct timers *timers, struct timer *timer, double seconds);
/* True if the timer was running, and so will never fire. */
INTERNAL bool timers_stop(struct timers *timers, struct timer *timer);
INTERNAL bool timers_is_running(struct timers *timers, const struct timer *timer);
/* Tells the thread to exit. */
INTERNAL void timers_shut_down(struct timers *timers);
INTERNAL void timers_dispose(struct timers *timers);

#endif
