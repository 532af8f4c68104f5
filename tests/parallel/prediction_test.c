/* The predictor, which decides from earlier calls whether a parallel for is worth sharing. */
#include "base/clock.h"
#include "parallel/predictor.h"
#include "support/test.h"

enum { ITEMS = 1024, SLOW_CALL_NS = 200000 };

struct record {
    size_t cancels_at; /* the call that holds this item cancels the job */
    bool is_slow;
    atomic_size_t items, first_chunk;
    struct latch later_calls;
};

/* In a slow parallel for, the calls after the first wait until two of them have begun. */
static int note_call(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    struct record *record = arg;
    record->items += end - begin;
    if (begin <= record->cancels_at && record->cancels_at < end)
        bobbin_cancel(bobbin_self());
    if (begin == 0)
        record->first_chunk = end;
    if (record->is_slow && begin == 0) {
        for (const uint64_t began = clock_rough_ns(); clock_rough_ns() - began < SLOW_CALL_NS;)
            nap();
    } else if (record->is_slow) {
        latch_raise(&record->later_calls);
        latch_wait(&record->later_calls, 2);
    }
    return BOBBIN_OK;
}

static bobbin_result run_after_a_cheap_history(void *record) {
    struct for_history *history =
        predictor_look_up(task_thread_in(world.pool), (uintptr_t)note_call);
    const struct item_cost cheap = {0.001F, 0};
    while (!predictor_expects_short(history, ITEMS))
        predictor_record(history, ITEMS, cheap, false);
    return bobbin_fail(bobbin_for(world.pool, ITEMS, 1, note_call, record));
}

TEST(a_parallel_for_that_was_predicted_to_be_short_is_shared_once_it_proves_slow) {
    struct record record = {.cancels_at = ITEMS, .is_slow = true};
    assert_ok(run_after_a_cheap_history(&record).status);
    assert_int_equal(record.items, ITEMS);
    assert_true(record.first_chunk <= ITEMS / 32);
}

TEST(a_parallel_for_that_was_predicted_to_be_short_still_sees_a_cancel) {
    struct record record = {.cancels_at = 0};
    assert_ends(submit(run_after_a_cheap_history, &record), BOBBIN_CANCELLED);
    assert_true(record.items <= ITEMS / 32);
}
