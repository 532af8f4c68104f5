/* Limits: how many tasks run at once, in which order, and that no ending loses a permit. */
#include "support/test.h"

static bobbin_limit *limit;

/* Takes the only permit of a new limit, until the promise is resolved. */
static bobbin_task hold_only_permit(bobbin_task *until) {
    limit = bobbin_limit_create(world.pool, 1);
    *until = promise();
    bobbin_task awaited = bobbin_retain(*until);
    return bobbin_submit(world.pool, await_argument, &awaited,
                         WITH(.limit = limit, .copy = sizeof awaited));
}

static void assert_permit_is_free_and_destroy(void) {
    assert_gives(bobbin_submit(world.pool, return_number, number(3), WITH(.limit = limit)), 3);
    bobbin_limit_destroy(limit);
}

TEST(a_limit_lets_exactly_so_many_tasks_start) {
    struct gate gate = {0};
    bobbin_task jobs[5];
    limit = bobbin_limit_create(world.pool, 3);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] =
            bobbin_submit(world.pool, pass_gate, &gate, WITH(.limit = limit, .blocking = true));
    latch_wait(&gate.entered, 3);
    settle();
    assert_int_equal(latch_count(&gate.entered), 3);
    latch_raise(&gate.opened);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_ends(jobs[i], BOBBIN_OK);
    bobbin_limit_destroy(limit);
}

TEST(permits_go_by_priority_and_then_by_arrival_to_jobs_and_coroutines_alike) {
    bobbin_task until, holder = hold_only_permit(&until);
    const bobbin_task tasks[] = {
        bobbin_submit(world.pool, tell_word, "low", WITH(.limit = limit, .priority = BOBBIN_LOW)),
        bobbin_submit(world.pool, tell_word, "a", WITH(.limit = limit)),
        bobbin_start(world.loop, tell_word, "b", WITH(.limit = limit)),
        bobbin_submit(world.pool, tell_word, "c", WITH(.limit = limit, .blocking = true)),
        bobbin_post(world.loop, tell_word, "high", WITH(.limit = limit, .priority = BOBBIN_HIGH)),
        bobbin_submit(world.pool, tell_word, "raised", WITH(.limit = limit)),
        holder};
    assert_ok(bobbin_set_priority(tasks[5], BOBBIN_HIGH));
    ticks(2);
    assert_story("");
    end_promise(until, BOBBIN_OK);
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_ok(finish(tasks[i]).status);
    assert_story("high raised a b c low");
    bobbin_limit_destroy(limit);
}

TEST(a_coroutine_with_a_free_permit_starts_at_once_and_its_stop_gives_the_permit_back) {
    limit = bobbin_limit_create(world.pool, 1);
    assert_ends(bobbin_start(world.loop, tell_word, "now", WITH(.limit = limit)), BOBBIN_OK);
    bobbin_task holder = bobbin_start(world.loop, wait_for_ever, "stopped", WITH(.limit = limit));
    bobbin_cancel(holder);
    assert_ends(holder, BOBBIN_CANCELLED);
    assert_story("now stopped");
    assert_permit_is_free_and_destroy();
}

TEST(a_task_that_waits_for_a_permit_ends_at_once_on_a_cancel_or_a_timeout) {
    bobbin_task until, holder = hold_only_permit(&until), owner = group();
    testing_clock_freeze();
    const bobbin_options options = {.limit = limit, .group = owner};
    bobbin_release(bobbin_submit(world.pool, tell_word, "ran", &options));
    bobbin_release(bobbin_start(world.loop, tell_word, "ran", &options));
    bobbin_task late =
        bobbin_submit(world.pool, tell_word, "ran", WITH(.limit = limit, .timeout = 1));
    bobbin_cancel(owner);
    assert_status(bobbin_peek(owner).status, BOBBIN_CANCELLED);
    bobbin_release(owner);
    assert_int_equal(bobbin_loop_count(world.loop), 0);
    testing_clock_advance(2);
    assert_ends(late, BOBBIN_TIMED_OUT);
    end_promise(until, BOBBIN_OK);
    assert_ends(holder, BOBBIN_OK);
    assert_story("");
    assert_permit_is_free_and_destroy();
}

