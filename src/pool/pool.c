/* Creates and destroys a pool. */
#include "base/memory.h"
#include "group/cancel.h"
#include "inspect/deadlock.h"
#include "inspect/live_pools.h"
#include "inspect/trace_file.h"
#include "inspect/tracing.h"
#include "job/job.h"
#include "replay/replay.h"
#include "sched/registry.h"
#include "sched/trim.h"
#include "task/complete.h"
#include "task/timers.h"
#include "watch/watcher.h"

#include <bobbin/version.h>
#include <errno.h>
#include <string.h>

enum {
    DEFAULT_SPARE_THREADS = 256,
    DEFAULT_BLOCKING_THREADS = 64,
    SMALLEST_THREAD_STACK = 256 * 1024,
    ROUNDS_BETWEEN_CYCLE_SEARCHES = 200, /* in a destroy; a round takes about a millisecond */
    ROUNDS_BEFORE_FORCING =
        1000, /* about a second: a blocking job may be waiting for a group itself */
};

const char *bobbin_version(void) {
    return BOBBIN_VERSION_STRING;
}

unsigned bobbin_cpu_count(void) {
    return os_cpu_count();
}

/* Handles that were never given back: their results are dropped and their failures reported. */
static void pool_dispose_record(void *record, void *unused) {
    (void)unused;
    struct task *task = record;
    const uint64_t state = load_acquire(&task->state);
    if (state & STATE_REFERENCES)
        task_dispose(task, state);
}

static void pool_dispose(bobbin_pool *pool) {
    tracing_dispose(pool);
    deadlock_checks_dispose(pool);
    watcher_dispose(pool);
    timers_dispose(pool);
    blocking_dispose(&pool->blocking);
    scheduler_dispose(&pool->scheduler);
    trimmer_destroy(&pool->trimmer);
    memory_free_lines(pool->scheduler.allocator, pool, sizeof *pool);
}

static void pool_dispose_with_records(bobbin_pool *pool) {
    store_each_record(pool, pool_dispose_record, NULL);
    pool_dispose(pool);
}

static void pool_shut_down(bobbin_pool *pool) {
    replay_stop_reports(pool);
    watcher_shut_down(pool);
    service_thread_stop(&pool->timers.thread);
    blocking_stop(&pool->blocking);
    trimmer_stop_scheduling(&pool->trimmer);
    scheduler_stop(&pool->scheduler);
    trimmer_join(&pool->trimmer);
    replay_end(pool);
    /* A task of another pool that holds a reference still needs the result, and no record says
     * whose its references are. */
    if (fetch_add(&pool->foreign_owners, 0))
        pool->dispose = pool_dispose_with_records;
    else
        store_each_record(pool, pool_dispose_record, NULL);
    pool_release(pool);
}

static void pool_report(void *pool, int status, const char *message) {
    struct exec_context callback;
    callback_begin(&callback);
    report_text(&((const bobbin_pool *)pool)->users_reporter, status, message);
    context_end(&callback);
}

static void pool_schedule_trim(void *scheduler) {
    scheduler_request_trim(scheduler);
}

static void pool_configure(bobbin_pool *pool, const bobbin_pool_options *options) {
    struct scheduler *scheduler = &pool->scheduler;
    scheduler->client = &job_client;
    scheduler->cpus = os_cpu_count();
    const unsigned all_but_one = scheduler->cpus > 1 ? scheduler->cpus - 1 : 1;
    scheduler->workers = options->workers             ? options->workers
                         : all_but_one < MOST_WORKERS ? all_but_one
                                                      : MOST_WORKERS;
    const unsigned spares = options->spare_threads ? options->spare_threads : DEFAULT_SPARE_THREADS;
    scheduler->thread_cap = scheduler->workers + (spares < MOST_THREADS ? spares : MOST_THREADS);
    const size_t stack_size = options->stack_size ? options->stack_size : OS_USUAL_THREAD_STACK;
    scheduler->threads = (struct thread_set){
        .allocator = scheduler->allocator,
        .stack_size = stack_size > SMALLEST_THREAD_STACK ? stack_size : SMALLEST_THREAD_STACK,
        .keeps_signals = options->keep_signals,
        .on_start = options->on_thread_start,
        .on_stop = options->on_thread_stop,
        .user = options->user};
    store_relaxed(&pool->references, 1);
    pool->dispose = pool_dispose;
    pool->run_completions = completions_run;
    deadlock_checks_init(pool);
    trimmer_init(&pool->trimmer, &scheduler->threads, pool_schedule_trim, scheduler);
    allocator_set_trimmer(scheduler->allocator, &pool->trimmer);
    timers_init(pool);
    blocking_init(&pool->blocking, scheduler,
                  options->blocking_threads ? options->blocking_threads : DEFAULT_BLOCKING_THREADS);
}

static bobbin_pool *pool_not_created(const struct reporter *reporter, int error, const char *why) {
    report(reporter, error == EINVAL ? BOBBIN_INVALID : BOBBIN_NO_MEMORY, "bobbin_pool_create: %s",
           why ? why : strerror(error));
    errno = error;
    return NULL;
}

