/* Absolute times, timeouts in game time, and frames of extreme length. */
#include "support/test.h"

#include <float.h>

#define IN_GAME_TIME(seconds, ...) WITH(.timeout = (seconds), .game_timeout = true, __VA_ARGS__)

static bobbin_result repeat_eight_times_a_second(void *count) {
    double next = bobbin_loop_time(world.loop).time;
    while (bobbin_wait_until_time(next += 0.125) == BOBBIN_OK)
        ++*(unsigned *)count;
    return bobbin_fail(1);
}

TEST(waiting_for_absolute_times_does_not_drift_at_any_frame_rate) {
    const unsigned rates[] = {60, 144, 7, 4};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        use_loop((bobbin_loop_options){0});
        unsigned count = 0;
        bobbin_release(start(repeat_eight_times_a_second, &count));
        for (unsigned frames = 0; frames < 60 * rates[i]; frames++)
            assert_ok(bobbin_loop_tick(world.loop, 1.0 / rates[i]));
        assert_int_equal(count, 480);
        destroy_loop();
    }
}

static bobbin_result wait_until_time(void *time) {
    const int status = bobbin_wait_until_time(*(double *)time);
    return status ? bobbin_fail(status) : bobbin_ok_int((int64_t)frame());
}

TEST(a_time_that_has_been_reached_costs_no_frame_and_nan_is_invalid) {
    ticks(2);
    assert_gives(start(wait_until_time, &(double){2 * DT}), 2);
    assert_gives(start(wait_until_time, &(double){-INFINITY}), 2);
    assert_value(finish(start(wait_until_time, &(double){5 * DT})), 5);
    assert_ends(start(wait_until_time, &(double){NAN}), BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "bobbin_wait_until_time");
    assert_misuse_on_stderr(bobbin_wait_until_time(1) == BOBBIN_WRONG_THREAD);
}

static bobbin_result post_with_game_timeout(void *task) {
    *(bobbin_task *)task =
        bobbin_post(world.loop, wait_for_ever, NULL, IN_GAME_TIME(4 * DT, .detached = true));
    return bobbin_ok();
}

TEST(a_game_timeout_stands_still_while_the_game_is_paused) {
    testing_clock_freeze();
    bobbin_task tasks[2] = {bobbin_start(world.loop, wait_for_ever, NULL, IN_GAME_TIME(4 * DT))};
    assert_ok(await_unaided(submit(post_with_game_timeout, &tasks[1])).status);
    ticks(3);
    assert_ok(bobbin_loop_set_time_scale(world.loop, 0));
    testing_clock_advance(100);
    ticks(50);
    assert_pending(tasks[0]);
    assert_pending(tasks[1]);

    assert_ok(bobbin_loop_set_time_scale(world.loop, 1));
    tick();
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        assert_true(bobbin_done(tasks[i]));
        assert_ends(tasks[i], BOBBIN_TIMED_OUT);
    }
}

TEST(a_game_timeout_counts_while_a_continuation_waits_for_its_input) {
    const bobbin_task task = bobbin_then_on_loop(promise(), world.loop, then_tell, "ran",
                                                 IN_GAME_TIME(2 * DT, .cancel_previous = true));
    assert_true(bobbin_loop_timeout(world.loop) >= 0);
    assert_status(finish(task).status, BOBBIN_TIMED_OUT);
    assert_int_equal(frame(), 2);
    assert_story("");
}

TEST(a_task_that_ends_in_time_takes_its_game_timeout_with_it) {
    assert_gives(bobbin_start(world.loop, return_number, number(3), IN_GAME_TIME(100)), 3);
    assert_value(finish(bobbin_start(world.loop, wait_frames, number(2), IN_GAME_TIME(100))), 2);
    assert_true(bobbin_loop_timeout(world.loop) < 0);
}

TEST(a_game_timeout_may_outlive_its_loop_or_have_expired_already) {
    assert_ends(bobbin_start(world.loop, tell_word, "ran", IN_GAME_TIME(-1)), BOBBIN_TIMED_OUT);
    const bobbin_task input = promise();
    const bobbin_task task =
        bobbin_post(world.loop, tell_word, "ran", IN_GAME_TIME(1, AFTER(input)));
    destroy_loop();
    end_promise(input, BOBBIN_OK);
    assert_ends(task, BOBBIN_CANCELLED);
    assert_story("");
}

TEST(without_memory_for_its_game_timeout_a_coroutine_does_not_start) {
    assert_gives(start(return_number, number(1)), 1);
    forbid_allocation();
    assert_misuse_task(bobbin_start(world.loop, tell_word, "dropped",
                                    IN_GAME_TIME(1, .drop_arg = tell_word_callback)),
                       BOBBIN_NO_MEMORY);
    assert_story("dropped");
}

static void count_call(void *count) {
    ++*(unsigned *)count;
}

TEST(no_finite_argument_makes_a_tick_endless) {
    const struct {
        double fixed_step, max_delta, scale, delta;
    } cases[] = {{1e-300, 0, 1, DT},
                 {0, DBL_MAX, 1, 1e18},
                 {0, 0, 1e300, DT},
                 {0, DBL_MAX, DBL_MAX, DBL_MAX}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned steps = 0;
        use_loop((bobbin_loop_options){.fixed_step = cases[i].fixed_step,
                                       .max_delta = cases[i].max_delta,
                                       .on_fixed_update = count_call,
                                       .user = &steps});
        const bobbin_task never = start(wait_until_time, &(double){INFINITY});
        assert_ok(bobbin_loop_set_time_scale(world.loop, cases[i].scale));
        assert_ok(bobbin_loop_tick(world.loop, cases[i].delta));
        assert_report(BOBBIN_INVALID, "a million fixed steps");
        assert_int_equal(steps, 1000000);
        assert_true(isfinite(bobbin_loop_time(world.loop).time));
        assert_pending(never);
        destroy_loop();
        bobbin_release(never);
    }
}
