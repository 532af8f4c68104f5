/* The command line of bobbin-bench. */
#ifndef BENCH_DRIVER_OPTIONS_H
#define BENCH_DRIVER_OPTIONS_H

#include "catalog/workload.h"

enum { MOST_THREAD_COUNTS = 32, MOST_ROUNDS = 99, EXIT_USAGE = 2 };

struct options {
    const char *filter; /* NULL: every workload */
    unsigned threads[MOST_THREAD_COUNTS];
    unsigned thread_counts;
    unsigned rounds;
    bool rounds_given; /* then slow workloads get them all too */
    double seconds;
    bool smoke, json, list;
    const char *report, *markdown, *summary, *chart;
};

/* Exits on --help, --version and bad usage. */
struct options options_parse(int argc, char **argv);
bool options_select(const struct options *options, const struct workload *workload);

#endif
