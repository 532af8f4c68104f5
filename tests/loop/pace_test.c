/* When bobbin_loop_run ticks, and what wakes it. */
#include "support/test.h"

static bobbin_result yield_a_frame_later(void *unused) {
    (void)unused;
    testing_clock_advance(DT);
    return bobbin_fail(bobbin_yield());
}

TEST(run_does_not_count_the_time_for_which_nobody_drove_the_loop) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){.frame_rate = 1 / DT});
    testing_clock_advance(3600);
    bobbin_task task = bobbin_post(world.loop, yield_a_frame_later, NULL, NULL);
    assert_ok(bobbin_loop_run(world.loop, task).status);
    assert_near(bobbin_loop_time(world.loop).real_time, DT);
}

static bobbin_result resume_time_once_all_sleep(void *stop) {
    settle();
    bobbin_loop_set_time_scale(world.loop, 1);
    while (!latch_count(stop)) {
        settle();
        testing_clock_advance(DT);
    }
    return bobbin_ok();
}

TEST(a_time_scale_from_another_thread_rouses_a_paused_run_each_time) {
    testing_clock_freeze();
    for (int pauses = 0; pauses < 2; pauses++) {
        struct latch stop = {0};
        assert_ok(bobbin_loop_set_time_scale(world.loop, 0));
        bobbin_task sleeper = start(wait_seconds, &(double){DT});
        bobbin_task thread = launch(AS_THREAD, resume_time_once_all_sleep, &stop);
        assert_ok(bobbin_loop_run(world.loop, sleeper).status);
        latch_raise(&stop);
        assert_ends(thread, BOBBIN_OK);
    }
}

static bobbin_result work_for_a_frame(void *word) {
    testing_clock_advance(DT);
    tell_frame(word);
    return bobbin_ok();
}

TEST(what_the_budget_put_off_in_a_run_goes_on_in_the_next_frames) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){.frame_rate = 1 / DT, .frame_budget = DT / 2});
    bobbin_release(bobbin_post(world.loop, work_for_a_frame, "a", NULL));
    bobbin_release(bobbin_post(world.loop, work_for_a_frame, "b", NULL));
    bobbin_task last = bobbin_post(world.loop, work_for_a_frame, "c", NULL);
    assert_ok(bobbin_loop_run(world.loop, last).status);
    assert_story("a0 b1 c2");
}
