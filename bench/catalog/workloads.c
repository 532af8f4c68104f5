/* Every workload, with its targets. */
#include "catalog/contender.h"
#include "catalog/workload.h"

/* clang-format off */
#define ROW(row_use, row_name, row_title, operation, row_kind, row_input, full, smoke) \
    .use = USE_##row_use, .name = (row_name), .title = (row_title), .per = (operation), \
    .kind = KIND_##row_kind, .input = INPUT_##row_input, .size = (full), .smoke_size = (smoke)

#define TIMES(factor, rivals, label, threads) {GOAL_TIMES, factor, rivals, label, threads, 0}
#define WITHIN(factor, rivals, label, threads) {GOAL_WITHIN, factor, rivals, label, threads, 0}
#define TIMES_BEST_PEER(factor) TIMES(factor, SET_PEERS, "the best peer", 2)
#define LEVEL_WITH_BEST_PEER(metric) {GOAL_LEVEL, 1, SET_PEERS, "the best peer", 2, metric}
#define UNDER(limit, metric) {GOAL_UNDER, limit, 0, NULL, 1, metric}

#define LOOP(name, what, kind, input, power, size) \
    {ROW(ARRAYS, name "-1e" #power, what " 10^" #power " floats", "loop", kind, input, size, \
         (power) * (size_t)1000), \
     .targets = {LEVEL_WITH_BEST_PEER(0)}}
#define LOOPS(name, what, kind, input) \
    LOOP(name, what, kind, input, 4, 10000), LOOP(name, what, kind, input, 5, 100000), \
    LOOP(name, what, kind, input, 6, 1000000), LOOP(name, what, kind, input, 7, 10000000)

#define GRAIN(name, what, input, size, smoke) \
    {ROW(FEATURES, "grain-" name, "Grain 0 on " what, "loop", LOOP, input, size, smoke), \
     .sweep = SWEEP_NONE_TWO_THREADS, .baseline = {KIND_LOOP_WITH_GRAIN, "best given grain"}, \
     .targets = {WITHIN(1.1, SET_BASELINE, "the best given grain", 2)}}

#define LATENCY(state, asleep, samples) \
    {ROW(FRAMES, "latency-" state, "Submit to first instruction, workers " state, "job", \
         LATENCY, COUNT, samples, 5), \
     .method = METHOD_LATENCY, .sweep = SWEEP_NONE_TWO_THREADS, .idles = (asleep), \
     .targets = {LEVEL_WITH_BEST_PEER(LATENCY_P50), LEVEL_WITH_BEST_PEER(LATENCY_P99)}}

#define TICK(count, in_words, factor) \
    ROW(COROUTINES, "tick-" #count, "A tick of " in_words " yielding coroutines", "resume", \
         TICK, COUNT, count, 50), \
    .sweep = SWEEP_NONE_ONE_THREAD, .targets[0] = TIMES(factor, SET_BOOST, "Boost.Fiber", 1)

