/* Wrong uses of the loop: each gets a status and a message of its own, and harms nothing. */
#include "support/test.h"

TEST(a_frame_wait_outside_a_coroutine_is_refused) {
    assert_misuse_on_stderr(bobbin_yield() == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_yield_if_over_budget() == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_frames(1) == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_seconds(1) == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_real_seconds(1) == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_fixed_update() == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_end_of_frame() == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_until(flag_is_set, NULL) == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_wait_while(flag_is_set, NULL) == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_defer(tell_word_callback, "no") == BOBBIN_WRONG_THREAD);
    assert_misuse_on_stderr(bobbin_defer_pop(true) == BOBBIN_WRONG_THREAD);
}

static bobbin_result yield_once(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_yield());
}

TEST(a_frame_wait_in_a_job_is_reported_to_its_pool) {
    assert_ends(submit(yield_once, NULL), BOBBIN_WRONG_THREAD);
    assert_report(BOBBIN_WRONG_THREAD, "bobbin_yield: called outside a coroutine");
}

static bobbin_result drive_the_loop(void *unused) {
    (void)unused;
    tell_status(bobbin_loop_tick(world.loop, DT));
    tell_status(bobbin_loop_begin_frame(world.loop, DT));
    tell("%d", bobbin_loop_fixed_step(world.loop, tell_word_callback, "stepped"));
    tell_status(bobbin_loop_update(world.loop));
    tell_status(bobbin_loop_end_frame(world.loop));
    tell_status(bobbin_loop_poll(world.loop));
    tell_status(bobbin_loop_run(world.loop, NO_TASK).status);
    bobbin_loop_destroy(world.loop);
    return bobbin_ok();
}

static void assert_each_drive_was_reported(int status) {
    static const char *const calls[] = {
        "bobbin_loop_tick: ",   "bobbin_loop_begin_frame: ", "bobbin_loop_fixed_step: ",
        "bobbin_loop_update: ", "bobbin_loop_end_frame: ",   "bobbin_loop_poll: ",
        "bobbin_loop_run: ",    "bobbin_loop_destroy: "};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_report(status, calls[i]);
}

TEST(a_loop_call_from_the_wrong_thread_is_refused) {
    assert_ok(await_unaided(submit(drive_the_loop, NULL)).status);
    assert_story("wrong-thread wrong-thread 0 wrong-thread wrong-thread wrong-thread wrong-thread");
    assert_each_drive_was_reported(BOBBIN_WRONG_THREAD);
    assert_value(finish(start(wait_frames, number(1))), 1);
}

TEST(a_coroutine_cannot_drive_or_destroy_its_own_loop) {
    assert_ends(start(drive_the_loop, NULL), BOBBIN_OK);
    assert_story("invalid invalid 0 invalid invalid invalid invalid");
    assert_each_drive_was_reported(BOBBIN_INVALID);
    assert_value(finish(start(wait_frames, number(1))), 1);
}

static void drive_from_a_callback(void *unused) {
    drive_the_loop(unused);
}

TEST(a_callback_cannot_drive_or_destroy_its_own_loop) {
    use_loop((bobbin_loop_options){.on_update = drive_from_a_callback});
    tick();
    assert_story("invalid invalid 0 invalid invalid invalid invalid");
    assert_each_drive_was_reported(BOBBIN_INVALID);
    assert_int_equal(frame(), 1);
}

static bobbin_result pass_bad_arguments(void *unused) {
    (void)unused;
    tell_status(bobbin_wait_until(NULL, NULL));
    tell_status(bobbin_wait_while(NULL, NULL));
    tell_status(bobbin_defer(NULL, NULL));
    tell_status(bobbin_defer_pop(true));
    return bobbin_ok();
}

TEST(a_missing_predicate_or_clean_up_is_invalid) {
    assert_ends(start(pass_bad_arguments, NULL), BOBBIN_OK);
    assert_story("invalid invalid invalid invalid");
    assert_report(BOBBIN_INVALID, "bobbin_wait_until: ");
    assert_report(BOBBIN_INVALID, "bobbin_wait_while: ");
    assert_report(BOBBIN_INVALID, "bobbin_defer: ");
    assert_report(BOBBIN_INVALID, "bobbin_defer_pop: ");
}

static bool wait_inside_the_predicate(void *status) {
    if (frame() == 0)
        return false;
    *(int *)status = bobbin_yield();
    return true;
}

