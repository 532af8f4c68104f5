#include "sched/idle.h"

#include "base/barrier.h"
#include "base/clock.h"
#include "sched/registry.h"

#include <bobbin/result.h>
#include <errno.h>
#include <string.h>

#define IDLE_TIMEOUT_SECONDS 1.0
#ifndef SERVES_BEFORE_MUTING
#define SERVES_BEFORE_MUTING 16
#endif

static bool idle_unpark(struct thread_state *thread, uint32_t victim_hint) {
    uint32_t parked = PARKED;
    if (load_relaxed(&thread->parking) != PARKED)
        return false;
    store_relaxed(&thread->victim_hint, victim_hint);
    return compare_swap(&thread->parking, &parked, NOT_PARKED);
}

/* The second half of step 4. The caller has subtracted one idle thread, and a thread sets PARKED
 * before it is counted as idle, so the search ends unless the pool is stopping. Choosing the lowest
 * index keeps a few threads' caches warm and lets spare threads time out. */
static void idle_unpark_one(struct scheduler *scheduler, struct thread_state *waker) {
    const uint32_t victim_hint = waker ? waker->index : 0;
    /* A thread that wakes itself keeps its next victim. If it began at its own index each time, its
     * bounded search might never reach the work. */
    if (waker && idle_unpark(waker, waker->victim))
        return;
    if (waker)
        count_one(&waker->counters[COUNT_WAKES]);
    for (; !load_relaxed(&scheduler->stopping); spin_pause()) {
        const uint32_t count = load_acquire(&scheduler->state_count);
        for (uint32_t index = 0; index < count; index++) {
            struct thread_state *thread = registry_at(scheduler, index);
            if (idle_unpark(thread, victim_hint)) {
                futex_wake(&thread->parking);
                return;
            }
        }
    }
}

int idle_start_thread(struct scheduler *scheduler) {
    struct thread_state *thread = registry_register(scheduler, true);
    if (!thread)
        return ENOMEM;
    const int error =
        thread_set_start(&scheduler->threads, "w", thread->index, scheduler->worker_main, thread);
    if (error)
        registry_unregister(thread);
    return error;
}

/* The caller has added the new thread to worker_counts, which held `counts` before that. */
static bool idle_start_spare(struct scheduler *scheduler, uint64_t counts) {
    if (counts_threads(counts) >= scheduler->thread_cap &&
        scheduler_is_first_report(scheduler, REPORTED_CAP))
        report(&scheduler->reporter, BOBBIN_DEADLOCK,
               "all %u pool threads are waiting while work is queued: going past spare_threads",
               counts_threads(counts));
    const int error = idle_start_thread(scheduler);
    if (!error)
        return true;
    fetch_sub(&scheduler->worker_counts, COUNTS_NEW_THREAD);
    if (scheduler_is_first_report(scheduler, REPORTED_NO_THREAD))
        report(&scheduler->reporter, BOBBIN_NO_MEMORY,
               "cannot start a spare thread (%s): jobs that wait may run other jobs meanwhile",
               strerror(error));
    return false;
}

bool idle_wake(struct scheduler *scheduler, struct thread_state *waker) {
    /* Step 3. Pairs with the fence of step 7. */
    fence_full();
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    bool may_start = true;
    while (!counts_searching(counts) && counts_active(counts) < scheduler->workers) {
        if (counts_idle(counts)) {
            if (!compare_swap(&scheduler->worker_counts, &counts,
                              counts - COUNTS_IDLE + COUNTS_SEARCHING + COUNTS_ACTIVE))
                continue;
            idle_unpark_one(scheduler, waker);
            break;
        }
        if (counts_threads(counts) >= scheduler->thread_cap && counts_active(counts))
            break;
        if (!may_start || counts_threads(counts) >= MOST_THREADS)
            return false;
        if (!compare_swap(&scheduler->worker_counts, &counts, counts + COUNTS_NEW_THREAD))
            continue;
        if (idle_start_spare(scheduler, counts))
            break;
        /* A thread may have parked meanwhile, relying on the searcher that failed to start. */
        may_start = false;
        fence_full();
        counts = load_relaxed(&scheduler->worker_counts);
    }
    return true;
}

void idle_ensure_spare(struct scheduler *scheduler) {
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (!counts_active(counts) && !counts_idle(counts) &&
        counts_threads(counts) < scheduler->thread_cap &&
        compare_swap(&scheduler->worker_counts, &counts, counts + COUNTS_NEW_THREAD) &&
        !idle_start_spare(scheduler, counts))
        idle_subtract(scheduler, NULL, 0);
}

static void idle_request_all_forks(struct scheduler *scheduler) {
    const uint32_t count = load_acquire(&scheduler->state_count);
    for (uint32_t index = 0; index < count; index++) {
        atomic_u32 *request = &registry_at(scheduler, index)->forks.request;
        if (!load_relaxed(request))
            store_relaxed(request, 1);
    }
}

