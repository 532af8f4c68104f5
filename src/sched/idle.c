#include "sched/idle.h"

#include "base/barrier.h"
#include "base/clock.h"
#include "base/tick.h"
#include "sched/registry.h"
#include "sched/standby.h"

#include <bobbin/result.h>
#include <errno.h>
#include <string.h>

#define IDLE_TIMEOUT_SECONDS 1.0
#ifndef FENCES_PER_BARRIER
#define FENCES_PER_BARRIER 2048
#endif
/* A thread takes about five times as long to arrive as the call that wakes it. The simulator's
 * `short-loop` shows the effect. */
enum { WAKES_PER_SEARCHER = 4 };

/* ---- Waking ---- */

/* True if the caller has cleared the thread's bit in `parked`, and so must call idle_unpark. */
static bool idle_claim(struct thread_state *thread) {
    const uint64_t bit = thread_state_bit(thread);
    uint64_t parked = load_relaxed(&thread->masks->parked);
    while (parked & bit)
        if (compare_swap(&thread->masks->parked, &parked, parked - bit))
            return true;
    return false;
}

/* Claims the parked thread with the lowest index from `first` on. NULL if there is none. */
static struct thread_state *idle_claim_from(struct scheduler *scheduler, uint32_t first) {
    const uint32_t made = load_acquire(&scheduler->states_made);
    for (; first < made; first += 64 - first % 64) {
        const struct state_masks *masks = registry_at(scheduler, first - first % 64)->masks;
        for (uint64_t parked; (parked = load_acquire(&masks->parked) >> first % 64);) {
            struct thread_state *thread =
                registry_at(scheduler, first + count_trailing_zeros(parked));
            if (idle_claim(thread))
                return thread;
        }
    }
    return NULL;
}

static void idle_unpark(struct thread_state *thread, enum parking parking, uint32_t victim_hint) {
    store_relaxed(&thread->victim_hint, victim_hint);
    store_release(&thread->parking, parking);
    if (thread != own_states.pool_thread)
        futex_wake(&thread->parking);
}

/* The second half of step 4. The caller has subtracted one idle thread, and a thread sets its bit
 * before it is counted as idle, so this ends unless the pool is stopping. Choosing the lowest index
 * keeps a few threads' caches warm, and prefers workers to spare threads. */
static void idle_unpark_one(struct scheduler *scheduler, uint32_t victim_hint) {
    struct thread_state *thread;
    while (!(thread = idle_claim_from(scheduler, 0)) && !load_relaxed(&scheduler->stopping))
        spin_pause();
    if (thread)
        idle_unpark(thread, NOT_PARKED, victim_hint);
}

static void idle_unpark_for(struct scheduler *scheduler, struct thread_state *waker) {
    /* A thread that wakes itself keeps its next victim. If it began at its own index each time, its
     * bounded search might never reach the work. */
    if (waker && waker->is_worker && idle_claim(waker)) {
        idle_unpark(waker, NOT_PARKED, waker->victim);
        return;
    }
    if (waker)
        count_one(&waker->counters[COUNT_WAKES]);
    idle_unpark_one(scheduler, waker ? waker->index : 0);
}