static bobbin_result wait_on_a_waiting_predicate(void *status) {
    return bobbin_fail(bobbin_wait_until(wait_inside_the_predicate, status));
}

TEST(a_wait_inside_a_polled_predicate_is_refused) {
    int status = BOBBIN_OK;
    assert_ok(finish(start(wait_on_a_waiting_predicate, &status)).status);
    assert_status(status, BOBBIN_WRONG_THREAD);
    assert_report(status, "bobbin_yield: ");
}

TEST(a_bad_delta_or_time_scale_is_invalid_and_changes_nothing) {
    static const double bad[] = {NAN, -1, INFINITY};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_misuse(bobbin_loop_tick(world.loop, bad[i]), BOBBIN_INVALID);
        assert_misuse(bobbin_loop_begin_frame(world.loop, bad[i]), BOBBIN_INVALID);
        assert_misuse(bobbin_loop_set_time_scale(world.loop, bad[i]), BOBBIN_INVALID);
    }
    assert_int_equal(frame(), 0);
    tick();
    assert_near(bobbin_loop_time(world.loop).time, DT);
}

TEST(bad_loop_options_are_invalid) {
    static const bobbin_loop_options bad[] = {
        {.fixed_step = -1}, {.fixed_step = NAN},  {.max_delta = -1},
        {.max_delta = NAN}, {.frame_budget = -1}, {.frame_budget = NAN},
        {.frame_rate = -1}, {.frame_rate = NAN},  {.reserved[2] = 1}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        errno = 0;
        assert_misuse_gives(bobbin_loop_create(world.pool, &bad[i]), NULL, BOBBIN_INVALID);
        assert_int_equal(errno, EINVAL);
    }
}

TEST(a_coroutine_needs_a_body_and_sound_options) {
    assert_misuse_task(bobbin_start(world.loop, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_post(world.loop, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_then_on_loop(NO_TASK, world.loop, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_start(world.loop, tell_word, "no", WITH(.delay = NAN)),
                       BOBBIN_INVALID);
    assert_misuse_task(bobbin_start(world.loop, tell_word, "no", WITH(.blocking = true)),
                       BOBBIN_INVALID);
    assert_misuse_task(bobbin_post(world.loop, tell_word, "no", WITH(.reserved[0] = 1)),
                       BOBBIN_INVALID);
    tick();
    assert_story("");
}

TEST(a_stack_that_cannot_be_had_is_no_memory) {
    assert_ends(bobbin_start(world.loop, tell_word, "no", WITH(.stack_size = SIZE_MAX)),
                BOBBIN_NO_MEMORY);
    assert_report(BOBBIN_NO_MEMORY, "stack");
    assert_story("");
}

TEST(a_null_loop_is_invalid) {
    assert_misuse_on_stderr(!bobbin_loop_create(NULL, NULL));
    assert_misuse_on_stderr(bobbin_loop_tick(NULL, DT) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_loop_poll(NULL) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_loop_run(NULL, NO_TASK).status == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_loop_timeout(NULL) < 0);
    assert_misuse_on_stderr(bobbin_loop_time(NULL).frame == 0);
    assert_misuse_on_stderr(bobbin_loop_fd(NULL) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_loop_set_time_scale(NULL, 1) == BOBBIN_INVALID);
    assert_misuse_task_on_stderr(bobbin_start(NULL, tell_word, "no", NULL));
    assert_misuse_task_on_stderr(bobbin_post(NULL, tell_word, "no", NULL));
    assert_misuse_task_on_stderr(bobbin_then_on_loop(NO_TASK, NULL, then_add, NULL, NULL));
    bobbin_loop_destroy(NULL);
}

TEST(run_refuses_a_stale_handle) {
    bobbin_task task = promise();
    end_promise(task, BOBBIN_OK);
    assert_misuse(bobbin_loop_run(world.loop, task).status, BOBBIN_STALE);
}

static void await_in_a_clean_up(void *task) {
    tell_status(bobbin_await(*(const bobbin_task *)task).status);
}

static bobbin_result defer_an_await(void *task) {
    return bobbin_fail(bobbin_defer(await_in_a_clean_up, task));
}

TEST(an_await_in_a_clean_up_is_refused_and_keeps_its_reference) {
    bobbin_task open = promise();
    assert_ends(start(defer_an_await, &open), BOBBIN_OK);
    assert_story("wrong-thread");
    assert_report(BOBBIN_WRONG_THREAD, "bobbin_await: ");
    end_promise(open, BOBBIN_OK);
}
