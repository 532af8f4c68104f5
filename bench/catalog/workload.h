/* What is measured, how, and what Bobbin aims for. The driver and every peer share this. */
#ifndef BENCH_CATALOG_WORKLOAD_H
#define BENCH_CATALOG_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>

/* What a peer is asked to do. Several workloads may ask for the same thing on different input. */
enum kind {
    KIND_NONE,
    KIND_JOBS,
    KIND_COARSE_JOBS,
    KIND_JOBS_FROM_FOUR,
    KIND_FIB_JOIN,
    KIND_FIB_HANDLES,
    KIND_QUEENS,
    KIND_TREE,
    KIND_LOOP,
    KIND_LOOP_WITH_GRAIN,
    KIND_NESTED_LOOP,
    KIND_REDUCE,
    KIND_SCAN,
    KIND_SORT,
    KIND_LATENCY,
    KIND_WAVEFRONT,
    KIND_GRAPH,
    KIND_ROUND_TRIP,
    KIND_GUARD,
    KIND_CHANNEL,
    KIND_TICK,
    KIND_START,
    KIND_COROUTINE_BURST,
    KIND_BUDGETED_TICKS,
    KIND_GENERATOR,
    KIND_SLEEPERS,
    KIND_EMPTY_TICK,
    KIND_LIVE_COROUTINES,
    KIND_PLAIN_JOB,
    KIND_PLAIN_JOB_AMID_FEATURES,
    KIND_TRACE,
    KIND_LAMBDA_JOBS,
    KIND_COPIED_JOBS,
    KIND_LAMBDA_LOOP,
    KIND_LOOP_BY_HAND,
    KIND_LAMBDA_SORT,
};

/* The input, and with it the right answer. */
enum input {
    INPUT_COUNT, /* the answer is the size itself */
    INPUT_TINY_JOBS,
    INPUT_BURST,
    INPUT_COARSE_JOBS,
    INPUT_FIB,
    INPUT_QUEENS,
    INPUT_EVEN,
    INPUT_SKEWED,
    INPUT_NANOSECOND_ITEMS,
    INPUT_SLOW_ITEMS,
    INPUT_FRAME,
    INPUT_SUM,
    INPUT_SCAN,
    INPUT_KEYS,
    INPUT_GRID,
    INPUT_GRID_GRAPH,
    INPUT_STAGES,
    INPUT_SEQUENCE,
    INPUT_TICKS,
};

enum method {
    METHOD_TIME,
    METHOD_TIME_AND_COUNTS,
    METHOD_LATENCY,
    METHOD_FRAME_CPU,
    METHOD_MEMORY,
    METHOD_INSTRUCTIONS,
    METHOD_EVENT_COST,
    METHOD_WORST_TICK,
    METHOD_KINDS
};

enum unit { UNIT_NANOSECONDS, UNIT_COUNT, UNIT_KIB, UNIT_PERCENT };

/* Less is better in every metric. A method's first metric is its main one. */
enum { MOST_METRICS = 5 };
struct metric {
    const char *key, *label;
    enum unit unit;
};
enum { LATENCY_P50, LATENCY_P90, LATENCY_P99 };
enum { MEMORY_EACH, MEMORY_KEPT };
enum { TICK_WORST, TICK_MEDIAN };

enum sweep {
    SWEEP_THREADS, /* each count of running threads that the user asks for */
    SWEEP_NONE_ONE_THREAD,
    SWEEP_NONE_TWO_THREADS,
    SWEEP_WORKERS, /* 2 to 64 workers and the caller, held to two CPUs */
};

enum goal {
    GOAL_NONE,
    GOAL_TIMES,  /* rival / Bobbin >= factor */
    GOAL_LEVEL,  /* Bobbin / rival <= LEVEL_MARGIN */
    GOAL_WITHIN, /* Bobbin / rival <= factor */
    GOAL_SHARE,  /* rival / Bobbin >= factor, said as a percentage */
    GOAL_UNDER,  /* Bobbin < factor, in the metric's unit */
};
#define LEVEL_MARGIN 1.05

enum { MOST_TARGETS = 3 };
struct target {
    enum goal goal;
    double factor;
    unsigned rivals; /* a set of contenders; the best of them counts */
    const char *rivals_label;
    unsigned threads; /* running threads at which it is judged */
    unsigned metric;
};

/* What a workload stands for in a user's program. Published results are grouped by this. */
enum use {
    USE_JOBS,
    USE_RECURSION,
    USE_ARRAYS,
    USE_GRAPHS,
    USE_FRAMES,
    USE_COROUTINES,
    USE_SHARING,
    USE_FEATURES,
    USE_MANY_WORKERS,
    USE_COUNT
};

struct workload {
    enum use use;
    const char *name, *title;
    const char *per; /* what one operation is */
    enum kind kind;
    enum input input;
    size_t size, smoke_size;
    enum method method;
    enum sweep sweep;
    bool idles;  /* the pool is left long enough to fall asleep */
    bool is_cxx; /* Bobbin and its baseline run in the program that has bobbin.hpp */
    /* With a baseline, Bobbin is compared with itself and no peer runs. */
    struct {
        enum kind kind;
        const char *label;
    } baseline;
    const char *headline; /* its label in the chart and the summary, if it is there */
    struct target targets[MOST_TARGETS];
};

extern const struct workload workloads[];
extern const size_t workload_count;

const struct workload *workload_named(const char *name);
/* Ends with a metric whose key is NULL. */
const struct metric *workload_metrics(const struct workload *workload);
unsigned workload_metric_count(const struct workload *workload);
unsigned workload_target_count(const struct workload *workload);

/* A peer's exit status when it has no figure to give, and that is no fault. */
enum { EXIT_NOT_RUN = 77 };
enum { MOST_THREADS = 1024 };

#endif