void idle_subtract(struct scheduler *scheduler, struct thread_state *thread, uint64_t change) {
    const uint64_t before = fetch_sub(&scheduler->worker_counts, change);
    const uint64_t after = before - change;
    ASSERT(counts_searching(after) <= counts_active(after));
    ASSERT(counts_active(after) <= counts_active(before));
    if (counts_active(after) >= scheduler->workers)
        return;
    const bool frees_first_slot = counts_active(before) >= scheduler->workers;
    /* Step 7. Pairs with the fences in idle_wake and idle_serve_request. */
    fence_full_after_swap();
    const bool unmutes = !counts_searching(after) && load_relaxed(&scheduler->has_muted_forks) &&
                         exchange(&scheduler->has_muted_forks, 0);
    if ((frees_first_slot && scheduler->has_barrier) || unmutes) {
        idle_request_all_forks(scheduler);
        /* Step 8. Pairs with the light fences in idle_notify and forks_push_owner. */
        barrier_heavy();
    }
    if ((frees_first_slot || !counts_searching(after)) && registry_has_work(scheduler))
        idle_wake(scheduler, thread);
    if (!counts_active(after) && load_relaxed(&scheduler->draining)) {
        fetch_add(&scheduler->quiescence, 1);
        futex_wake(&scheduler->quiescence);
    }
}

/* `request` stays set while a slot is free, so that each fork is published and can wake a thread.
 * The owner clears it in two cases, neither of which arises without the heavy barrier:
 *   - Every slot is taken. Step 8 sets the request again.
 *   - A thread is searching. A woken thread takes many microseconds to arrive, during which every
 *     fork would be slow. So the owner mutes the request: it clears it and sets `has_muted_forks`,
 *     and the last thread to stop searching does step 8. */
void idle_serve_request(struct thread_state *thread) {
    ASSERT(thread_state_is_own(thread));
    struct scheduler *scheduler = thread->scheduler;
    forks_share_owner(&thread->forks);
    const uint64_t before = load_relaxed(&scheduler->worker_counts);
    const bool is_full = counts_active(before) >= scheduler->fence_below;
    const bool mutes = !is_full && scheduler->has_barrier && counts_searching(before) &&
                       ++thread->requests_served % SERVES_BEFORE_MUTING == 0;
    if (is_full || mutes) {
        store_relaxed(&thread->forks.request, 0);
        if (mutes)
            exchange(&scheduler->has_muted_forks, 1);
        /* Pairs with the fence of step 7: either that thread sees the cleared request and sets it
         * again, or this thread sees the new worker_counts. */
        fence_full();
        const uint64_t after = load_relaxed(&scheduler->worker_counts);
        if (counts_active(after) >= scheduler->workers || (mutes && counts_searching(after)))
            return;
        store_relaxed(&thread->forks.request, 1);
    }
    idle_wake(scheduler, thread);
}

static bool counts_has_surplus(const struct scheduler *scheduler, uint64_t counts) {
    return counts_idle(counts) && counts_idle(counts) + counts_active(counts) > scheduler->workers;
}

/* True if the parked thread has been removed from worker_counts, and must exit. */
static bool idle_retire(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    const uint64_t one_idle_thread = COUNTS_IDLE + COUNTS_THREAD;
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (!counts_has_surplus(scheduler, counts) ||
        !compare_swap(&scheduler->worker_counts, &counts, counts - one_idle_thread))
        return false;
    if (idle_unpark(thread, 0))
        return true;
    /* A waker chose this thread first, so the idle thread that was subtracted is another one, which
     * stays. Count it again. */
    fetch_add(&scheduler->worker_counts, one_idle_thread);
    return false;
}

bool idle_park(struct thread_state *thread, bool searching) {
    struct scheduler *scheduler = thread->scheduler;
    ASSERT(thread_state_is_own(thread) && load_relaxed(&thread->parking) == NOT_PARKED);
    exchange(&thread->parking, PARKED);
    /* Pairs with the fence in idle_stop_all: either that sees PARKED, or this sees `stopping`. */
    fence_full_after_swap();
    idle_subtract(scheduler, thread,
                  COUNTS_ACTIVE + (searching ? COUNTS_SEARCHING : 0) - COUNTS_IDLE);
    while (!load_relaxed(&scheduler->stopping)) {
        if (load_acquire(&thread->parking) != PARKED)
            return true;
        const bool surplus = counts_has_surplus(scheduler, load_relaxed(&scheduler->worker_counts));
        const bool is_timed = surplus || load_relaxed(&scheduler->trim_due_ms);
        count_one(&thread->counters[COUNT_SLEEPS]);
        if (futex_wait(&thread->parking, PARKED, is_timed ? IDLE_TIMEOUT_SECONDS : NEVER))
            continue;
        if (scheduler_is_trim_due(scheduler))
            idle_wake(scheduler, thread);
        else if (idle_retire(thread))
            break;
    }
    return false;
}

void idle_stop_all(struct scheduler *scheduler) {
    store_relaxed(&scheduler->stopping, 1);
    /* Pairs with the fence in idle_park. */
    fence_full();
    const uint32_t count = load_acquire(&scheduler->state_count);
    for (uint32_t index = 0; index < count; index++) {
        struct thread_state *thread = registry_at(scheduler, index);
        if (idle_unpark(thread, 0))
            futex_wake(&thread->parking);
    }
}