#define CROWD(name, what, operation, row_kind, input, size, smoke) \
    ROW(MANY_WORKERS, "crowd-" name, what ", many workers on two CPUs", operation, row_kind, \
         input, size, smoke), \
    .method = METHOD_TIME_AND_COUNTS, .sweep = SWEEP_WORKERS, \
    .baseline = {KIND_##row_kind, "two threads"}
#define KEEPS_UP(workers) {GOAL_SHARE, 0.7, SET_BASELINE, "two threads", (workers) + 1, 0}
#define KEEPS_UP_IN_A_CROWD .targets = {KEEPS_UP(8), KEEPS_UP(32), KEEPS_UP(64)}

const struct workload workloads[] = {
    {ROW(JOBS, "jobs", "A million tiny jobs from one thread", "job", JOBS, TINY_JOBS, 1000000,
         2000),
     .headline = "A million tiny jobs",
     .targets = {TIMES_BEST_PEER(3), TIMES(2, SET_TBB | SET_OPENMP, "oneTBB and OpenMP", 2)}},
    {ROW(JOBS, "jobs-from-four", "A million tiny jobs from four threads", "job", JOBS_FROM_FOUR,
         TINY_JOBS, 1000000, 2000),
     .sweep = SWEEP_NONE_TWO_THREADS, .targets = {TIMES_BEST_PEER(3)}},
    {ROW(JOBS, "jobs-coarse", "32 CPU-bound jobs", "job", COARSE_JOBS, COARSE_JOBS, 32, 2),
     .targets = {{GOAL_SHARE, 0.95, SET_PTHREADS, "plain pthreads", 2, 0}}},
    {ROW(FEATURES, "job-instructions", "A plain job, in a pool with every other feature in use",
         "job", PLAIN_JOB_AMID_FEATURES, TINY_JOBS, 20000, 200),
     .method = METHOD_INSTRUCTIONS, .sweep = SWEEP_NONE_ONE_THREAD,
     .baseline = {KIND_PLAIN_JOB, "fresh pool"},
     .targets = {WITHIN(1.05, SET_BASELINE, "a fresh pool", 1)}},

    {ROW(RECURSION, "fib-join", "fib(32) by fork and join, no cut-off", "fork", FIB_JOIN, FIB,
         32, 14),
     .headline = "Fork and join, fib(32)",
     .targets = {TIMES(10, SET_TBB, "oneTBB", 2), WITHIN(2.5, SET_SERIAL, "plain recursion", 1)}},
    {ROW(RECURSION, "fib-handles", "fib(30) with a handle for each fork", "fork", FIB_HANDLES,
         FIB, 30, 14),
     .targets = {TIMES(3, SET_TBB, "oneTBB", 2), TIMES(2, SET_TBB, "oneTBB", 2)}},
    {ROW(RECURSION, "queens", "11 queens, forking at every choice", "search", QUEENS, QUEENS,
         11, 7),
     .targets = {TIMES_BEST_PEER(2)}},
    {ROW(RECURSION, "tree", "An unbalanced tree, forking at every node", "fork", TREE, COUNT,
         200000, 1000),
     .headline = "Unbalanced tree search", .targets = {TIMES_BEST_PEER(2)}},

    {ROW(ARRAYS, "loop-1e3", "A loop over 1,000 floats, repeated", "loop", LOOP, EVEN, 1000, 1000),
     .headline = "A loop over 1,000 floats", .targets = {TIMES_BEST_PEER(2)}},
    LOOPS("loop", "An even loop over", LOOP, EVEN),
    LOOPS("skewed", "A skewed loop over", LOOP, SKEWED),
    LOOPS("nested", "Nested loops over", NESTED_LOOP, EVEN),
    LOOPS("reduce", "The sum of", REDUCE, SUM),
    GRAIN("1ns", "a million items of about 1 ns", NANOSECOND_ITEMS, 1000000, 5000),
    GRAIN("10ms", "eight items of 10 ms", SLOW_ITEMS, 8, 1),
    GRAIN("skewed", "a million skewed items", SKEWED, 1000000, 5000),
    {ROW(ARRAYS, "scan", "The prefix sums of 10^6 integers", "scan", SCAN, SCAN, 1000000, 20000)},
    {ROW(ARRAYS, "sort", "Sorting 10^7 random 64-bit keys", "sort", SORT, KEYS, 10000000, 20000),
     .headline = "Sorting ten million keys",
     .targets = {{GOAL_LEVEL, 1, SET_TBB, "tbb::parallel_sort", 2, 0}}},

    LATENCY("awake", false, 10000),
    LATENCY("asleep", true, 200),
    {ROW(FRAMES, "frame-cpu", "CPU used by a 60 Hz frame with 1 ms of parallel work", "frame",
         LOOP, FRAME, 200, 200),
     .method = METHOD_FRAME_CPU, .sweep = SWEEP_NONE_TWO_THREADS, .idles = true,
     .targets = {TIMES_BEST_PEER(1), WITHIN(1.15, SET_SERIAL, "the work done serially", 2)}},

    {ROW(GRAPHS, "wavefront", "A 300 by 300 wavefront graph, built and run", "node", WAVEFRONT,
         GRID, 300, 20),
     .headline = "Building and running 90,000 nodes",
     .targets = {TIMES(2, SET_TBB, "oneTBB's flow graph", 2)}},
    {ROW(GRAPHS, "graph-wavefront", "A 256 by 256 wavefront graph, built beforehand", "node", GRAPH,
         GRID_GRAPH, 256, 20)},
    {ROW(GRAPHS, "graph-frame", "A graph of 8 stages of 25 jobs of 5 µs, built beforehand",
         "frame", GRAPH, STAGES, 8, 3),
     .headline = "A frame's graph of 200 jobs"},
    {ROW(FRAMES, "round-trip", "Jobs sent out, their results handled on the main thread", "job",
         ROUND_TRIP, TINY_JOBS, 100000, 200),
     .sweep = SWEEP_NONE_TWO_THREADS, .headline = "Results back on the main thread",
     .targets = {TIMES(3, SET_LIBUV, "libuv", 2)}},
    {ROW(SHARING, "guard", "An uncontended lock and unlock", "lock", GUARD, COUNT, 10000, 100),
     .sweep = SWEEP_NONE_ONE_THREAD,
     .targets = {WITHIN(1.25, SET_PTHREADS, "a pthread mutex", 1)}},
    {ROW(SHARING, "channel", "A bounded channel between two threads", "item", CHANNEL, SEQUENCE,
         200000, 3000),
     .sweep = SWEEP_NONE_TWO_THREADS,
     .targets = {TIMES(2, SET_TBB, "oneTBB's bounded queue", 2)}},

    {TICK(100, "100", 5)},
    {TICK(10000, "10,000", 5), .targets[1] = TIMES(3, SET_BOOST, "Boost.Fiber", 1),
     .headline = "A tick of 10,000 coroutines"},
    {TICK(100000, "100,000", 2)},
    {ROW(FEATURES, "tick-sleepers", "A tick with 100,000 coroutines asleep and none due",
         "tick", SLEEPERS, TICKS, 100000, 50),
     .sweep = SWEEP_NONE_ONE_THREAD, .baseline = {KIND_EMPTY_TICK, "empty tick"},
     .targets = {WITHIN(2, SET_BASELINE, "an empty tick", 1)}},
    {ROW(FRAMES, "tick-budget", "The longest tick of 100,000 coroutines under a budget of 2 ms",
         "tick", BUDGETED_TICKS, COUNT, 100000, 50),
     .method = METHOD_WORST_TICK, .sweep = SWEEP_NONE_ONE_THREAD},
    {ROW(COROUTINES, "coroutine-start", "Start and finish a coroutine", "coroutine", START,
         COUNT, 1000, 50),
     .sweep = SWEEP_NONE_ONE_THREAD, .headline = "Starting a coroutine",
     .targets = {TIMES(5, SET_BOOST, "Boost.Fiber", 1)}},
    {ROW(COROUTINES, "coroutine-burst", "Start 100,000 coroutines and then finish them, repeatedly",
         "coroutine", COROUTINE_BURST, COUNT, 100000, 50),
     .sweep = SWEEP_NONE_ONE_THREAD},
    {ROW(COROUTINES, "coroutine-memory", "A million live coroutines, each above a guard page",
         "coroutine", LIVE_COROUTINES, COUNT, 1000000, 200),
     .method = METHOD_MEMORY, .sweep = SWEEP_NONE_ONE_THREAD,
     .targets = {UNDER(6, MEMORY_EACH), UNDER(10, MEMORY_KEPT)}},
    {ROW(COROUTINES, "generator", "A generator's next", "value", GENERATOR, COUNT, 10000, 100),
     .sweep = SWEEP_NONE_ONE_THREAD,
     .targets = {{GOAL_LEVEL, 1, SET_BOOST, "Boost.Context", 1, 0}}},

    {ROW(FEATURES, "cxx-job", "A C++ job: a lambda of 32 bytes with a result of 8", "job",
         LAMBDA_JOBS, TINY_JOBS, 100000, 200),
     .is_cxx = true, .baseline = {KIND_COPIED_JOBS, "C with options.copy"},
     .targets = {WITHIN(1.25, SET_BASELINE, "C with options.copy", 1),
                 WITHIN(1.25, SET_BASELINE, "C with options.copy", 2)}},
    {ROW(FEATURES, "cxx-loop", "bobbin::parallel_for over 10^5 floats", "loop", LAMBDA_LOOP,
         EVEN, 100000, 5000),
     .is_cxx = true, .baseline = {KIND_LOOP_BY_HAND, "the loop in C"},
     .targets = {{GOAL_LEVEL, 1, SET_BASELINE, "the loop in C", 2, 0}}},
    {ROW(ARRAYS, "cxx-sort", "bobbin::sort of 10^7 keys, with an inlined comparison", "sort",
         LAMBDA_SORT, KEYS, 10000000, 20000),
     .is_cxx = true, .sweep = SWEEP_NONE_TWO_THREADS,
     .targets = {TIMES(1.5, SET_TBB, "tbb::parallel_sort", 2)}},

    {ROW(FEATURES, "trace", "Recording a trace event", "event", TRACE, TINY_JOBS, 4000, 100),
     .method = METHOD_EVENT_COST, .sweep = SWEEP_NONE_ONE_THREAD, .targets = {UNDER(50, 0)}},

    {CROWD("jobs", "A million tiny jobs", "job", JOBS, TINY_JOBS, 1000000, 500),
     KEEPS_UP_IN_A_CROWD},
    {CROWD("fib", "fib(32) by fork and join", "fork", FIB_JOIN, FIB, 32, 12), KEEPS_UP_IN_A_CROWD},
    {CROWD("loop", "A skewed loop over 10^6 floats", "loop", LOOP, SKEWED, 1000000, 5000),
     KEEPS_UP_IN_A_CROWD},
    {CROWD("bursts", "Bursts of 16 jobs of 5 µs after a pause", "job", JOBS, BURST, 16, 16)},
};
/* clang-format on */

const size_t workload_count = sizeof workloads / sizeof *workloads;
