/* The callback that tells another event loop to poll. */
#include "support/test.h"

static atomic_size_t wakes;

static void count_wake(void *counter) {
    count_run(counter);
}

static void use_on_wake(double frame_budget) {
    use_loop(
        (bobbin_loop_options){.on_wake = count_wake, .user = &wakes, .frame_budget = frame_budget});
    wakes = 0;
}

static bobbin_result post_many(void *options) {
    for (int i = 0; i < 100; i++)
        bobbin_release(bobbin_post(world.loop, return_number, NULL, options));
    return bobbin_ok();
}

TEST(on_wake_is_called_once_for_all_that_comes_between_two_polls) {
    for (int has_budget = 0; has_budget < 2; has_budget++) {
        use_on_wake(has_budget ? 100 : 0);
        bobbin_options options = {.detached = true, .priority = BOBBIN_HIGH};
        for (size_t round = 1; round <= 4; round++) {
            if (round != 2)
                assert_ok(await_unaided(submit(post_many, &options)).status);
            if (round >= 2)
                post_many(NULL);
            assert_int_equal(wakes, round);
            assert_ok(bobbin_loop_poll(world.loop));
            assert_int_equal(bobbin_loop_count(world.loop), 0);
            assert_int_equal(wakes, round);
        }
    }
}

TEST(on_wake_is_called_for_a_wake_and_for_a_stop_but_not_for_a_yield) {
    use_on_wake(0);
    bobbin_task input = promise();
    bobbin_task reference = bobbin_retain(input);
    const bobbin_task waiter = start(await_argument, &reference);
    bobbin_task sleeper = start(wait_for_ever, NULL);
    assert_value(finish(start(wait_frames, number(1))), 1);
    assert_int_equal(wakes, 0);

    assert_ok(await_unaided(submit(resolve_with_seven, &input)).status);
    assert_int_equal(wakes, 1);
    assert_ok(bobbin_loop_poll(world.loop));
    assert_gives(waiter, 7);

    bobbin_cancel(sleeper);
    assert_int_equal(wakes, 2);
    assert_ok(bobbin_loop_poll(world.loop));
    assert_true(bobbin_done(sleeper));
    bobbin_release(sleeper);
    bobbin_release(input);
}

TEST(mail_that_an_await_has_taken_in_is_still_announced) {
    use_on_wake(0);
    const bobbin_task job = bobbin_submit(world.pool, post_many, (void *)WITH(.detached = true),
                                          WITH(.blocking = true));
    assert_ends(job, BOBBIN_OK);
    assert_int_equal(wakes, 1);
    assert_ok(bobbin_loop_poll(world.loop));
    assert_int_equal(bobbin_loop_count(world.loop), 0);
}
