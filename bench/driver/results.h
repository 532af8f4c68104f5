/* What a run of the benchmark found. Every output is made from this alone. */
#ifndef BENCH_DRIVER_RESULTS_H
#define BENCH_DRIVER_RESULTS_H

#include "catalog/contender.h"
#include "driver/format.h"
#include "driver/options.h"

enum outcome {
    OUTCOME_MEASURED,
    OUTCOME_ABSENT, /* the peer has no way to do this workload */
    OUTCOME_SKIPPED,
    OUTCOME_FAILED,
};

struct figure {
    double median, least, most;
};

/* One contender at one thread count. */
struct series {
    enum contender contender;
    unsigned threads;
    enum outcome outcome;
    struct text note; /* the idiom that won its last round, or why there is no figure */
    unsigned rounds;
    double samples[MOST_METRICS][MOST_ROUNDS];
    struct figure figures[MOST_METRICS];
};

struct result {
    const struct workload *workload;
    struct series *series; /* none absent; the fewest threads first */
    size_t series_count;
};

struct machine {
    struct text cpu, kernel, date;
    unsigned cpus;
    double load; /* as the run began */
};

struct session {
    struct options options;
    struct machine machine;
    struct result *results;
    size_t result_count;
};

struct machine machine_describe(void);
/* Where and how the figures were taken, in a line each. */
enum { SETTING_LINES = 4 };
void session_setting(const struct session *session, struct text lines[SETTING_LINES]);

/* Whether the contender is run at one thread count, which stands for every other. */
bool has_one_thread_count(const struct workload *workload, enum contender contender);
/* The measured series that stands for this contender at that many threads, or NULL. */
const struct series *result_series(const struct result *result, enum contender contender,
                                   unsigned threads);
const char *series_label(const struct result *result, const struct series *series);
/* "2 threads", or "8 workers". */
struct text threads_text(const struct workload *workload, unsigned threads);
/* "12.3 ns ±4%": the median, and half the range of the rounds. */
struct text figure_text(const struct result *result, const struct series *series, unsigned metric);

#endif
