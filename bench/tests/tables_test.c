/* The published tables compare Bobbin with the right contender, and show its losses. */
#include "driver/output.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Three rounds: the median, and a fifth of it less and more. */
static struct series timed(enum contender contender, unsigned threads, double median) {
    return (struct series){contender, threads, .rounds = 3,
                           .figures = {{median, median * 0.8, median * 1.2}}};
}

static void expect_text(writer write, struct result *results, size_t count, const char *wanted) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    assert_non_null(out);
    write(out, &(struct session){.results = results, .result_count = count});
    assert_int_equal(fclose(out), 0);
    if (!strstr(text, wanted))
        fail_msg("no \"%s\" in:\n%s", wanted, text);
    free(text);
}

static void a_row_has_the_fastest_peer_at_the_most_threads(void **state) {
    (void)state;
    struct series series[] = {timed(CONTENDER_SERIAL, 1, 1), timed(CONTENDER_BOBBIN, 1, 2),
                              timed(CONTENDER_TBB, 1, 3),    timed(CONTENDER_BOBBIN, 2, 10),
                              timed(CONTENDER_TBB, 2, 90),   timed(CONTENDER_RAYON, 2, 30),
                              timed(CONTENDER_LIBUV, 2, 5)};
    series[6].outcome = OUTCOME_FAILED;
    struct result result = {workload_named("jobs"), series, COUNT(series)};
    expect_text(write_markdown, &result, 1,
                "| 2 | 10.0 ns ±20% | Rayon: 30.0 ns ±20% | 3.0× | 2.0 to 4.5 |\n");
    expect_text(write_summary, &result, 1, "| 2 | 10.0 ns a job | 3.0× Rayon | oneTBB |\n");
}

static void a_loss_is_in_bold_and_the_summary_counts_it(void **state) {
    (void)state;
    struct series won[] = {timed(CONTENDER_BOBBIN, 2, 10), timed(CONTENDER_TBB, 2, 20)};
    struct series level[] = {timed(CONTENDER_BOBBIN, 2, 10), timed(CONTENDER_TBB, 2, 10.3)};
    struct series lost[] = {timed(CONTENDER_BOBBIN, 2, 10), timed(CONTENDER_TASKFLOW, 2, 6)};
    struct series own[] = {timed(CONTENDER_BOBBIN, 2, 10), timed(CONTENDER_BASELINE, 2, 1)};
    struct result results[] = {{workload_named("jobs"), won, 2},
                               {workload_named("sort"), level, 2},
                               {workload_named("scan"), lost, 2},
                               {workload_named("grain-1ns"), own, 2}};
    expect_text(write_markdown, results, 4, "Taskflow: 6.00 ns ±20% | **0.60×** | 0.40 to 0.90 |");
    expect_text(write_markdown, results, 4, "Bobbin, best given grain: 1.00 ns ±20% | 0.10× |");
    expect_text(write_summary, results, 4,
                "Of all 3 workloads that have a peer, Bobbin is faster than the fastest other on "
                "1,\nwithin 5% of it on 1, and slower on 1. Its lowest ratio is 0.60× Taskflow, on "
                "`scan`.");
}

static void a_row_without_both_figures_has_no_ratio(void **state) {
    (void)state;
    struct series series[] = {timed(CONTENDER_BOBBIN, 2, 10), timed(CONTENDER_TBB, 2, 20)};
    struct result result = {workload_named("jobs"), series, 1};
    expect_text(write_markdown, &result, 1, "| 10.0 ns ±20% | none measured | | |\n");
    result.series_count = 2;
    series[0].outcome = OUTCOME_SKIPPED;
    expect_text(write_markdown, &result, 1, "| 2 | not measured | | | |\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_has_the_fastest_peer_at_the_most_threads),
        cmocka_unit_test(a_loss_is_in_bold_and_the_summary_counts_it),
        cmocka_unit_test(a_row_without_both_figures_has_no_ratio),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
