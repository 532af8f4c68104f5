/* How a thread waits: it helps with what it waits for, spins briefly, then sleeps. A pool thread
 * gives up its place while it sleeps, so that as many jobs run as there are workers. */
#ifndef BOBBIN_SCHED_THREAD_WAIT_H
#define BOBBIN_SCHED_THREAD_WAIT_H

#include "sched/scheduler.h"

struct thread_wait {
    const struct scheduler *scheduler; /* of what it waits for */
    struct sleeper *sleeper;
    double deadline; /* on clock_now(), or NEVER */
    bool naps;       /* work to help with may turn up while it sleeps */
    /* Each may be NULL. Runs some of the awaited work; false if there was none to be had. */
    bool (*help)(struct thread_wait *thread_wait);
    /* These two go around each sleep. There is no sleep if the first returns false. */
    bool (*before_sleep)(struct thread_wait *thread_wait);
    void (*after_sleep)(struct thread_wait *thread_wait);
};

/* Returns the sleeper's news; 0 if the deadline came first. */
INTERNAL uint32_t thread_wait_run(struct thread_wait *thread_wait);
/* Waits until the thief has run the fork at `depth`, helping it meanwhile. */
INTERNAL OUT_OF_LINE void thread_wait_join_stolen(struct thread_state *thread, uint32_t depth);

#endif
