/* Targets are judged against the right rival, on the right side of their line. */
#include "driver/verdict.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define TIMED(who, thread_count, time)                                                             \
    { .contender = CONTENDER_##who, .threads = (thread_count), .figures = {{.median = (time)}}, }

static enum standing standing_of(const char *name, unsigned target, struct series *series,
                                 size_t count) {
    const struct result result = {workload_named(name), series, count};
    return judge(&result, &result.workload->targets[target], false).standing;
}

static void each_kind_of_goal_turns_at_its_line(void **state) {
    (void)state;
    static const struct {
        const char *workload;
        enum contender rival;
        unsigned threads;
        double meets, misses; /* Bobbin's figure, where the rival's is 100 */
    } cases[] = {
        {"jobs", CONTENDER_TBB, 2, 33, 34},         {"sort", CONTENDER_TBB, 2, 104, 106},
        {"guard", CONTENDER_PTHREADS, 1, 124, 126}, {"crowd-jobs", CONTENDER_BASELINE, 9, 142, 144},
        {"trace", CONTENDER_SERIAL, 1, 49, 50},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct series series[] = {TIMED(BOBBIN, cases[i].threads, cases[i].meets),
                                  TIMED(SERIAL, cases[i].threads, 100)};
        series[1].contender = cases[i].rival;
        assert_int_equal(standing_of(cases[i].workload, 0, series, 2), STANDING_MET);
        series[0].figures[0].median = cases[i].misses;
        assert_int_equal(standing_of(cases[i].workload, 0, series, 2), STANDING_MISSED);
    }
}

static void the_rival_is_the_best_named_peer_at_the_same_thread_count(void **state) {
    (void)state;
    struct series series[] = {TIMED(SERIAL, 1, 1), TIMED(TBB, 1, 2), TIMED(BOBBIN, 2, 10),
                              TIMED(TBB, 2, 90), TIMED(LIBUV, 2, 15)};
    assert_int_equal(standing_of("jobs", 0, series, 5), STANDING_MISSED);
    assert_int_equal(standing_of("jobs", 1, series, 5), STANDING_MET);
    assert_int_equal(standing_of("jobs", 0, series, 4), STANDING_MET);
}

static void a_baseline_that_scales_is_taken_at_the_same_thread_count(void **state) {
    (void)state;
    struct series series[] = {TIMED(BOBBIN, 1, 100), TIMED(BASELINE, 1, 100), TIMED(BOBBIN, 2, 100),
                              TIMED(BASELINE, 2, 50)};
    assert_int_equal(standing_of("cxx-job", 0, series, 4), STANDING_MET);
    assert_int_equal(standing_of("cxx-job", 1, series, 4), STANDING_MISSED);
}

static void a_target_without_both_figures_is_not_judged(void **state) {
    (void)state;
    struct series series[] = {TIMED(BOBBIN, 2, 1), TIMED(TBB, 2, 90)};
    assert_int_equal(standing_of("jobs", 0, series, 1), STANDING_UNJUDGED);
    series[0].outcome = OUTCOME_FAILED;
    assert_int_equal(standing_of("jobs", 0, series, 2), STANDING_UNJUDGED);
}

static void figures_have_three_digits_and_a_fitting_unit(void **state) {
    (void)state;
    assert_string_equal(quantity_text(4.321, UNIT_NANOSECONDS).chars, "4.32 ns");
    assert_string_equal(quantity_text(999.7, UNIT_NANOSECONDS).chars, "1.00 µs");
    assert_string_equal(quantity_text(2.5e8, UNIT_NANOSECONDS).chars, "250 ms");
    assert_string_equal(quantity_text(0.001234, UNIT_COUNT).chars, "0.00123");
    assert_string_equal(quantity_text(0, UNIT_PERCENT).chars, "0%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_goal_turns_at_its_line),
        cmocka_unit_test(the_rival_is_the_best_named_peer_at_the_same_thread_count),
        cmocka_unit_test(a_baseline_that_scales_is_taken_at_the_same_thread_count),
        cmocka_unit_test(a_target_without_both_figures_is_not_judged),
        cmocka_unit_test(figures_have_three_digits_and_a_fitting_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