static uint64_t counts_after_wake(uint64_t counts) {
    return counts - COUNTS_IDLE + COUNTS_SEARCHING + COUNTS_ACTIVE;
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

static void idle_wake_for_tick(struct step_call *call) {
    struct scheduler *scheduler = CONTAINER_OF(call, struct scheduler, spare_call);
    exchange(&scheduler->spare_call_is_posted, 0);
    if (registry_has_work(scheduler))
        idle_wake(scheduler, NULL);
}

/* Starting a thread waits for others, so a tick has the step thread do steps 3 and 4. False if the
 * caller must do them itself. */
static RARE bool idle_leave_to_step_thread(struct scheduler *scheduler) {
    if (own_states.pool_thread || !step_thread_serves_ticks(&scheduler->step_thread))
        return false;
    if (!exchange(&scheduler->spare_call_is_posted, 1)) {
        scheduler->spare_call.run = idle_wake_for_tick;
        step_thread_post(&scheduler->step_thread, &scheduler->spare_call);
    }
    return true;
}

static OUT_OF_LINE bool idle_provide_searcher(struct scheduler *scheduler,
                                              struct thread_state *waker, uint64_t counts) {
    for (bool may_start = true; counts_need_searcher(scheduler, counts);) {
        if (counts_idle(counts)) {
            if (!compare_swap(&scheduler->worker_counts, &counts, counts_after_wake(counts)))
                continue;
            idle_unpark_for(scheduler, waker);
            break;
        }
        /* Going past the cap is reported, so the work must not have been taken meanwhile. */
        if (counts_threads(counts) >= scheduler->thread_cap &&
            (counts_active(counts) || !registry_has_work(scheduler)))
            break;
        if (current_tick && idle_leave_to_step_thread(scheduler))
            break;
        if (!may_start || counts_threads(counts) >= MOST_THREADS) {
            standby_alert(scheduler);
            return false;
        }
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

bool idle_wake(struct scheduler *scheduler, struct thread_state *waker) {
    /* Step 3. Pairs with the fence of step 7. */
    fence_full();
    const uint64_t counts = load_relaxed(&scheduler->worker_counts);
    return !counts_need_searcher(scheduler, counts) ||
           idle_provide_searcher(scheduler, waker, counts);
}

bool idle_wake_parked(struct scheduler *scheduler, uint32_t victim_hint) {
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    while (counts_idle(counts) && counts_active(counts) < load_relaxed(&scheduler->slots))
        if (compare_swap(&scheduler->worker_counts, &counts, counts_after_wake(counts))) {
            idle_unpark_one(scheduler, victim_hint);
            return true;
        }
    return false;
}

void idle_ensure_spare(struct scheduler *scheduler) {
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (!counts_active(counts) && !counts_idle(counts) &&
        counts_threads(counts) < scheduler->thread_cap &&
        compare_swap(&scheduler->worker_counts, &counts, counts + COUNTS_NEW_THREAD) &&
        !idle_start_spare(scheduler, counts))
        idle_subtract(scheduler, NULL, 0);
}

/* ---- Giving up a slot or a search ---- */

/* Step 8. False if `push_mode` was even, or another thread has made it so. */
static bool idle_end_unfenced_pushes(struct scheduler *scheduler) {
    uint32_t mode = load_relaxed(&scheduler->push_mode);
    if (mode % 2 == 0 || !compare_swap(&scheduler->push_mode, &mode, mode + 1))
        return false;
    /* Pairs with the fence in idle_clear_request. */
    fence_full_after_rmw();
    struct listed_walk walk = {0};
    for (struct thread_state *thread; (thread = registry_next(scheduler, &walk));)
        if (!load_relaxed(&thread->forks.request))
            store_relaxed(&thread->forks.request, 1);
    /* Pairs with the light fences in idle_notify and forks_push_owner. */
    barrier_heavy();
    return true;
}

void idle_require_fences(struct thread_state *thread) {
    /* A thread that did step 9 before the barrier may have missed an item. */
    if (idle_end_unfenced_pushes(thread->scheduler) && registry_has_work(thread->scheduler))
        idle_wake(thread->scheduler, thread);
}

void idle_subtract(struct scheduler *scheduler, struct thread_state *thread, uint64_t change) {
    const uint64_t counts = fetch_sub(&scheduler->worker_counts, change) - change;
    ASSERT(counts_searching(counts) <= counts_active(counts));
    ASSERT(counts_active(counts) <= MOST_THREADS);
    /* Step 7. Pairs with the fence of step 3, and with itself after a change of `slots` or of
     * `push_mode`. */
    fence_full_after_rmw();
    if (counts_need_searcher(scheduler, counts)) {
        idle_end_unfenced_pushes(scheduler);
        if (registry_has_work(scheduler))
            idle_wake(scheduler, thread);
    }
    if (!counts_active(counts) && load_relaxed(&scheduler->draining)) {
        fetch_add(&scheduler->quiescence, 1);
        futex_wake(&scheduler->quiescence);
    }
}

void idle_stop_searching(struct thread_state *thread, uint32_t victim, uint64_t backlog) {
    struct scheduler *scheduler = thread->scheduler;
    for (unsigned wakes = 0; wakes < WAKES_PER_SEARCHER; wakes++) {
        /* The other searchers will take some of the backlog. One CPU is left for the thread that
         * queued it. */
        const uint64_t counts = load_relaxed(&scheduler->worker_counts);
        if (backlog < counts_searching(counts) || counts_active(counts) + 1 >= scheduler->cpus ||
            !idle_wake_parked(scheduler, victim))
            break;
        count_one(&thread->counters[COUNT_WAKES]);
    }
    idle_subtract(scheduler, thread, COUNTS_SEARCHING);
}

/* ---- Pushing ---- */

/* Steps 10 and 11. */
static void idle_count_fence(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    uint32_t mode = load_relaxed(&scheduler->push_mode);
    thread->fenced_pushes = thread->fenced_in == mode ? thread->fenced_pushes + 1 : 1;
    thread->fenced_in = mode;
    if (thread->fenced_pushes >= FENCES_PER_BARRIER && mode % 2 == 0 && scheduler->has_barrier &&
        compare_swap(&scheduler->push_mode, &mode, mode + 1))
        idle_subtract(scheduler, thread, 0);
}

void idle_notify_fenced(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    /* Step 3. Pairs with the fence of step 7. */
    fence_full();
    const uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (counts_need_searcher(scheduler, counts))
        idle_provide_searcher(scheduler, thread, counts);
    else
        idle_count_fence(thread);
}

/* False if `push_mode` has become even, so that the request must stay set. */
static bool idle_clear_request(struct thread_state *thread) {
    store_relaxed(&thread->forks.request, 0);
    /* Pairs with the fence in step 8: either that thread sees the cleared request and sets it
     * again, or this thread sees the new push_mode. */
    fence_full();
    if (load_relaxed(&thread->scheduler->push_mode) % 2)
        return true;
    store_relaxed(&thread->forks.request, 1);
    return false;
}

/* While `push_mode` is even, `request` stays set, so that each fork does steps 3 and 4. While it is
 * odd, only a thief sets the request, and the owner clears it once it has published its forks. */
void idle_serve_request(struct thread_state *thread) {
    ASSERT(thread_state_is_own(thread));
    struct scheduler *scheduler = thread->scheduler;
    const bool is_fenced = load_relaxed(&scheduler->push_mode) % 2 == 0;

    forks_publish_owner(&thread->forks);
    if (UNLIKELY(thread_state_priority(thread) != PRIORITY_NORMAL))
        registry_set_hint(scheduler, thread_state_priority(thread));
    if (is_fenced || !idle_clear_request(thread))
        idle_notify_fenced(thread);
    turn_point(TURN_CALL);
}

/* ---- Parking ---- */

static bool counts_have_surplus(const struct scheduler *scheduler, uint64_t counts) {
    return counts_idle(counts) && counts_idle(counts) + counts_active(counts) > scheduler->workers;
}

/* Tells a parked spare thread to exit, if the pool has too many threads: the caller if it is a
 * spare, or else any. The first `workers` threads never retire, so that a program can pin them. */
static bool idle_retire_spare(struct thread_state *caller) {
    struct scheduler *scheduler = caller->scheduler;
    const uint64_t one_idle_thread = COUNTS_IDLE + COUNTS_THREAD;
    uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (!counts_have_surplus(scheduler, counts) ||
        !compare_swap(&scheduler->worker_counts, &counts, counts - one_idle_thread))
        return false;
    struct thread_state *spare = caller;
    if (caller->index < scheduler->workers)
        spare = idle_claim_from(scheduler, scheduler->workers);
    else if (!idle_claim(caller))
        spare = NULL;
    if (spare) {
        idle_unpark(spare, RETIRED, 0);
        return true;
    }
    /* There was none to claim, so the thread that was subtracted stays. Count it again. */
    idle_subtract(scheduler, caller, 0 - one_idle_thread);
    /* The others may have seen no surplus meanwhile, and now sleep with no time-out. A worker
     * counts again before it sleeps, but a spare may have been told to exit. So it wakes one. */
    if (caller->index >= scheduler->workers)
        idle_wake_parked(scheduler, 0);
    return false;
}

static void idle_sleep(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    const bool is_timed = load_relaxed(&scheduler->trim_due_ms) ||
                          counts_have_surplus(scheduler, load_relaxed(&scheduler->worker_counts));
    count_one(&thread->counters[COUNT_SLEEPS]);
    trace_observe(&scheduler->trace, &thread->trace, (bobbin_event){.kind = BOBBIN_EVENT_SLEEP});
    const bool is_woken =
        futex_wait(&thread->parking, PARKED, is_timed ? IDLE_TIMEOUT_SECONDS : NEVER);
    trace_observe(&scheduler->trace, &thread->trace, (bobbin_event){.kind = BOBBIN_EVENT_WAKE});
    if (is_woken)
        return;
    while (idle_retire_spare(thread) && thread->index < scheduler->workers) {
    }
    if (scheduler_is_trim_due(scheduler))
        idle_wake_parked(scheduler, 0);
}

bool idle_park(struct thread_state *thread, bool searching) {
    struct scheduler *scheduler = thread->scheduler;
    ASSERT(thread_state_is_own(thread) && load_relaxed(&thread->parking) != PARKED);
    registry_begin_sleep(thread);
    store_relaxed(&thread->parking, PARKED);
    fetch_add(&thread->masks->parked, thread_state_bit(thread));
    idle_subtract(scheduler, thread,
                  COUNTS_ACTIVE + (searching ? COUNTS_SEARCHING : 0) - COUNTS_IDLE);
    /* The fence of step 7 pairs with the one in idle_stop_all: either that thread sees the bit, or
     * this one sees `stopping`. */
    uint32_t parking = PARKED;
    while (!load_relaxed(&scheduler->stopping) &&
           (parking = load_acquire(&thread->parking)) == PARKED)
        idle_sleep(thread);
    registry_end_sleep(thread);
    return parking == NOT_PARKED;
}

void idle_stop_all(struct scheduler *scheduler) {
    store_relaxed(&scheduler->stopping, 1);
    /* Pairs with the fence of step 7; see idle_park. */
    fence_full();
    for (struct thread_state *thread; (thread = idle_claim_from(scheduler, 0));)
        idle_unpark(thread, RETIRED, 0);
}
