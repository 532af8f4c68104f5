#include "sched/thread_wait.h"

#include "base/clock.h"
#include "sched/backoff.h"
#include "sched/blocking.h"
#include "sched/external.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/search.h"
#include "sched/standby.h"

#define FIRST_POLL_SECONDS 1e-4
#define LONGEST_POLL_SECONDS 4e-3
#define RETRY_SECONDS 5e-3

static void thread_wait_spin(struct thread_wait *waiting) {
    uint64_t began = clock_rough_ns();
    while (!sleeper_events(waiting->sleeper)) {
        if (waiting->help && waiting->help(waiting))
            began = clock_rough_ns();
        else if (!backoff_spin(waiting->scheduler, began,
                               backoff_spin_ns(waiting->scheduler, NULL)))
            return;
    }
}

static void thread_wait_sleep_counted(struct sleeper *sleeper, double seconds) {
    struct blocking_pool *blocking = own_states.blocking_pool;
    const bool may_sleep = blocking ? blocking_begin_wait(blocking) : step_thread_before_wait();
    sleeper_sleep(sleeper, may_sleep || seconds < RETRY_SECONDS ? seconds : RETRY_SECONDS);
    if (blocking && may_sleep)
        blocking_end_wait(blocking);
}

static void thread_wait_sleep_listed(const struct thread_wait *waiting, double seconds) {
    struct long_waits *waits = &waiting->scheduler->long_waits;
    const double most =
        waiting->long_wait
            ? long_wait_before_sleep(waits, waiting->long_wait, waiting->sleeper, waiting->deadline)
            : NEVER;
    thread_wait_sleep_counted(waiting->sleeper, most < seconds ? most : seconds);
    if (waiting->long_wait)
        long_wait_after_sleep(waits, waiting->long_wait);
}

static void thread_wait_sleep_with_state(const struct thread_wait *waiting,
                                         struct thread_state *thread, double seconds) {
    const struct trace_session *session = &thread->scheduler->trace;
    trace_observe(session, &thread->trace, (bobbin_event){.kind = BOBBIN_EVENT_SLEEP});
    registry_begin_sleep(thread);
    thread_wait_sleep_listed(waiting, seconds);
    registry_end_sleep(thread);
    trace_observe(session, &thread->trace, (bobbin_event){.kind = BOBBIN_EVENT_WAKE});
}

/* Sleeps once, for at most `seconds`. `thread` is the caller's, or NULL. False if the wait is over.
 */
static bool thread_wait_sleep(struct thread_wait *waiting, struct thread_state *thread,
                              double seconds) {
    const double left = clock_until(waiting->deadline);
    if (left <= 0)
        return false;
    if (!waiting->before_sleep || waiting->before_sleep(waiting)) {
        if (thread)
            thread_wait_sleep_with_state(waiting, thread, left < seconds ? left : seconds);
        else
            thread_wait_sleep_listed(waiting, left < seconds ? left : seconds);
    }
    if (waiting->after_sleep)
        waiting->after_sleep(waiting);
    return !sleeper_events(waiting->sleeper);
}

/* No spare thread replaces an external thread, so while the pool is busy it polls for work to help
 * with. An idle pool produces no work, so then it sleeps without polling. The more threads poll,
 * the less often each does, so that together they use no more CPU time than one. */
static void thread_wait_as_external(struct thread_wait *waiting) {
    struct scheduler *scheduler = waiting->scheduler;
    struct thread_state *thread = thread_state_if_any(scheduler);
    const uint32_t polls = waiting->is_polling;
    if (polls)
        fetch_add(&scheduler->pollers, 1);
    for (double interval = FIRST_POLL_SECONDS;;) {
        const bool may_help = polls && counts_active(load_relaxed(&scheduler->worker_counts));
        if (!thread_wait_sleep(waiting, thread, may_help ? interval : NEVER))
            break;
        if (waiting->help && waiting->help(waiting)) {
            thread_wait_spin(waiting);
            interval = FIRST_POLL_SECONDS;
        } else if (interval < LONGEST_POLL_SECONDS * load_relaxed(&scheduler->pollers)) {
            interval *= 2;
        }
    }
    if (polls)
        fetch_sub(&scheduler->pollers, 1U);
}

