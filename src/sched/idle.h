/* Parks idle threads and wakes them, without losing a wake-up.
 *
 * A pool has `slots` concurrency slots. One word, `worker_counts`, counts its threads:
 *   active     holds a slot: it is running work, or searching
 *   searching  is active and looking for work. The last one checks every queue before it parks
 *   idle       is parked, or about to park
 *   the rest   are asleep in a wait (thread_wait.h), or preempted (preempt.h)
 * The pool *needs a searcher* if a slot is free and no thread is searching.
 * Invariant: while work is queued, the pool does not go on needing a searcher, unless no
 * thread is idle and none can be started; standby.h covers that case.
 *
 * A thread that queues work:
 *   1. It pushes the item.
 *   2. It runs a light fence and reads `push_mode`. If that is odd, it is done.
 *   3. It runs a full fence and reads `worker_counts`. Unless a searcher is needed, it is done.
 *   4. By one compare-and-swap it moves a thread from idle to searching. It then claims a thread
 *      by clearing its bit in `parked`, and wakes it. If no thread is idle, it counts and starts a
 *      spare thread instead.
 * A thread that stops searching, gives up its slot, or changes `slots` (idle_subtract):
 *   5. If it is going to park, it sets its bit in `parked`, so that step 4 can find it.
 *   6. It updates `worker_counts`.
 *   7. It runs a full fence, which pairs with the one in step 3. Unless a searcher is needed, it
 *      is done.
 *   8. If `push_mode` is odd, it makes it even, sets each thread's fork `request`, and runs a heavy
 *      barrier, which pairs with the light fences in step 2 and in forks_push_owner.
 *   9. It checks every queue. If it finds work, it does steps 3 and 4, and may choose itself.
 * So either step 9 sees the item, or steps 2 and 3 see the updates of steps 6 and 8.
 *
 * The heavy barrier interrupts every running thread. So `push_mode` becomes odd only once one
 * thread's fences have cost about as much, which bounds the barriers however many threads park:
 *  10. After FENCES_PER_BARRIER pushes that needed no searcher, a thread makes `push_mode` odd.
 *  11. It then does steps 7 to 9, in case another thread did step 7 just before.
 * Where the system has no heavy barrier, `push_mode` stays even. The workloads `fib-join` and
 * `tree` need the odd mode.
 *
 * Step 4 wakes one thread at a time, which is enough for the invariant. For speed, a searcher that
 * finds a backlog also wakes several others, so that waking spreads as a tree. */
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

/* Whether a slot is free and no thread is searching. */
HOT_INLINE bool counts_need_searcher(const struct scheduler *scheduler, uint64_t counts) {
    return !counts_searching(counts) && counts_active(counts) < load_relaxed(&scheduler->slots);
}

enum parking { NOT_PARKED, PARKED, RETIRED };

/* Steps 3 and 4. `waker` is the caller's thread state, or NULL. False if a thread was needed and
 * could not be started. */
INTERNAL OUT_OF_LINE bool idle_wake(struct scheduler *scheduler, struct thread_state *waker);
/* Wakes a parked thread if a slot is free. It never starts a thread, takes a lock or reports. */
INTERNAL bool idle_wake_parked(struct scheduler *scheduler, uint32_t victim_hint);
/* For a searcher that has taken an item from the thread state at index `victim`, and has left about
 * `backlog` others there. Wakes more searchers for those, and stops counting the caller as one. */
INTERNAL void idle_stop_searching(struct thread_state *thread, uint32_t victim, uint64_t backlog);
/* Steps 6 to 9: subtracts `change` from worker_counts. `thread` may be NULL. */
INTERNAL void idle_subtract(struct scheduler *scheduler, struct thread_state *thread,
                            uint64_t change);
/* Steps 8 and 9, if `push_mode` is odd. From then on, owners publish their forks unasked. */
INTERNAL void idle_require_fences(struct thread_state *thread);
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
INTERNAL OUT_OF_LINE void idle_notify_fenced(struct thread_state *thread);

/* Steps 2 to 4. It must follow every push. */
HOT_INLINE void idle_notify(struct thread_state *thread) {
    /* Pairs with the heavy barrier of step 8. */
    fence_light();
    if (UNLIKELY(load_relaxed(&thread->scheduler->push_mode) % 2 == 0))
        idle_notify_fenced(thread);
}

#endif
