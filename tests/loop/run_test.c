/* A loop with no engine: bobbin_loop_run, and the time-out for another event loop. */
#include "support/test.h"

#include <time.h>

static bobbin_result end_once_all_sleep(void *value) {
    settle();
    return return_number(value);
}

static bobbin_result await_slow_jobs(void *unused) {
    (void)unused;
    int64_t total = 0;
    for (int i = 0; i < 5; i++)
        total += bobbin_await(submit(end_once_all_sleep, number(2))).value.i;
    return bobbin_ok_int(total);
}

TEST(run_sleeps_while_nothing_is_due_and_wakes_when_a_job_ends) {
    testing_clock_freeze(); /* so that no timer can be what wakes it */
    assert_value(bobbin_loop_run(world.loop, start(await_slow_jobs, NULL)), 10);
    assert_in_range(frame(), 0, 1);
}

TEST(run_awaits_any_kind_of_task) {
    assert_ok(bobbin_loop_run(world.loop, NO_TASK).status);
    assert_value(bobbin_loop_run(world.loop, submit(end_once_all_sleep, number(3))), 3);
    assert_value(bobbin_loop_run(world.loop, launch(AS_THREAD, end_once_all_sleep, number(4))), 4);
    assert_status(bobbin_loop_run(world.loop, start(fail_with, number(5))).status, 5);

    bobbin_task open = group();
    bobbin_release(bobbin_start(world.loop, wait_frames, number(1), WITH(.group = open)));
    assert_ok(bobbin_loop_run(world.loop, open).status);
    assert_int_equal(bobbin_loop_count(world.loop), 0);
}

static double seconds_to_run(bobbin_fn fn, void *arg) {
    struct timespec from, to;
    clock_gettime(CLOCK_MONOTONIC, &from);
    use_loop((bobbin_loop_options){.frame_rate = 200, .max_delta = 0.01});
    assert_ok(bobbin_loop_run(world.loop, start(fn, arg)).status);
    clock_gettime(CLOCK_MONOTONIC, &to);
    return (double)(to.tv_sec - from.tv_sec) + 1e-9 * (double)(to.tv_nsec - from.tv_nsec);
}

static bobbin_result wait_in_each_phase(void *unused) {
    (void)unused;
    bobbin_wait_fixed_update();
    return bobbin_fail(bobbin_wait_end_of_frame());
}

TEST(run_never_ends_a_wait_before_its_time) {
    assert_true(seconds_to_run(wait_frames, number(6)) >= 5.0 / 200);
    assert_int_equal(frame(), 6);
    assert_true(seconds_to_run(wait_seconds, &(double){0.03}) >= 0.0299);
    assert_true(seconds_to_run(wait_real_seconds, &(double){0.03}) >= 0.0299);
    assert_true(seconds_to_run(wait_in_each_phase, NULL) >= 0.0199);
}

static bobbin_result advance_an_hour(void *unused) {
    (void)unused;
    settle();
    testing_clock_advance(3600);
    return bobbin_ok();
}

static bobbin_result sleep_a_minute(void *advancer) {
    *(bobbin_task *)advancer = submit(advance_an_hour, NULL);
    return wait_real_seconds(&(double){60});
}

TEST(run_sleeps_through_a_long_wait_without_ticking) {
    testing_clock_freeze();
    bobbin_task advancer;
    assert_ok(bobbin_loop_run(world.loop, bobbin_post(world.loop, sleep_a_minute, &advancer, NULL))
                  .status);
    assert_in_range(frame(), 1, 2);
    assert_ends(advancer, BOBBIN_OK);
}

TEST(no_tick_is_ever_due_for_an_empty_loop_a_task_wait_or_a_paused_timer) {
    assert_true(bobbin_loop_timeout(world.loop) < 0);
    bobbin_task event = promise();
    bobbin_release(start(await_argument, &event));
    assert_true(bobbin_loop_timeout(world.loop) < 0);
    bobbin_release(start(wait_seconds, &(double){1}));
    assert_ok(bobbin_loop_set_time_scale(world.loop, 0));
    assert_true(bobbin_loop_timeout(world.loop) < 0);
}

TEST(the_time_out_is_the_time_to_the_nearest_timer_or_frame) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){.frame_rate = 50});
    tick();
    bobbin_release(start(wait_real_seconds, &(double){0.3}));
    assert_near(bobbin_loop_timeout(world.loop), 0.3);

    assert_ok(bobbin_loop_set_time_scale(world.loop, 2));
    bobbin_release(start(wait_seconds, &(double){0.2}));
    assert_near(bobbin_loop_timeout(world.loop), 0.1);

    bobbin_release(start(wait_frames, number(5)));
    assert_near(bobbin_loop_timeout(world.loop), 0.02);
    testing_clock_advance(0.015);
    assert_near(bobbin_loop_timeout(world.loop), 0.005);
    testing_clock_advance(1);
    assert_near(bobbin_loop_timeout(world.loop), 0);
}

static bobbin_result wait_for_many_jobs(void *count) {
    for (int64_t i = 0; i < number_of(count); i++) {
        bobbin_task job = submit(return_number, NULL);
        if (!bobbin_wait_for(job, i % 2 ? 1e6 : INFINITY))
            return bobbin_fail(1);
        bobbin_release(job);
    }
    return bobbin_ok();
}

TEST(a_job_that_ends_just_as_a_timed_wait_begins_still_ends_the_wait) {
    assert_ok(bobbin_loop_run(world.loop, start(wait_for_many_jobs, number((int64_t)scaled(20000))))
                  .status);
}
