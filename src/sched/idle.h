/* Parks idle threads and wakes them, without losing a wake-up.
 *
 * A pool has `workers` concurrency slots. One word, `worker_counts`, counts its threads:
 *   active     holds a slot: it is running work, or searching
 *   searching  is active, and will check every queue before it parks
 *   idle       is parked, or about to park
 *   the rest   are asleep in a wait (thread_wait.h)
 * Invariant: while work is queued, every slot is taken, or some thread is searching.
 *
 * A thread that queues work:
 *   1. It pushes the item.
 *   2. It runs a light fence and reads `worker_counts`. If every slot is taken, it is done.
 *   3. It runs a full fence and reads `worker_counts` again. If a thread is searching, it is done.
 *   4. By one compare-and-swap it moves a thread from idle to searching. It then finds a thread
 *      whose `parking` is PARKED, changes that word, and wakes the thread. If no thread is idle,
 *      it counts and starts a spare thread instead.
 * A thread that stops searching, or gives up its slot to park or to wait (idle_subtract):
 *   5. If it is going to park, it sets its `parking` to PARKED, so that step 4 can find it.
 *   6. It updates `worker_counts`. If every slot is still taken, it is done.
 *   7. It runs a full fence, which pairs with the one in step 3.
 *   8. If every slot was taken until now, it sets each thread's fork `request`, and runs a heavy
 *      barrier, which pairs with the light fences in step 2 and in forks_push_owner.
 *   9. If it freed that first slot, or no searcher is left, it checks every queue. If it finds
 *      work, it does steps 3 and 4, in which it may choose itself.
 * So either step 9 sees the item, or steps 2 and 3 see the update of step 6.
 *
 * Where the system has no heavy barrier, step 2 never ends the protocol. */
#ifndef BOBBIN_SCHED_IDLE_H
#define BOBBIN_SCHED_IDLE_H

#include "sched/state.h"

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

/* Steps 3 and 4. `waker` is the caller's thread state, or NULL. False if a thread was needed and
 * could not be started. */
INTERNAL OUT_OF_LINE bool idle_wake(struct scheduler *scheduler, struct thread_state *waker);
/* Steps 6 to 9: subtracts `change` from worker_counts. `thread` may be NULL. */
INTERNAL void idle_subtract(struct scheduler *scheduler, struct thread_state *thread,
                            uint64_t change);
/* Step 5 and on, for an active thread. True once it is searching again; false if it must exit. */
INTERNAL bool idle_park(struct thread_state *thread, bool searching);
/* Starts a spare thread if no thread is active or idle, and the cap allows another. */
INTERNAL void idle_ensure_spare(struct scheduler *scheduler);
/* Starts a pool thread that worker_counts already counts as searching. Returns 0 or an errno
 * value. */
INTERNAL int idle_start_thread(struct scheduler *scheduler);
/* Tells every pool thread to exit the next time that it would park. */
INTERNAL void idle_stop_all(struct scheduler *scheduler);
/* Serves the request that forks_push_owner saw. */
INTERNAL OUT_OF_LINE void idle_serve_request(struct thread_state *thread);

/* Step 2. It must follow every push. */
HOT_INLINE void idle_notify(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    /* Pairs with the heavy barrier of step 8. */
    fence_light();
    if (counts_active(load_relaxed(&scheduler->worker_counts)) < scheduler->fence_below)
        idle_wake(scheduler, thread);
}

#endif
