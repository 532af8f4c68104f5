/* Parks idle threads and wakes them.
 * Invariant: while work is queued, as many threads are active as there are workers, or one is
 * searching or being woken.
 *
 * The worker counts counts the pool's threads in one word. An active thread holds one of the
 * `workers` places; a searching one is active and has promised a last look at every queue; an idle
 * one is parked; the rest are asleep in a wait.
 *
 *     idle --idle_wake--> searching --found work--> running --waits--> asleep
 *       ^                   |   ^                    | | ^               |
 *       +-----idle_park-----+   +----out of work-----+ | +----woken------+
 *       +--------------------------idle_park-----------+
 *
 * While every place is taken, a push needs no fence: whoever frees the first place pays for a heavy
 * barrier instead. At other times both sides fence. */
#ifndef BOBBIN_SCHED_IDLE_H
#define BOBBIN_SCHED_IDLE_H

#include "sched/scheduler.h"

#define COUNTS_ACTIVE UINT64_C(1)
#define COUNTS_SEARCHING (UINT64_C(1) << 16)
#define COUNTS_IDLE (UINT64_C(1) << 32)
#define COUNTS_THREAD (UINT64_C(1) << 48)
#define COUNTS_NEW_THREAD (COUNTS_THREAD + COUNTS_SEARCHING + COUNTS_ACTIVE)

HOT_INLINE uint32_t counts_active(uint64_t counts) {
    return (uint16_t)counts;
}

HOT_INLINE uint32_t counts_searching(uint64_t counts) {
    return (uint16_t)(counts / COUNTS_SEARCHING);
}

HOT_INLINE uint32_t counts_idle(uint64_t counts) {
    return (uint16_t)(counts / COUNTS_IDLE);
}

HOT_INLINE uint32_t counts_threads(uint64_t counts) {
    return (uint16_t)(counts / COUNTS_THREAD);
}

enum parking { NOT_PARKED, PARKED };

/* Sees to it that somebody looks for work, if a place is free. `waker` may be NULL. False if that
 * needed a thread that could not be started. */
INTERNAL OUT_OF_LINE bool idle_wake(struct scheduler *scheduler, struct thread_state *waker);
/* Takes `change` from the worker counts, and wakes a thread if work would be left with nobody
 * looking. */
INTERNAL void idle_step_back(struct scheduler *scheduler, struct thread_state *thread,
                             uint64_t change);
/* Parks an active thread. True once it is searching again; false if it is to exit. */
INTERNAL bool idle_park(struct thread_state *thread, bool searching);
/* Starts a spare thread if no other could take a waiter's place and the cap allows one. */
INTERNAL void idle_keep_one_ready(struct scheduler *scheduler);
INTERNAL void idle_dismiss_all(struct scheduler *scheduler);
/* Serves the request that forks_push_owner saw. */
INTERNAL OUT_OF_LINE void idle_serve_request(struct thread_state *thread);

/* Follows every push. */
HOT_INLINE void idle_announce(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    /* Pairs with the heavy barrier in idle_step_back. */
    fence_light();
    if (counts_active(load_relaxed(&scheduler->worker_counts)) < scheduler->announce_below)
        idle_wake(scheduler, thread);
}

#endif
