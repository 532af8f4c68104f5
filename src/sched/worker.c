#include "sched/worker.h"

#include "base/clock.h"
#include "sched/backoff.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/search.h"
#include "sched/trim.h"

enum { JOBS_PER_FAIR_SEARCH = 32 };

/* A thread that returns from a wait becomes active even if no slot is free, and the number of slots
 * can fall. The first worker to notice the excess then parks. */
HOT_INLINE bool worker_is_surplus(const struct scheduler *scheduler) {
    return UNLIKELY(counts_active(load_relaxed(&scheduler->worker_counts)) >
                    load_relaxed(&scheduler->slots));
}

static void worker_run(struct thread_state *thread, const struct find *find) {
    store_relaxed(&thread->fork_owner, find->work.owner);
    find_run(thread, find);
}

static OUT_OF_LINE bool worker_take_fairly(struct thread_state *thread, struct find *find) {
    trim_if_due(thread->scheduler);
    return search_fairly(thread, find);
}

static void worker_run_while_there_is_work(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    void (*const run_work)(struct thread_state *, const struct work *) =
        scheduler->client->run_work;
    while (!worker_is_surplus(scheduler)) {
        struct find find;
        struct work work;
        const bool is_fair = UNLIKELY(++thread->jobs_taken % JOBS_PER_FAIR_SEARCH == 0) &&
                             worker_take_fairly(thread, &find);
        if (!is_fair && search_nearby(thread, NULL, &work)) {
            store_relaxed(&thread->fork_owner, work.owner);
            run_work(thread, &work);
        } else if (is_fair || search_once(thread, NULL, &find)) {
            worker_run(thread, &find);
        } else {
            return;
        }
    }
}

/* Spins until it finds work; false if there was none. While every slot is taken, no pusher would
 * wake a thread anyway. The worker then does not count itself as searching, which saves writing
 * worker_counts, a word that every push reads. */
static bool worker_search(struct thread_state *thread, uint64_t spin_ns, bool *searching,
                          struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    const uint64_t counts = load_relaxed(&scheduler->worker_counts);
    const uint32_t slots = load_relaxed(&scheduler->slots);
    if (!*searching) {
        if (counts_active(counts) > slots || counts_searching(counts) >= scheduler->cpus)
            return false;
        *searching = counts_active(counts) < slots;
        if (*searching)
            fetch_add(&scheduler->worker_counts, COUNTS_SEARCHING);
    }
    const uint64_t began = clock_rough_ns();
    do {
        if (search_once(thread, NULL, find))
            return true;
    } while (!load_relaxed(&scheduler->draining) && backoff_spin(scheduler, began, spin_ns));
    return false;
}

static void worker_stop_searching(struct thread_state *thread, const struct find *find) {
    const uint64_t counts = load_relaxed(&thread->scheduler->worker_counts);
    const bool could_wake = find->victim && counts_idle(counts);
    idle_stop_searching(thread, could_wake ? find->victim->index : 0,
                        could_wake ? find_backlog(find) : 0);
}

/* Runs what the search found, and then whatever else there is. */
static void worker_work(struct thread_state *thread, const struct find *find,
                        struct backoff *backoff) {
    thread->jobs_taken = 0;
    worker_run(thread, find);
    worker_run_while_there_is_work(thread);
    store_relaxed(&thread->fork_owner, NULL);
    /* This can end a group and queue its continuations, which the next search finds. */
    thread->scheduler->client->rest(thread);
    trim_own_deques(thread);
    backoff_after_work(backoff, thread->jobs_taken, find->kind != FOUND_WORK);
}

void worker_main(void *argument) {
    struct thread_state *thread = argument;
    thread_state_bind(thread);
    own_states.pool_thread = thread;
    own_states.recent_id = 0;
    struct backoff backoff = {0};
    for (bool searching = true;;) {
        struct find find;
        trim_if_due(thread->scheduler);
        if (worker_search(thread, backoff_spin_ns(thread->scheduler, &backoff), &searching,
                          &find)) {
            backoff_found(&backoff, clock_rough_ns());
            if (searching)
                worker_stop_searching(thread, &find);
            searching = false;
            worker_work(thread, &find, &backoff);
        } else if (idle_park(thread, searching)) {
            searching = true;
            thread->victim = load_relaxed(&thread->victim_hint);
        } else {
            break;
        }
    }
    own_states.pool_thread = NULL;
    own_states.recent_id = 0;
}

void worker_after_stop(const struct thread_role *role) {
    if (role->body == worker_main)
        registry_unregister(role->subject);
}
