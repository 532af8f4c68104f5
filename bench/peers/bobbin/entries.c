/* Bobbin's pool, and which function runs which workload. */
#include "harness/recursion.h"
#include "peers/bobbin/cxx/runs.h"
#include "peers/bobbin/runs.h"

bobbin_pool *pool;
static void (*hosted)(void);

static inline void fork_join(void (*function)(void *), void *first, void *second) {
    bobbin_join(pool, function, first, function, second);
}

static bobbin_result run_hosted(void *unused) {
    (void)unused;
    hosted();
    return bobbin_ok();
}

/* Coroutines, generators and guards leave the pool's worker asleep. */
static bool uses_workers(void) {
    const enum kind kind = trial.workload->kind;
    return trial.workload->sweep != SWEEP_NONE_ONE_THREAD || kind == KIND_TRACE ||
           kind == KIND_PLAIN_JOB_AMID_FEATURES;
}

/* The caller takes part, so N running threads are N - 1 workers. A pool has at least one worker, so
 * for one running thread the whole measurement is a job, and the caller sleeps through it. */
static void host(void (*measure)(void)) {
    const unsigned workers = trial.threads > 1 ? trial.threads - 1 : 1;
    pool = bobbin_pool_create(&(bobbin_pool_options){.workers = workers});
    require(pool != NULL, "cannot create the pool");
    if (trial.threads == 1 && uses_workers()) {
        hosted = measure;
        const bobbin_task job = bobbin_submit(pool, run_hosted, NULL, NULL);
        while (!bobbin_wait_for(job, 3600)) {
        }
        await_ok(job);
    } else {
        measure();
    }
    bobbin_pool_destroy(pool);
}

static void read_counters(uint64_t counters[COUNTER_KINDS]) {
    const bobbin_stats stats = bobbin_pool_stats(pool);
    counters[0] = stats.steals;
    counters[1] = stats.failed_steals;
    counters[2] = stats.wakes;
    counters[3] = stats.sleeps;
}

static const struct entry entries[] = {
    {KIND_JOBS, .run = run_jobs},
    {KIND_COARSE_JOBS, .run = run_jobs},
    {KIND_JOBS_FROM_FOUR, .run = run_jobs_from_four},
    {KIND_FIB_JOIN, .run = run_fib},
    {KIND_FIB_HANDLES, .run = run_fib_handles},
    {KIND_QUEENS, .run = run_queens},
    {KIND_TREE, .run = run_tree},
    {KIND_LOOP, .run = run_loop},
    {KIND_LOOP_WITH_GRAIN, .run = run_loop_with_grain, .idioms = grains},
    {KIND_NESTED_LOOP, .run = run_nested_loop},
    {KIND_REDUCE, .run = run_reduce},
    {KIND_SCAN, .run = run_scan},
    {KIND_SORT, .run = run_sort},
    {KIND_LATENCY, .run = run_latency},
    {KIND_WAVEFRONT, .run = run_wavefront, .idioms = wavefront_starts},
    {KIND_GRAPH, run_graph, NULL, build_graph, destroy_graph},
    {KIND_GUARD, .run = run_guard},
    {KIND_CHANNEL, .run = run_channel},
    {KIND_TRACE, .run = run_trace},
    {KIND_ROUND_TRIP, run_round_trip, NULL, open_loop, close_loop},
    {KIND_TICK, run_tick, NULL, start_yielders, close_loop},
    {KIND_START, run_start, NULL, open_loop, close_loop},
    {KIND_COROUTINE_BURST, run_burst, NULL, warm_stacks, close_loop},
    {KIND_BUDGETED_TICKS, run_budgeted_ticks, NULL, open_budgeted_loop, close_loop},
    {KIND_GENERATOR, run_generator, NULL, start_generator, stop_generator},
    {KIND_SLEEPERS, run_idle_ticks, NULL, start_sleepers, close_loop},
    {KIND_EMPTY_TICK, run_idle_ticks, NULL, open_loop, close_loop},
    {KIND_LIVE_COROUTINES, run_live_coroutines, NULL, open_loop, close_loop},
    {KIND_PLAIN_JOB, run_jobs_one_by_one, NULL, warm_pool, NULL},
    {KIND_PLAIN_JOB_AMID_FEATURES, run_jobs_one_by_one, NULL, put_features_to_use, end_features},
#ifdef BENCH_CXX
    {KIND_LAMBDA_JOBS, .run = run_lambda_jobs},
    {KIND_COPIED_JOBS, .run = run_copied_jobs},
    {KIND_LAMBDA_LOOP, .run = run_lambda_loop},
    {KIND_LOOP_BY_HAND, .run = run_loop_by_hand},
    {KIND_LAMBDA_SORT, .run = run_lambda_sort},
#endif
    {.kind = KIND_NONE},
};

const struct peer peer = {entries, host, read_counters};
