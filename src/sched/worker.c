#include "sched/worker.h"

#include "base/clock.h"
#include "sched/backoff.h"
#include "sched/external.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/search.h"

#include <errno.h>

enum { ROUNDS_PER_FAIR_LOOK = 32 };

/* A thread that comes back from a wait takes its place again, and one of the rest must give way. */
HOT_INLINE bool worker_is_surplus(const struct scheduler *scheduler) {
    return UNLIKELY(counts_active(load_relaxed(&scheduler->worker_counts)) > scheduler->workers);
}

static void worker_run(struct thread_state *thread, const struct find *find) {
    store_relaxed(&thread->subject, find->intrusive_job ? NULL : find->work.owner);
    find_run(thread, find);
}

static void worker_run_while_there_is_work(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    void (*const run_work)(struct thread_state *, const struct work *) =
        scheduler->client->run_work;
    while (!worker_is_surplus(scheduler)) {
        struct find find;
        struct work work;
        const bool is_fair =
            UNLIKELY(++thread->rounds % ROUNDS_PER_FAIR_LOOK == 0) && search_fairly(thread, &find);
        if (!is_fair && search_nearby(thread, NULL, &work)) {
            store_relaxed(&thread->subject, work.owner);
            run_work(thread, &work);
        } else if (is_fair || search_once(thread, NULL, &find)) {
            worker_run(thread, &find);
        } else {
            return;
        }
    }
}

/* Spins until there is work; false if none came. While every place is taken, nobody needs to know
 * that we search, and the worker counts, which every push reads, is left alone. */
static bool worker_search(struct thread_state *thread, uint64_t spin_ns, bool *searching,
                          struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    const uint64_t counts = load_relaxed(&scheduler->worker_counts);
    if (!*searching) {
        if (counts_active(counts) > scheduler->workers ||
            counts_searching(counts) >= scheduler->cpus)
            return false;
        *searching = counts_active(counts) < scheduler->workers;
        if (*searching)
            fetch_add(&scheduler->worker_counts, COUNTS_SEARCHING);
    }
    const uint64_t began = clock_rough_ns();
    do {
        if (search_once(thread, NULL, find))
            return true;
    } while (!load_relaxed(&scheduler->draining) && search_spin(scheduler, began, spin_ns));
    return false;
}

static void worker_main(void *subject) {
    struct thread_state *thread = subject;
    struct scheduler *scheduler = thread->scheduler;
    thread_state_occupy(thread);
    own_states.home = thread;
    own_states.recent_id = 0;
    struct backoff backoff = {0};
    for (bool searching = true;;) {
        struct find find;
        if (worker_search(thread, backoff_spin_ns(&backoff), &searching, &find)) {
            backoff_found(&backoff, clock_rough_ns());
            if (searching)
                idle_step_back(scheduler, thread, COUNTS_SEARCHING);
            searching = false;
            thread->rounds = 0;
            worker_run(thread, &find);
            worker_run_while_there_is_work(thread);
            /* Resting can end a group, and so queue its continuations for the search to find. */
            store_relaxed(&thread->subject, NULL);
            scheduler->client->rest(thread);
            backoff_rest(&backoff, thread->rounds, find.fork != NULL);
        } else if (idle_park(thread, searching)) {
            searching = true;
            thread->victim = load_relaxed(&thread->victim_hint);
            backoff_woken(thread);
        } else {
            break;
        }
    }
    own_states.home = NULL;
    own_states.recent_id = 0;
    thread_state_vacate(thread);
}

int worker_start(struct scheduler *scheduler) {
    struct thread_state *thread = registry_register(scheduler, true);
    if (!thread)
        return ENOMEM;
    const int error =
        thread_set_start(&scheduler->threads, "w", thread->index, worker_main, thread);
    if (error)
        thread_state_vacate(thread);
    return error;
}