/* From here on the pool's own block keeps its allocator alive. */
static bobbin_pool *pool_allocate(const bobbin_allocator *functions) {
    struct allocator *allocator = allocator_create(functions);
    if (!allocator)
        return NULL;
    bobbin_pool *pool = memory_alloc_lines(allocator, sizeof *pool);
    if (pool)
        pool->scheduler.allocator = pool->scheduler.trace.allocator = allocator;
    allocator_release(allocator);
    return pool;
}

/* NULL if they are valid. */
static const char *pool_options_error(const bobbin_pool_options *options) {
    if (!IS_ALL_ZERO(options->reserved_flags) || !IS_ALL_ZERO(options->reserved))
        return RESERVED_ERROR;
    if (options->workers > MOST_WORKERS)
        return "a pool has at most 4095 workers";
    if (options->allocator && (!options->allocator->allocate || !options->allocator->deallocate))
        return "an allocator needs both `allocate` and `deallocate`";
    return NULL;
}

bobbin_pool *bobbin_pool_create(const bobbin_pool_options *options) {
    static const bobbin_pool_options defaults;
    options = options ? options : &defaults;
    const struct reporter reporter = {options->on_error, options->user};
    uint32_t seed;
    const char *mistake = pool_options_error(options);
    if (!mistake)
        mistake = replay_find_seed(options, &seed);
    if (mistake)
        return pool_not_created(&reporter, EINVAL, mistake);
    bobbin_pool *pool = pool_allocate(options->allocator);
    if (!pool)
        return pool_not_created(&reporter, ENOMEM, NULL);
    pool->users_reporter = reporter;
    pool->scheduler.reporter = (struct reporter){pool_report, pool};
    pool_configure(pool, options);
    const bool lacks_memory = seed && !replay_begin(pool, seed);
    int error = scheduler_start(&pool->scheduler);
    if (lacks_memory)
        error = ENOMEM;
    if (error) {
        pool_shut_down(pool);
        return pool_not_created(&reporter, error, NULL);
    }
    live_pools_add(pool);
    trace_file_open(pool);
    return pool;
}

struct drain_scan {
    bool forcibly;
    bool found_any;
};

static void pool_drain_task(void *task, void *argument) {
    struct drain_scan *scan = argument;
    scan->found_any |= task_shut_down(task, scan->forcibly);
}

static uint64_t pool_jobs_run(const bobbin_pool *pool) {
    return registry_total(&pool->scheduler, COUNT_JOBS);
}

/* Running jobs may go on making promises, delays and groups, so this repeats until none is left.
 * Groups are closed only once no job is running that might still add to one. */
static void pool_drain(bobbin_pool *pool) {
    struct scheduler *scheduler = &pool->scheduler;
    exchange(&pool->closing, 1);
    long_waits_stop(&scheduler->long_waits);
    scheduler_drain(scheduler);
    for (unsigned rounds = 0;; rounds++) {
        const uint32_t quiescence = scheduler_quiescence(scheduler);
        const bool has_steps = !step_thread_is_idle(&scheduler->step_thread);
        const uint64_t jobs_run = pool_jobs_run(pool);
        const bool is_blocking = has_steps || !blocking_is_quiet(&pool->blocking);
        const enum pool_state pool_state = scheduler_state(scheduler);
        struct drain_scan scan = {.forcibly = pool_state != POOL_RUNNING &&
                                              (!is_blocking || rounds > ROUNDS_BEFORE_FORCING)};
        store_each_record(pool, pool_drain_task, &scan);
        /* A job that ran during the scan may have left a task where the scan had been. */
        if (pool_state == POOL_IDLE && !is_blocking && !scan.found_any &&
            blocking_is_quiet(&pool->blocking) && scheduler_state(scheduler) == POOL_IDLE &&
            pool_jobs_run(pool) == jobs_run)
            return;
        if (rounds % ROUNDS_BETWEEN_CYCLE_SEARCHES == ROUNDS_BETWEEN_CYCLE_SEARCHES - 1)
            deadlock_break_cycles(pool);
        scheduler_await_quiescence(scheduler, quiescence);
    }
}

static const char *pool_destroy_error(const bobbin_pool *pool) {
    for (const struct exec_context *context = current_context; context; context = context->outer)
        if (context_pool(context) == pool)
            return "called from one of the pool's own tasks";
    if (thread_set_has_caller(&pool->scheduler.threads))
        return "called from one of the pool's own threads";
    const struct thread_state *thread = thread_state_if_any((struct scheduler *)&pool->scheduler);
    if (thread && (load_relaxed(&thread->calls_in_flight) || load_relaxed(&thread->forks.depth)))
        return "called from one of the pool's own callbacks";
    return NULL;
}

void bobbin_pool_destroy(bobbin_pool *pool) {
    if (!pool)
        return;
    const char *error = pool_destroy_error(pool);
    if (error) {
        fail_call(pool, BOBBIN_DEADLOCK, "bobbin_pool_destroy", error);
        return;
    }
    if (load_acquire(&pool->loops)) {
        fail_call(pool, BOBBIN_INVALID, "bobbin_pool_destroy",
                  "a loop still uses the pool: destroy that first");
        return;
    }
    pool_drain(pool);
    live_pools_remove(pool);
    trace_file_close(pool);
    pool_shut_down(pool);
}
