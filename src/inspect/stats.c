/* Adds up the thread states' counters. */
#include "sched/registry.h"
#include "task/error.h"
#include "task/store.h"

#include <bobbin/inspect.h>

/* A task that has ended counts for as long as a reference keeps its record. */
static void stats_count_task(void *record, void *argument) {
    const struct task *task = record;
    const uint64_t state = load_relaxed(&task->state);
    *(uint64_t *)argument += (state & (STATE_PHASE | STATE_LOCKED | STATE_REFERENCES)) != 0;
}

bobbin_stats bobbin_pool_stats(const bobbin_pool *pool) {
    bobbin_stats stats = {0};
    if (!pool) {
        fail_call(NULL, BOBBIN_INVALID, "bobbin_pool_stats", "the pool is NULL");
        return stats;
    }
    const struct scheduler *scheduler = &pool->scheduler;
    stats.jobs_run = registry_total(scheduler, COUNT_JOBS);
    stats.steals = registry_total(scheduler, COUNT_STEALS);
    stats.failed_steals = registry_total(scheduler, COUNT_FAILED_STEALS);
    stats.sleeps = registry_total(scheduler, COUNT_SLEEPS);
    stats.wakes = registry_total(scheduler, COUNT_WAKES);
    store_each_record(pool, stats_count_task, &stats.live_tasks);
    stats.threads = thread_set_size((struct thread_set *)&pool->scheduler.threads);
    stats.heap_bytes = allocator_heap_bytes(scheduler->allocator);
    stats.mapped_bytes = allocator_mapped_bytes(scheduler->allocator);
    return stats;
}
