/* Wrong uses of tasks: each gets a status and a message of its own, never a hang or a crash. */
#include "support/test.h"

static bobbin_result await_self(void *unused) {
    (void)unused;
    return bobbin_await(bobbin_retain(bobbin_self()));
}

TEST(a_task_that_awaits_itself_is_a_deadlock) {
    for (enum caller caller = AS_JOB; caller < CALLER_KINDS; caller++) {
        assert_status(finish(launch(caller, await_self, NULL)).status, BOBBIN_DEADLOCK);
        assert_report(BOBBIN_DEADLOCK, "bobbin_await: ");
    }
}

TEST(a_member_that_awaits_its_own_group_is_a_deadlock) {
    for (int as_coroutine = 0; as_coroutine < 2; as_coroutine++) {
        bobbin_task owner = group();
        bobbin_retain(owner);
        bobbin_task member =
            as_coroutine ? bobbin_start(world.loop, await_argument, &owner, WITH(.group = owner))
                         : bobbin_submit(world.pool, await_argument, &owner, WITH(.group = owner));
        assert_ends(member, BOBBIN_DEADLOCK);
        assert_report(BOBBIN_DEADLOCK, "bobbin_await: ");
        assert_ends(owner, BOBBIN_DEADLOCK);
    }
}

static bobbin_result start_a_child_that_awaits_me(void *unused) {
    (void)unused;
    static bobbin_task self;
    self = bobbin_retain(bobbin_self());
    bobbin_release(start(await_argument, &self));
    return wait_frames(number(1));
}

TEST(a_child_may_await_its_parent_coroutine) {
    assert_value(finish(start(start_a_child_that_awaits_me, NULL)), 1);
    assert_int_equal(bobbin_loop_count(world.loop), 0);
}

TEST(a_task_needs_a_body) {
    bobbin_task owner = group();
    assert_misuse_task(bobbin_submit(world.pool, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_then(NO_TASK, world.pool, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_spawn(owner, NULL, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_on_cancel(owner, NULL, NULL), BOBBIN_INVALID);
    assert_ends(owner, BOBBIN_OK);
}

TEST(an_option_for_another_kind_of_task_is_invalid) {
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", WITH(.stop_returns = true)),
                       BOBBIN_INVALID);
    assert_misuse_task(bobbin_group(world.pool, WITH(.game_timeout = true)), BOBBIN_INVALID);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", WITH(.cancel_previous = true)),
                       BOBBIN_INVALID);
    assert_story("");
}

TEST(bad_options_are_invalid_for_every_kind_of_task) {
    bobbin_task not_a_group = promise();
    const bobbin_options bad[] = {{.delay = NAN},         {.timeout = NAN},
                                  {.after_count = 1},     {.priority = (bobbin_priority)3},
                                  {.group = not_a_group}, {.reserved[0] = 1},
                                  {.reserved[1] = 1},     {.reserved_flags[4] = true}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", &bad[i]), BOBBIN_INVALID);
        assert_misuse_task(bobbin_then(NO_TASK, world.pool, then_tell, "ran", &bad[i]),
                           BOBBIN_INVALID);
        assert_misuse_task(bobbin_start(world.loop, tell_word, "ran", &bad[i]), BOBBIN_INVALID);
        assert_misuse_task(bobbin_promise(world.pool, &bad[i]), BOBBIN_INVALID);
        assert_misuse_task(bobbin_group(world.pool, &bad[i]), BOBBIN_INVALID);
    }
    assert_story("");
    end_promise(not_a_group, BOBBIN_OK);
}

TEST(a_copy_of_nothing_is_invalid_and_one_too_large_is_no_memory) {
    assert_misuse_task(bobbin_submit(world.pool, tell_word, NULL, WITH(.copy = 4)), BOBBIN_INVALID);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", WITH(.copy = SIZE_MAX)),
                       BOBBIN_NO_MEMORY);
}

TEST(a_call_for_one_kind_of_task_refuses_the_others) {
    bobbin_task open = promise(), owner = group();
    assert_misuse(bobbin_resolve(owner, bobbin_ok()), BOBBIN_INVALID);
    assert_misuse(bobbin_spawn(open, tell_word, "ran"), BOBBIN_INVALID);
    assert_misuse_void(bobbin_close(open), BOBBIN_INVALID);
    assert_misuse_gives(bobbin_cancel_named(open, NULL), 0, BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_spawn(NO_TASK, tell_word, "ran") == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_resolve(NO_TASK, bobbin_ok()) == BOBBIN_INVALID);
    end_promise(open, BOBBIN_OK);
    assert_ends(owner, BOBBIN_OK);
}

