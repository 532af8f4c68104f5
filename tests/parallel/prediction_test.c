/* The predictor, which decides from earlier calls whether a parallel for is worth sharing. */
#include "base/clock.h"
#include "parallel/predictor.h"
#include "support/test.h"

enum { ITEMS = 64, LONG_CALL_NS = 200000 };

static int count_call(void *calls, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    if (begin == 0 && end == ITEMS)
        for (const uint64_t began = clock_rough_ns(); clock_rough_ns() - began < LONG_CALL_NS;)
            nap();
    ++*(atomic_size_t *)calls;
    return BOBBIN_OK;
}

static size_t calls_in_one_for(void) {
    atomic_size_t calls = 0;
    assert_ok(bobbin_for(world.pool, ITEMS, 1, count_call, &calls));
    return calls;
}

TEST(a_wrong_prediction_of_a_short_call_doubles_the_streak_needed_for_the_next) {
    calls_in_one_for();
    struct for_history *history = predictor_look_up(task_thread_in(world.pool), count_call);
    const uint16_t needed = history->streak_needed;
    history->short_streak = needed;
    history->cost.mean_ns = 1;

    assert_int_equal(calls_in_one_for(), 1);
    assert_int_equal(history->streak_needed, 2 * needed);
    assert_true(calls_in_one_for() > 1);
}
