#include "sched/scheduler.h"

#include "base/barrier.h"
#include "base/spin.h"
#include "sched/external.h"
#include "sched/idle.h"
#include "sched/registry.h"
#include "sched/worker.h"

int scheduler_start(struct scheduler *scheduler) {
    scheduler->worker_main = worker_main;
    scheduler->threads.after_stop = worker_after_stop;
    /* Before any thread starts: with a second thread, the kernel takes milliseconds to register. */
    scheduler->has_barrier = !scheduler->threads.takes_turns && barrier_register();
    store_relaxed(&scheduler->slots, scheduler->workers);
    list_init(&scheduler->intrusive_jobs);
    list_init(&scheduler->standby);
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        list_init(&scheduler->preempted[priority]);
    os_mutex_init(&scheduler->lists_lock);
    os_mutex_init(&scheduler->registry_lock);
    os_mutex_init(&scheduler->trim_lock);
    thread_set_init(&scheduler->threads);
    long_waits_init(&scheduler->long_waits, &scheduler->threads);
    step_thread_init(&scheduler->step_thread, &scheduler->threads, &scheduler->reporter);
    int error = external_add_scheduler(scheduler);
    for (uint32_t started = 0; !error && started < scheduler->workers; started++) {
        fetch_add(&scheduler->worker_counts, COUNTS_NEW_THREAD);
        error = idle_start_thread(scheduler);
        if (error)
            fetch_sub(&scheduler->worker_counts, COUNTS_NEW_THREAD);
    }
    thread_set_wait_started(&scheduler->threads);
    return error;
}

void scheduler_set_slots(struct scheduler *scheduler, uint32_t slots) {
    ASSERT(slots >= 1 && slots <= scheduler->workers);
    store_relaxed(&scheduler->slots, slots);
    idle_subtract(scheduler, NULL, 0);
}

void scheduler_drain(struct scheduler *scheduler) {
    store_relaxed(&scheduler->draining, 1);
    /* Pairs with the fence in idle_subtract: either that thread sees `draining`, or the caller sees
     * that the thread is no longer active. */
    fence_full();
}

enum pool_state scheduler_state(struct scheduler *scheduler) {
    /* The order matters: a thread that takes the last item before the queues are read is still
     * active when worker_counts is read. */
    if (registry_has_work(scheduler))
        return POOL_RUNNING;
    const uint64_t counts = load_acquire(&scheduler->worker_counts);
    if (counts_active(counts))
        return POOL_RUNNING;
    return counts_idle(counts) == counts_threads(counts) ? POOL_IDLE : POOL_WAITING;
}

uint32_t scheduler_quiescence(const struct scheduler *scheduler) {
    return load_acquire(&scheduler->quiescence);
}

void scheduler_await_quiescence(struct scheduler *scheduler, uint32_t last) {
    step_thread_before_wait();
    futex_wait(&scheduler->quiescence, last, 1e-3);
}

static void wait_for_calls(const atomic_u32 *calls) {
    for (unsigned turns = 0; load_acquire(calls);)
        spin_wait(&turns);
}

void scheduler_stop(struct scheduler *scheduler) {
    const uint32_t made = load_acquire(&scheduler->states_made);
    for (uint32_t index = 0; index < made; index++)
        wait_for_calls(&registry_at(scheduler, index)->calls_in_flight);
    wait_for_calls(&scheduler->calls_in_flight);
    long_waits_stop(&scheduler->long_waits);
    service_thread_stop(&scheduler->step_thread.service);
    idle_stop_all(scheduler);
    thread_set_join_all(&scheduler->threads);
    external_remove_scheduler(scheduler);
}

void scheduler_dispose(struct scheduler *scheduler) {
    registry_destroy(scheduler);
    long_waits_dispose(&scheduler->long_waits);
    service_thread_dispose(&scheduler->step_thread.service);
    os_mutex_destroy(&scheduler->lists_lock);
    os_mutex_destroy(&scheduler->trim_lock);
    os_mutex_destroy(&scheduler->registry_lock);
}
