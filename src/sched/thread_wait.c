#include "sched/thread_wait.h"

#include "base/clock.h"
#include "sched/external.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/search.h"

#define FIRST_NAP_SECONDS 1e-4
#define LONGEST_NAP_SECONDS 4e-3
#define COVER_POLL_SECONDS 5e-3

static void thread_wait_spin(struct thread_wait *thread_wait) {
    uint64_t began = clock_rough_ns();
    while (!sleeper_events(thread_wait->sleeper)) {
        if (thread_wait->help && thread_wait->help(thread_wait))
            began = clock_rough_ns();
        else if (!search_spin(thread_wait->scheduler, began, SPIN_NS))
            return;
    }
}

/* Sleeps once, for at most `seconds`. False if the wait is over. */
static bool thread_wait_sleep(struct thread_wait *thread_wait, double seconds) {
    const double left = clock_until(thread_wait->deadline);
    if (left <= 0)
        return false;
    if (!thread_wait->before_sleep || thread_wait->before_sleep(thread_wait))
        sleeper_sleep(thread_wait->sleeper, left < seconds ? left : seconds);
    if (thread_wait->after_sleep)
        thread_wait->after_sleep(thread_wait);
    return !sleeper_events(thread_wait->sleeper);
}

/* No thread stands in for a external thread, so while the pool is busy it looks now and then for
 * work to help with. An idle pool makes none, and is left in peace. */
static void thread_wait_as_external(struct thread_wait *thread_wait) {
    for (double nap = FIRST_NAP_SECONDS;;) {
        const bool may_help = thread_wait->naps &&
                              counts_active(load_relaxed(&thread_wait->scheduler->worker_counts));
        if (!thread_wait_sleep(thread_wait, may_help ? nap : NEVER))
            return;
        if (thread_wait->help && thread_wait->help(thread_wait)) {
            thread_wait_spin(thread_wait);
            nap = FIRST_NAP_SECONDS;
        } else if (nap < LONGEST_NAP_SECONDS) {
            nap *= 2;
        }
    }
}

/* The last resort, when no thread can be started: unrelated work on top of a wait may deadlock, but
 * work that nobody runs surely does. False if it found none: its own forks, say, are not for it. */
static bool thread_wait_run_anything(struct thread_state *home) {
    struct scheduler *scheduler = home->scheduler;
    fetch_add(&scheduler->worker_counts, COUNTS_ACTIVE);
    struct find find;
    bool found = false;
    for (uint32_t looks = load_acquire(&scheduler->state_count); !found && looks; looks--)
        found = search_once(home, NULL, &find);
    if (found) {
        /* Nobody may take the forks of this work for part of what we were running. */
        void *subject = exchange(&home->subject, NULL);
        find_run(home, &find);
        scheduler->client->rest(home);
        store_relaxed(&home->subject, subject);
    }
    idle_step_back(scheduler, home, COUNTS_ACTIVE);
    return found;
}

/* Whoever queues work cannot wait for a thread to become available. So a pool thread sleeps for
 * good only once it has seen another that is running or idle; until then it keeps watch itself. */
static void thread_wait_as_worker(struct thread_wait *thread_wait, struct thread_state *home) {
    struct scheduler *scheduler = home->scheduler;
    forks_share_owner(&home->forks);
    idle_step_back(scheduler, home, COUNTS_ACTIVE);
    for (bool waiting = true; waiting;) {
        const uint64_t counts = load_acquire(&scheduler->worker_counts);
        double seconds = NEVER;
        if (!counts_idle(counts) && counts_active(counts) == counts_searching(counts)) {
            seconds = COVER_POLL_SECONDS;
            if (!registry_has_work(scheduler)) {
                idle_keep_one_ready(scheduler);
            } else if (!idle_wake(scheduler, home) && thread_state_has_room(home) &&
                       thread_wait_run_anything(home)) {
                seconds = 0;
            }
        }
        waiting = thread_wait_sleep(thread_wait, seconds);
    }
    fetch_add(&scheduler->worker_counts, COUNTS_ACTIVE);
}

uint32_t thread_wait_run(struct thread_wait *thread_wait) {
    thread_wait_spin(thread_wait);
    if (!sleeper_events(thread_wait->sleeper)) {
        if (own_states.home)
            thread_wait_as_worker(thread_wait, own_states.home);
        else
            thread_wait_as_external(thread_wait);
    }
    return sleeper_events(thread_wait->sleeper);
}

struct join_thread_wait {
    struct thread_wait thread_wait;
    struct thread_state *thread;
    const struct fork *stolen;
};

static bool help_thief(struct thread_wait *thread_wait) {
    const struct join_thread_wait *join =
        CONTAINER_OF(thread_wait, struct join_thread_wait, thread_wait);
    struct find find;
    if (!search_behind(join->thread, join->stolen, &find))
        return false;
    find_run(join->thread, &find);
    return true;
}

void thread_wait_join_stolen(struct thread_state *thread, uint32_t depth) {
    struct fork *stolen = &thread->forks.slots[depth];
    struct join_thread_wait join = {
        .thread_wait = {.scheduler = thread->scheduler,
                        .sleeper = &stolen->done,
                        .deadline = NEVER,
                        .naps = thread_state_has_room(thread),
                        .help = thread_state_has_room(thread) ? help_thief : NULL},
        .thread = thread,
        .stolen = stolen};
    thread_wait_run(&join.thread_wait);
    forks_retire_owner(&thread->forks, depth);
}
