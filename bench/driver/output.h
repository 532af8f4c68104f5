/* The forms in which results are given. */
#ifndef BENCH_DRIVER_OUTPUT_H
#define BENCH_DRIVER_OUTPUT_H

#include "driver/results.h"

/* The table is printed as the run goes. */
void table_begin(FILE *out, const struct session *session);
void table_add(FILE *out, const struct session *session, const struct result *result);
void table_list(FILE *out, const struct workload *workload);

typedef void (*writer)(FILE *out, const struct session *session);
void write_json(FILE *out, const struct session *session);
void write_markdown(FILE *out, const struct session *session);
void write_summary(FILE *out, const struct session *session);
void write_html(FILE *out, const struct session *session);
void write_headline_chart(FILE *out, const struct session *session);

/* An SVG element: each contender's figure by thread count, or for latencies by percentile. It
 * writes nothing where there is only one point. */
void write_curves(FILE *out, const struct result *result);

/* Writes beside `path`, then renames. With `between_marks`, an existing file keeps what is outside
 * its two marks. With no session it only tries whether that would work. Complains if false. */
bool save(const char *path, bool between_marks, writer write, const struct session *session);

#endif