TEST(a_task_never_ends_as_pending) {
    bobbin_task open = promise();
    assert_misuse(bobbin_resolve(open, bobbin_fail(BOBBIN_PENDING)), BOBBIN_INVALID);
    end_promise(open, BOBBIN_OK);
}

TEST(a_timed_wait_of_nan_is_invalid) {
    bobbin_task open = promise();
    assert_misuse_gives(bobbin_wait_for(open, NAN), false, BOBBIN_INVALID);
    bobbin_release(open);
}

TEST(a_null_pool_or_array_is_invalid) {
    assert_misuse_task_on_stderr(bobbin_submit(NULL, tell_word, "ran", NULL));
    assert_misuse_task_on_stderr(bobbin_then(NO_TASK, NULL, then_tell, "ran", NULL));
    assert_misuse_task_on_stderr(bobbin_promise(NULL, NULL));
    assert_misuse_task_on_stderr(bobbin_group(NULL, NULL));
    assert_misuse_task_on_stderr(bobbin_all(NULL, 1));
    assert_misuse_task_on_stderr(bobbin_any(NULL, 1));
    assert_misuse_task_on_stderr(bobbin_race(NULL, 1));
}

TEST(a_body_that_returns_pending_is_invalid) {
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, fail_with, number(BOBBIN_PENDING)));
    assert_ends(owner, BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "BOBBIN_PENDING");
    assert_ends(submit(fail_with, number(BOBBIN_PENDING)), BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "BOBBIN_PENDING");
    assert_misuse_task(bobbin_resolved(world.pool, bobbin_fail(BOBBIN_PENDING)), BOBBIN_INVALID);
}

TEST(removing_a_callback_that_was_never_added_is_invalid) {
    bobbin_task open = promise();
    assert_misuse(bobbin_off_cancel(open, tell_word_callback, NULL), BOBBIN_INVALID);
    bobbin_release(open);
}

TEST(a_group_that_could_not_be_made_passes_its_error_to_its_members) {
    bobbin_task failed = bobbin_group(world.pool, WITH(.timeout = NAN));
    assert_report(BOBBIN_INVALID, "bobbin_group: ");
    assert_ends(bobbin_submit(world.pool, tell_word, "ran", WITH(.group = failed)), BOBBIN_INVALID);
    assert_status(bobbin_spawn(failed, tell_word, "ran"), BOBBIN_INVALID);
    assert_ends(failed, BOBBIN_INVALID);
    assert_story("");
}

static bobbin_result await_a_job_that_awaits_me(void *unused) {
    (void)unused;
    bobbin_task self = bobbin_retain(bobbin_self());
    const bobbin_result result = bobbin_await(submit(await_argument, &self));
    bobbin_release(self);
    return result;
}

TEST(a_job_that_awaits_the_waiter_that_is_running_it_is_a_deadlock) {
    use_workers(1);
    assert_status(await_unaided(submit(await_a_job_that_awaits_me, NULL)).status, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "bobbin_await: ");
}

TEST(references_beyond_the_limit_are_refused_rather_than_wrapping) {
    bobbin_task open = promise();
    size_t extra = 0;
    while (!bobbin_done(bobbin_retain(open)))
        extra++;
    assert_report(BOBBIN_NO_MEMORY, "bobbin_retain: ");
    assert_true(extra >= 4000000);
    end_promise(open, BOBBIN_OK);
}

TEST(a_continuation_whose_reference_was_also_released_is_told_so_whether_it_runs_or_not) {
    hold_workers();
    for (int is_cancelled = 0; is_cancelled < 2; is_cancelled++) {
        bobbin_task previous = bobbin_resolved(world.pool, bobbin_ok());
        bobbin_task next = then(previous, then_add, NULL);
        bobbin_release(previous);
        if (is_cancelled)
            bobbin_cancel(next);
        assert_ends(next, is_cancelled ? BOBBIN_CANCELLED : BOBBIN_STALE);
        assert_report(BOBBIN_STALE, "bobbin_then");
    }
    release_workers();
}
