/* Decides who runs a workload and in which order. Contenders take turns, a process at a time, and
 * each round begins with a different one, so that a machine's drift falls on all of them alike. */
#include "catalog/number.h"
#include "driver/comparison.h"
#include "driver/run.h"

#include <string.h>
#include <time.h>

/* A series stops at FEWEST_ROUNDS once they have taken this long, or if it is only a point on a
 * curve. */
#define SLOW_SERIES_SECONDS 0.8
enum { FEWEST_ROUNDS = 3, MOST_WORKERS = 64 };

static void add_series(struct result *result, enum contender contender, unsigned threads) {
    struct series *series = &result->series[result->series_count++];
    series->contender = contender;
    series->threads = threads;
}

static void add_contenders(struct result *result, unsigned threads) {
    add_series(result, CONTENDER_BOBBIN, threads);
    if (result->workload->baseline.kind != KIND_NONE) {
        add_series(result, CONTENDER_BASELINE, threads);
        return;
    }
    for (enum contender peer = CONTENDER_BASELINE + 1; peer < CONTENDER_SERIAL; peer++)
        if (strstr(BENCH_PROGRAMS, text_of(" %s ", contenders[peer].program).chars))
            add_series(result, peer, threads);
}

static struct result plan(const struct options *options, const struct workload *workload) {
    struct result result = {
        workload, allocate((size_t)MOST_THREAD_COUNTS * CONTENDER_COUNT, sizeof *result.series), 0};
    if (workload->baseline.kind == KIND_NONE)
        add_series(&result, CONTENDER_SERIAL, 1);
    if (workload->sweep == SWEEP_THREADS) {
        for (unsigned i = 0; i < options->thread_counts; i++)
            add_contenders(&result, options->threads[i]);
    } else if (workload->sweep == SWEEP_WORKERS) {
        add_series(&result, CONTENDER_BASELINE, 2);
        for (unsigned workers = 2; workers <= MOST_WORKERS; workers *= 2)
            add_series(&result, CONTENDER_BOBBIN, workers + 1);
    } else {
        add_contenders(&result, workload->sweep == SWEEP_NONE_ONE_THREAD ? 1 : 2);
    }
    return result;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool bears_on_a_target(const struct workload *workload, const struct series *series) {
    for (unsigned i = 0; i < workload_target_count(workload); i++) {
        const struct target *target = &workload->targets[i];
        const bool is_rival = target->rivals >> series->contender & 1;
        if (series->threads == target->threads
                ? is_rival || series->contender == CONTENDER_BOBBIN
                : is_rival && has_one_thread_count(workload, series->contender))
            return true;
    }
    return false;
}

static bool wants_a_round(const struct options *options, const struct result *result,
                          const struct series *series, double seconds_spent) {
    const struct workload *workload = result->workload;
    if (series->outcome != OUTCOME_MEASURED)
        return false;
    if (options->rounds_given || series->rounds == 0)
        return true;
    /* Counts of bytes and of instructions do not vary as times do. */
    if (workload->method == METHOD_MEMORY || workload->method == METHOD_INSTRUCTIONS)
        return false;
    const bool is_compared =
        series->threads == compared_threads(result) || bears_on_a_target(workload, series);
    return series->rounds < FEWEST_ROUNDS || (seconds_spent < SLOW_SERIES_SECONDS && is_compared);
}

static void summarize(struct series *series) {
    for (unsigned metric = 0; metric < MOST_METRICS; metric++) {
        double sorted[MOST_ROUNDS];
        memcpy(sorted, series->samples[metric], sizeof sorted);
        const double median = quantile(sorted, series->rounds, 0.5);
        series->figures[metric] = (struct figure){median, sorted[0], sorted[series->rounds - 1]};
    }
}

struct result run_workload(const struct options *options, const struct workload *workload) {
    struct result result = plan(options, workload);
    double spent[MOST_THREAD_COUNTS * CONTENDER_COUNT] = {0};
    for (unsigned round = 0; round < options->rounds; round++) {
        for (size_t turn = 0; turn < result.series_count; turn++) {
            const size_t i = (round + turn) % result.series_count;
            if (!wants_a_round(options, &result, &result.series[i], spent[i]))
                continue;
            const double start = seconds_now();
            run_round(options, workload, &result.series[i]);
            spent[i] += seconds_now() - start;
        }
    }

    size_t kept = 0;
    for (size_t i = 0; i < result.series_count; i++) {
        if (result.series[i].outcome == OUTCOME_MEASURED)
            summarize(&result.series[i]);
        if (result.series[i].outcome != OUTCOME_ABSENT)
            memmove(&result.series[kept++], &result.series[i], sizeof *result.series);
    }
    result.series_count = kept;
    return result;
}
