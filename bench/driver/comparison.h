/* Bobbin beside the fastest other contender, on one workload. The published tables and the chart
 * all take their ratios from here. */
#ifndef BENCH_DRIVER_COMPARISON_H
#define BENCH_DRIVER_COMPARISON_H

#include "driver/results.h"

/* Serial code is no contender here. A workload with a baseline has no other. */
enum { SET_OTHERS = SET_PEERS | SET_PTHREADS | SET_BASELINE };

struct comparison {
    const struct series *bobbin, *other; /* NULL where not measured */
    double ratio;                        /* other / Bobbin, of the medians; 0 without both */
    double lowest, highest;              /* the same, of any round of each */
};

/* The most threads that the workload was given. */
unsigned compared_threads(const struct result *result);
struct comparison compare(const struct result *result);
/* True if the workload is a headline one, and has both figures. */
bool compare_headline(const struct result *result, struct comparison *comparison);
/* Whether the ratio is below 1, as it is printed. */
bool is_behind(struct comparison comparison);

struct text ratio_text(double ratio);                  /* "0.97", "5.6" or "13" */
struct text spread_text(struct comparison comparison); /* "0.91 to 1.04"; empty after one round */

#endif