TEST(no_way_of_ending_loses_a_permit) {
    limit = bobbin_limit_create(world.pool, 1);
    assert_ends(bobbin_submit(world.pool, fail_with, number(5), WITH(.limit = limit)), 5);
    bobbin_task failed = bobbin_resolved(world.pool, bobbin_fail(6));
    assert_ends(bobbin_submit(world.pool, tell_word, "ran",
                              WITH(.limit = limit, AFTER(failed), .take_after = true)),
                6);
    hold_workers();
    bobbin_task queued = bobbin_submit(world.pool, tell_word, "ran", WITH(.limit = limit));
    bobbin_cancel(queued);
    release_workers();
    assert_ends(queued, BOBBIN_CANCELLED);
    bobbin_task holder = bobbin_start(world.loop, wait_for_ever, NULL, WITH(.limit = limit));
    bobbin_task waiting = bobbin_start(world.loop, tell_word, "ran", WITH(.limit = limit));
    destroy_loop();
    assert_ends(holder, BOBBIN_CANCELLED);
    assert_ends(waiting, BOBBIN_CANCELLED);
    assert_story("");
    assert_permit_is_free_and_destroy();
}

TEST(a_task_takes_no_permit_until_its_inputs_and_its_delay_are_over) {
    limit = bobbin_limit_create(world.pool, 1);
    testing_clock_freeze();
    bobbin_task input = promise();
    bobbin_task follower =
        bobbin_submit(world.pool, tell_word, "follower", WITH(.limit = limit, AFTER(input)));
    bobbin_task delayed =
        bobbin_submit(world.pool, tell_word, "delayed", WITH(.limit = limit, .delay = 1));
    assert_ends(bobbin_submit(world.pool, tell_word, "first", WITH(.limit = limit)), BOBBIN_OK);
    end_promise(input, BOBBIN_OK);
    assert_ends(follower, BOBBIN_OK);
    testing_clock_advance(2);
    assert_ends(delayed, BOBBIN_OK);
    assert_story("first follower delayed");
    bobbin_limit_destroy(limit);
}

/* A data race on the counter would show under ThreadSanitizer, or as a wrong order. */
static size_t serial_count;
static bobbin_result count_in_order(void *position) {
    return bobbin_fail(serial_count++ == (size_t)number_of(position) ? BOBBIN_OK : 1);
}

TEST(a_hundred_thousand_tasks_wait_without_threads_and_then_run_in_order) {
    never_search_for_deadlock();
    const size_t count = scaled(100000);
    bobbin_task until, holder = hold_only_permit(&until), owner = group();
    for (size_t i = 0; i < count; i++)
        bobbin_release(bobbin_submit(world.pool, count_in_order, number((int64_t)i),
                                     WITH(.limit = limit, .group = owner)));
    assert_true(bobbin_pool_stats(world.pool).threads <= bobbin_pool_workers(world.pool) + 1);
    serial_count = 0;
    end_promise(until, BOBBIN_OK);
    assert_ends(holder, BOBBIN_OK);
    assert_ends(owner, BOBBIN_OK);
    assert_int_equal(serial_count, count);
    bobbin_limit_destroy(limit);
}

TEST(a_limit_serves_other_pools_and_outlives_its_own) {
    bobbin_pool *other = make_pool((bobbin_pool_options){0});
    bobbin_task until, holder = hold_only_permit(&until);
    bobbin_task foreign = bobbin_submit(other, return_number, number(4), WITH(.limit = limit));
    end_promise(until, BOBBIN_OK);
    assert_ends(holder, BOBBIN_OK);
    assert_gives(foreign, 4);
    bobbin_pool_destroy(other);
    destroy_pool();
    bobbin_limit_destroy(limit);
}

TEST(misuse_of_a_limit_is_reported_and_loses_nothing) {
    assert_misuse_gives(bobbin_limit_create(world.pool, 0), NULL, BOBBIN_INVALID);
    assert_misuse_on_stderr(!bobbin_limit_create(NULL, 1));
    bobbin_limit_destroy(NULL);
    bobbin_task until, holder = hold_only_permit(&until);
    assert_misuse_task(bobbin_promise(world.pool, WITH(.limit = limit)), BOBBIN_INVALID);
    assert_misuse_void(bobbin_limit_destroy(limit), BOBBIN_INVALID);
    end_promise(until, BOBBIN_OK);
    assert_ends(holder, BOBBIN_OK);
    assert_permit_is_free_and_destroy();
}
