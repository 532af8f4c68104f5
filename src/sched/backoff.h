/* How eagerly a worker looks for work. Nothing here decides whether work is found, only how soon.
 */
#ifndef BOBBIN_SCHED_BACKOFF_H
#define BOBBIN_SCHED_BACKOFF_H

#include "sched/scheduler.h"

/* All zero at first. */
struct backoff {
    uint32_t streak;     /* of jobs that came at once */
    uint32_t patience;   /* how many times the streak needed to hang back has been doubled */
    uint32_t vain_spins; /* in a row, each followed by a long sleep */
    uint64_t rested_at;
};

/* After a stint of work. It may pause. */
INTERNAL void backoff_rest(struct backoff *backoff, uint32_t jobs_run, bool ran_fork);
INTERNAL uint64_t backoff_spin_ns(const struct backoff *backoff);
/* Work was found, so long after the last stint. */
INTERNAL void backoff_found(struct backoff *backoff, uint64_t now);
/* For a thread that has been woken to search. It may sleep a moment. */
INTERNAL void backoff_woken(struct thread_state *thread);

#endif
