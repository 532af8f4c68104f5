/* How long a thread spins, and how often it searches meanwhile. Nothing here decides whether work
 * is found, only how soon. */
#ifndef BOBBIN_SCHED_BACKOFF_H
#define BOBBIN_SCHED_BACKOFF_H

#include "sched/state.h"

/* All zero at first. */
struct backoff {
    uint32_t streak;       /* times in a row that new work came at once */
    uint32_t doublings;    /* of the streak that is needed before the worker pauses */
    uint32_t failed_spins; /* spins in a row that were followed by a long sleep */
    uint64_t ran_dry_at;
};

/* Called when the worker has run out of work. It may pause. */
INTERNAL void backoff_after_work(struct backoff *backoff, uint32_t jobs_run, bool ran_fork);
/* How long a thread spins before it sleeps. `backoff` is a worker's, or NULL in a wait. */
INTERNAL uint64_t backoff_spin_ns(const struct scheduler *scheduler, const struct backoff *backoff);
/* Called when the worker has found work again. */
INTERNAL void backoff_found(struct backoff *backoff, uint64_t now);
/* Pauses between two searches, for longer as the spin goes on. False once `longest` nanoseconds
 * have passed since `began`. */
INTERNAL bool backoff_spin(const struct scheduler *scheduler, uint64_t began, uint64_t longest);

#endif
