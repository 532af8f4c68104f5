#include "model/rig.h"

static void leave_runner(struct thread_state *thread) {
    (void)thread;
}

static void run_fork(struct thread_state *thread, const struct fork *fork) {
    (void)thread;
    fork->run(fork->arg);
}

void rig_start(struct rig *rig, uint32_t workers, uint64_t counts) {
    static const struct scheduler_client client = {.thread_state_size = sizeof(struct thread_state),
                                                   .prepare = leave_runner,
                                                   .dispose = leave_runner,
                                                   .run_fork = run_fork};
    struct scheduler *scheduler = &rig->scheduler;
    *rig = (struct rig){.scheduler.client = &client};
    settings.never_times_out = true;
    require(scheduler_start(scheduler) == 0);
    scheduler->workers = workers;
    if (scheduler->has_barrier)
        scheduler->announce_below = workers;
    store_relaxed(&scheduler->worker_counts, counts);
    rig->own = registry_register(scheduler, true);
    rig->other = registry_register(scheduler, true);
}

void rig_stop(struct rig *rig) {
    scheduler_stop(&rig->scheduler);
    scheduler_dispose(&rig->scheduler);
}