/* The last resort when no thread can be started. Running unrelated work on top of a wait may
 * deadlock, but leaving it queued certainly does. False if it found nothing that it can take: its
 * own forks, for example, count as queued work. */
static bool thread_wait_run_anything(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    fetch_add(&scheduler->worker_counts, COUNTS_ACTIVE);
    struct find find;
    bool found = false;
    for (uint32_t looks = load_relaxed(&scheduler->states_made) + 1; !found && looks; looks--)
        found = search_once(thread, NULL, &find);
    if (found) {
        /* Other waiters must not take this work's forks for parts of the interrupted job. */
        void *fork_owner = exchange(&thread->fork_owner, NULL);
        find_run(thread, &find);
        scheduler->client->rest(thread);
        store_relaxed(&thread->fork_owner, fork_owner);
    }
    idle_subtract(scheduler, thread, COUNTS_ACTIVE);
    return found;
}

/* Sleeps once, in a pool that has no other thread that is running or idle. See standby.h. */
static bool thread_wait_stand_by(struct thread_wait *waiting, struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    const uint32_t failures = load_acquire(&scheduler->start_failures);
    if (!registry_has_work(scheduler))
        idle_ensure_spare(scheduler);
    else if (!idle_wake(scheduler, thread) && thread_state_has_room(thread) &&
             thread_wait_run_anything(thread))
        return thread_wait_sleep(waiting, NULL, 0);
    struct standby standby = {.sleeper = waiting->sleeper};
    if (!standby_join(scheduler, &standby, failures))
        return thread_wait_sleep(waiting, thread, RETRY_SECONDS);
    const bool is_waiting = thread_wait_sleep(waiting, thread, NEVER);
    standby_leave(scheduler, &standby);
    return is_waiting;
}

static void thread_wait_as_worker(struct thread_wait *waiting, struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    ASSERT(thread_state_is_own(thread) && thread->is_worker);
    forks_publish_owner(&thread->forks);
    idle_subtract(scheduler, thread, COUNTS_ACTIVE);
    for (bool is_waiting = true; is_waiting;) {
        const uint64_t counts = load_relaxed(&scheduler->worker_counts);
        is_waiting = counts_idle(counts) || counts_active(counts) > counts_searching(counts)
                         ? thread_wait_sleep(waiting, thread, NEVER)
                         : thread_wait_stand_by(waiting, thread);
    }
    fetch_add(&scheduler->worker_counts, COUNTS_ACTIVE);
}

/* Other threads read `blocked_since` to stop keeping a guard for a coroutine that cannot run. */
static void thread_wait_block(struct thread_wait *waiting) {
    if (waiting->before_block)
        waiting->before_block(waiting);
    struct thread_state *shown_in =
        waiting->shown_target ? thread_state_in(waiting->scheduler) : NULL;
    if (shown_in) {
        store_relaxed(&shown_in->waiting_thread_id, os_thread_id());
        store_release(&shown_in->waits_for, (void *)waiting->shown_target);
    }
    struct thread_state *thread =
        waiting->is_idle ? NULL : thread_state_if_any((struct scheduler *)waiting->scheduler);
    const bool is_outermost = thread && !load_relaxed(&thread->blocked_since);
    if (is_outermost)
        store_relaxed(&thread->blocked_since, clock_now_us());
    if (own_states.pool_thread)
        thread_wait_as_worker(waiting, own_states.pool_thread);
    else
        thread_wait_as_external(waiting);
    if (is_outermost)
        store_relaxed(&thread->blocked_since, 0);
    if (shown_in)
        store_relaxed(&shown_in->waits_for, NULL);
}

uint32_t thread_wait_run(struct thread_wait *waiting) {
    thread_wait_spin(waiting);
    if (!sleeper_events(waiting->sleeper))
        thread_wait_block(waiting);
    return sleeper_events(waiting->sleeper);
}
