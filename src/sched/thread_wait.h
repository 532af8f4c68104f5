/* How a thread waits: it runs parts of the awaited work, spins briefly, and then sleeps. A pool
 * thread gives up its concurrency slot while it sleeps, so that another thread can use the slot. */
#ifndef BOBBIN_SCHED_THREAD_WAIT_H
#define BOBBIN_SCHED_THREAD_WAIT_H

#include "sched/state.h"

struct thread_wait {
    struct scheduler *scheduler; /* the scheduler of the awaited work */
    struct sleeper *sleeper;
    double deadline; /* on clock_now(), or NEVER */
    bool is_polling; /* work to help with may appear during a sleep, so poll for it */
    bool is_idle;    /* a loop thread that is waiting for work, and so is not blocked */
    /* Each callback may be NULL. This one runs some of the awaited work; false if it found none. */
    bool (*help)(struct thread_wait *thread_wait);
    /* Called when the spin has failed, before a pool thread gives up its slot. */
    void (*before_block)(struct thread_wait *thread_wait);
    /* Called before and after each sleep. The sleep is skipped if the first returns false. */
    bool (*before_sleep)(struct thread_wait *thread_wait);
    void (*after_sleep)(struct thread_wait *thread_wait);
    /* NULL unless the wait could be part of a deadlock. It may span several calls of
     * thread_wait_run, and the caller gives it to long_wait_end after the last. */
    struct long_wait *long_wait;
    const void *shown_target; /* for the dump, if no task's record shows the wait; or NULL */
};

/* Returns the sleeper's events, or 0 if the deadline came first. */
INTERNAL uint32_t thread_wait_run(struct thread_wait *waiting);

#endif
