/* Holds results against their targets. */
#ifndef BENCH_DRIVER_VERDICT_H
#define BENCH_DRIVER_VERDICT_H

#include "driver/results.h"

enum standing { STANDING_MET, STANDING_MISSED, STANDING_UNJUDGED, STANDINGS };
extern const char *const standing_words[STANDINGS];

struct verdict {
    enum standing standing;
    const struct series *bobbin, *rival; /* NULL where not measured, or no rival is named */
    double speed;                        /* rival / Bobbin; 0 without both */
    struct text finding;                 /* "2.41× the speed" */
};

/* The measured series with the least `metric` among the set of contenders `rivals`, or NULL. */
const struct series *best_rival(const struct result *result, unsigned rivals, unsigned threads,
                                unsigned metric);
struct verdict judge(const struct result *result, const struct target *target, bool smoke);
/* "3× the speed of the best peer, at 2 threads" */
struct text target_text(const struct workload *workload, const struct target *target);
/* "Targets: 40 met, 2 missed" */
struct text score_text(const struct session *session);

#endif
