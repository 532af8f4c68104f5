/* Runs each workload once a frame on 2 to 64 CPUs, and prints a table in Markdown.
 *
 *   simulate [--check] [WORKLOAD]
 *
 * With --check it runs on 4 and 64 CPUs only, and fails if the counts grow faster than they may. */
#include "simulator/machine.h"

#include <bobbin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARM_FRAMES = 5, FRAMES = 5, STAGES = 8 };
#define PAUSE_BETWEEN_FRAMES_NS 12e6
#define LEAF_NS 1e3
#define JOB_NS 1e4
#define SERIAL_STEP_NS 3e4

static bobbin_pool *pool;

/* Medians over the frames. A job is 10 microseconds of work, however it is divided. */
enum figure { EFFICIENCY, WAKE_DEPTH, BARRIERS, LINES_PER_JOB, LINES_PER_STEAL, STEALS, FIGURES };

/* Each workload runs one frame, and returns how long that would take with no overhead. */
struct workload {
    const char *name;
    double (*run)(unsigned cpus);
    enum figure lines; /* which count of cache lines has a target; FIGURES if there are none */
};

static void split(void *count) {
    const uintptr_t leaves = (uintptr_t)count;
    if (leaves == 1)
        machine_compute(LEAF_NS);
    else
        bobbin_join(pool, split, (void *)(leaves - leaves * 3 / 8 - (leaves == 2)), split,
                    (void *)(leaves * 3 / 8 + (leaves == 2)));
}

/* An uneven tree of joins, with 2 ms of leaves for each CPU. */
static double run_joins(unsigned cpus) {
    split((void *)(uintptr_t)(2000 * cpus));
    return 2000 * LEAF_NS;
}

static bobbin_result job(void *unused) {
    (void)unused;
    machine_compute(JOB_NS);
    return bobbin_ok();
}

/* One thread spawns 2 ms of jobs for each CPU, and awaits them. */
static double run_jobs(unsigned cpus) {
    const bobbin_task group = bobbin_group(pool, NULL);
    for (unsigned index = 0; index < 200 * cpus; index++)
        bobbin_spawn(group, job, NULL);
    if (bobbin_await(group).status != BOBBIN_OK)
        abort();
    return 200 * JOB_NS;
}

static int items(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused;
    (void)lane;
    machine_compute((double)(end - begin) * LEAF_NS);
    return BOBBIN_OK;
}

static double run_items(unsigned cpus, size_t count) {
    if (bobbin_for(pool, count, 0, items, NULL) != BOBBIN_OK)
        abort();
    return (double)count * LEAF_NS / cpus;
}

/* A parallel for with 4 ms of items for each CPU. */
static double run_loop(unsigned cpus) {
    return run_items(cpus, (size_t)4000 * cpus);
}

/* The same with 4 ms of items in all. */
static double run_short_loop(unsigned cpus) {
    return run_items(cpus, 4000);
}

/* Several of 0.2 ms for each CPU, with a serial step after each. */
static double run_stages(unsigned cpus) {
    double ideal = 0;
    for (unsigned stage = 0; stage < STAGES; stage++) {
        ideal += run_items(cpus, (size_t)200 * cpus) + SERIAL_STEP_NS;
        machine_compute(SERIAL_STEP_NS);
    }
    return ideal;
}

static int compare_doubles(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void measure_frame(const struct workload *workload, unsigned cpus, double *figures) {
    const uint64_t steals_before = bobbin_pool_stats(pool).steals;
    machine_take_counts();
    const double began = machine_now_ns();
    const double ideal = workload->run(cpus);
    figures[EFFICIENCY] = ideal / (machine_now_ns() - began);
    machine_sleep(PAUSE_BETWEEN_FRAMES_NS);
    const struct machine_counts counts = machine_take_counts();
    figures[STEALS] = (double)(bobbin_pool_stats(pool).steals - steals_before);
    figures[WAKE_DEPTH] = counts.wake_depth;
    figures[BARRIERS] = (double)counts.barriers;
    figures[LINES_PER_JOB] = (double)counts.lines_moved / (ideal * cpus / JOB_NS);
    figures[LINES_PER_STEAL] = (double)counts.lines_moved / figures[STEALS];
}

static void measure(const struct workload *workload, unsigned cpus, double *medians) {
    double frames[FRAMES][FIGURES];
    pool = bobbin_pool_create(&(bobbin_pool_options){.workers = cpus - 1});
    if (!pool)
        abort();
    for (unsigned frame = 0; frame < WARM_FRAMES + FRAMES; frame++)
        measure_frame(workload, cpus, frames[frame % FRAMES]);
    bobbin_pool_destroy(pool);
    for (size_t figure = 0; figure < FIGURES; figure++) {
        double values[FRAMES];
        for (size_t frame = 0; frame < FRAMES; frame++)
            values[frame] = frames[frame][figure];
        qsort(values, FRAMES, sizeof *values, compare_doubles);
        medians[figure] = values[FRAMES / 2];
    }
    printf("| `%s` | %u | %.1f%% | %.0f | %.0f | %.2f | %.1f | %.0f |\n", workload->name, cpus,
           100 * medians[EFFICIENCY], medians[WAKE_DEPTH], medians[BARRIERS],
           medians[LINES_PER_JOB], medians[LINES_PER_STEAL], medians[STEALS]);
    fflush(stdout);
}

static bool is_within(const char *what, double value, double limit) {
    if (!(value <= limit))
        printf("%s on 64 CPUs: %.2f, which is more than %.2f\n", what, value, limit);
    return value <= limit;
}

static bool meets_targets(const struct workload *workload, const double *few, const double *many) {
    return is_within("the longest chain of wakes", many[WAKE_DEPTH], log2(MOST_CPUS) + 1) &&
           is_within("barriers per frame", many[BARRIERS], few[BARRIERS] + 2) &&
           is_within("cache lines", many[workload->lines], 2 * few[workload->lines]);
}

int main(int argc, char **argv) {
    static const struct workload workloads[] = {{"joins", run_joins, LINES_PER_STEAL},
                                                {"jobs", run_jobs, LINES_PER_JOB},
                                                {"loop", run_loop, LINES_PER_STEAL},
                                                {"short-loop", run_short_loop, FIGURES},
                                                {"stages", run_stages, FIGURES}};
    const bool checks = argc > 1 && strcmp(argv[1], "--check") == 0;
    const char *only = argc > 1 + checks ? argv[1 + checks] : NULL;
    bool has_passed = true;
    bool has_run = false;
    puts("| workload | CPUs | efficiency | longest chain of wakes | barriers | lines per job | "
         "lines per steal | steals |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t index = 0; index < sizeof workloads / sizeof *workloads; index++) {
        const struct workload *workload = &workloads[index];
        if (only ? strcmp(only, workload->name) != 0 : checks && workload->lines == FIGURES)
            continue;
        has_run = true;
        static const unsigned sizes[] = {2, 4, 16, MOST_CPUS};
        double figures[4][FIGURES] = {{0}};
        for (size_t size = checks; size < 4 && machine_start(sizes[size]); size += 1 + checks)
            measure(workload, sizes[size], figures[size]);
        has_passed &= !checks || meets_targets(workload, figures[1], figures[3]);
    }
    if (!has_run)
        fprintf(stderr, "simulate: there is no workload called %s\n", only);
    return has_run && has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
