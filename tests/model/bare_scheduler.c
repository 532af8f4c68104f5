#include "model/bare_scheduler.h"

static void ignore_thread_state(struct thread_state *thread) {
    (void)thread;
}

static void run_fork(struct thread_state *thread, const struct fork *fork) {
    (void)thread;
    fork->run(fork->arg);
}

static bool is_never_stale(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    (void)work;
    return false;
}

void bare_scheduler_start(struct bare_scheduler *bare, uint32_t workers, uint64_t counts) {
    static const struct scheduler_client client = {.thread_state_size = sizeof(struct thread_state),
                                                   .prepare = ignore_thread_state,
                                                   .dispose = ignore_thread_state,
                                                   .rest = ignore_thread_state,
                                                   .stale = {is_never_stale},
                                                   .run_fork = run_fork};
    struct scheduler *scheduler = &bare->scheduler;
    *bare = (struct bare_scheduler){.scheduler.client = &bare->client, .client = client};
    settings.never_times_out = true;
    require(scheduler_start(scheduler) == 0);
    scheduler->workers = workers;
    store_relaxed(&scheduler->slots, workers);
    /* Pushes may be unfenced only while no searcher is needed. */
    if (scheduler->has_barrier && !counts_need_searcher(scheduler, counts))
        store_relaxed(&scheduler->push_mode, engine_random(2));
    store_relaxed(&scheduler->worker_counts, counts);
    bare->own = registry_register(scheduler, true);
    bare->other = registry_register(scheduler, true);
}

void bare_scheduler_stop(struct bare_scheduler *bare) {
    scheduler_stop(&bare->scheduler);
    scheduler_dispose(&bare->scheduler);
}
