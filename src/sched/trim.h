/* Gives the memory of a burst back to the system. The thread that made the burst may never call the
 * library again, so a pool thread does it, about once a second for as long as there is something to
 * give back. A pool that has had no burst sets no timer. */
#ifndef BOBBIN_SCHED_TRIM_H
#define BOBBIN_SCHED_TRIM_H

#include "sched/state.h"

/* Has the inboxes trimmed, and the client's `trim` called, until neither has more to give back. Any
 * thread may call it. It costs a fence, and may wake a thread, but takes no lock. */
INTERNAL void scheduler_request_trim(struct scheduler *scheduler);
/* For a pool thread between two jobs. */
INTERNAL void trim_if_due(struct scheduler *scheduler);

/* For the owner, when it has run out of work. */
static inline void trim_own_deques(struct thread_state *thread) {
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        deque_trim_owner(&thread->deques[priority]);
}

#endif
