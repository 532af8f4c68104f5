/* options.cancel_previous. */
#include "support/test.h"

static bobbin_task follow(bobbin_task previous) {
    return bobbin_then(previous, world.pool, then_tell, "ran", WITH(.cancel_previous = true));
}

TEST(cancelling_the_end_of_a_long_chain_cancels_its_start) {
    struct latch began = {0};
    bobbin_task last = submit(run_until_cancelled, &began);
    latch_wait(&began, 1);
    for (size_t i = 0; i < scaled(200000); i++)
        last = follow(last);
    bobbin_cancel(last);
    assert_ends(last, BOBBIN_CANCELLED);
    assert_story("");
}

TEST(the_cancel_stops_at_a_continuation_without_the_option) {
    bobbin_task first = promise();
    bobbin_task last = follow(then(bobbin_retain(first), then_tell, "ran"));
    bobbin_cancel(last);
    assert_pending(first);
    end_promise(first, BOBBIN_OK);
    assert_ends(last, BOBBIN_CANCELLED);
    assert_story("");
}

TEST(the_cancel_comes_from_a_group_and_goes_into_a_group_of_another_pool) {
    bobbin_pool *other = make_pool((bobbin_pool_options){0});
    bobbin_task before = bobbin_group(other, NULL), owner = group();
    bobbin_task member = bobbin_promise(other, WITH(.group = before));
    bobbin_release(bobbin_then_on_loop(before, world.loop, then_tell, "ran",
                                       WITH(.cancel_previous = true, .group = owner)));
    bobbin_cancel(owner);
    assert_ends(member, BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    bobbin_pool_destroy(other);
    assert_story("");
}

TEST(a_timeout_or_a_cancelled_group_cancels_previous_too) {
    testing_clock_freeze();
    bobbin_task first = promise(), owner = group();
    bobbin_task timed = bobbin_then(bobbin_retain(first), world.pool, then_tell, "ran",
                                    WITH(.cancel_previous = true, .timeout = 1));
    testing_clock_advance(2);
    assert_ends(timed, BOBBIN_TIMED_OUT);
    assert_ends(first, BOBBIN_CANCELLED);

    bobbin_cancel(owner);
    assert_ends(bobbin_then(promise(), world.pool, then_tell, "ran",
                            WITH(.cancel_previous = true, .group = owner)),
                BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("");
}
