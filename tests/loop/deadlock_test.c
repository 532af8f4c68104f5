/* Waits on the loop thread that only one of its coroutines could end. */
#include "support/test.h"

TEST(awaiting_a_live_coroutine_on_the_loop_thread_is_a_deadlock_and_it_goes_on) {
    bobbin_task task = start(yield_then_tell_frame, "alive");
    assert_misuse(bobbin_await(task).status, BOBBIN_DEADLOCK);
    tick();
    assert_story("alive1");
}

TEST(a_deadlock_is_seen_through_groups_continuations_and_combinations) {
    bobbin_task owner = group();
    bobbin_task live = bobbin_start(world.loop, wait_for_ever, NULL, WITH(.group = owner));
    const bobbin_task stuck[] = {
        owner,
        then(bobbin_retain(live), then_add, NULL),
        bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(live))),
        bobbin_all(&live, 1),
        bobbin_any(&live, 1),
        bobbin_post(world.loop, return_number, NULL, NULL),
        bobbin_then_on_loop(submit(return_number, NULL), world.loop, then_add, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(stuck); i++)
        assert_misuse(bobbin_await(stuck[i]).status, BOBBIN_DEADLOCK);
    bobbin_release(live);
}

TEST(an_any_that_a_job_can_end_is_no_deadlock) {
    const bobbin_task inputs[] = {
        start(wait_for_ever, NULL),
        bobbin_submit(world.pool, return_number, NULL, WITH(.delay = 0.005))};
    assert_gives(bobbin_any(inputs, 2), 1);
    bobbin_release(inputs[0]);
    bobbin_release(inputs[1]);
}

static bobbin_result await_a_new_coroutine(void *started) {
    bobbin_task coroutine = start(wait_for_ever, NULL);
    latch_raise(started);
    return bobbin_await(coroutine);
}

TEST(a_deadlock_is_seen_through_a_member_job_that_awaits_a_coroutine) {
    struct latch started = {0};
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, await_a_new_coroutine, &started));
    latch_wait(&started, 1);
    assert_misuse(bobbin_await(owner).status, BOBBIN_DEADLOCK);
}

TEST(a_deadlock_is_seen_through_a_job_that_awaits_a_coroutine) {
    struct latch started = {0};
    bobbin_task job = submit(await_a_new_coroutine, &started);
    latch_wait(&started, 1);
    assert_misuse(bobbin_await(job).status, BOBBIN_DEADLOCK);
}

static bobbin_result await_a_timeout(void *unused) {
    (void)unused;
    return bobbin_await(bobbin_promise(world.pool, WITH(.timeout = 0.002)));
}

TEST(a_deadlock_is_still_seen_after_the_job_has_helped_with_work_that_waited) {
    hold_workers();
    bobbin_task owner = group();
    bobbin_release(bobbin_start(world.loop, wait_for_ever, NULL, WITH(.group = owner)));
    bobbin_task gate = promise();
    bobbin_task member =
        bobbin_submit(world.pool, await_a_timeout, NULL, WITH(.group = owner, AFTER(gate)));
    bobbin_task job = launch(AS_BLOCKING_JOB, await_argument, &owner);
    settle();
    end_promise(gate, BOBBIN_OK);
    assert_status(await_unaided(member).status, BOBBIN_TIMED_OUT);

    assert_misuse(bobbin_await(job).status, BOBBIN_DEADLOCK);

    destroy_loop();
    assert_ends(job, BOBBIN_TIMED_OUT);
    release_workers();
}

static bobbin_result await_a_shielded_child(void *unused) {
    return bobbin_await(start(wait_for_ever_shielded, unused));
}

TEST(a_stopped_parent_or_owner_of_a_shielded_coroutine_is_a_deadlock) {
    bobbin_task owner = group();
    bobbin_task parent =
        bobbin_start(world.loop, await_a_shielded_child, NULL, WITH(.group = owner));
    bobbin_cancel(owner);
    assert_misuse(bobbin_await(parent).status, BOBBIN_DEADLOCK);
    assert_misuse(bobbin_await(owner).status, BOBBIN_DEADLOCK);
}

TEST(a_coroutine_outside_the_awaited_group_is_no_deadlock) {
    bobbin_task owner = group();
    bobbin_release(start(wait_for_ever, NULL));
    bobbin_release(bobbin_start(world.loop, return_number, NULL, WITH(.group = owner)));
    bobbin_release(
        bobbin_submit(world.pool, return_number, NULL, WITH(.group = owner, .delay = 0.002)));
    assert_ends(owner, BOBBIN_OK);
}

static bobbin_result cancel_once_all_sleep(void *task) {
    settle();
    return cancel_argument(task);
}

TEST(a_timed_wait_on_the_loop_thread_unwinds_what_is_stopped_meanwhile) {
    bobbin_task task = start(wait_for_ever, "unwound");
    bobbin_task canceller = launch(AS_THREAD, cancel_once_all_sleep, &task);
    assert_true(bobbin_wait_for(task, 1e6));
    assert_story("unwound");
    assert_ends(canceller, BOBBIN_OK);
    assert_ends(task, BOBBIN_CANCELLED);
}

TEST(running_one_loop_unwinds_the_stopped_coroutines_of_the_threads_others) {
    bobbin_loop *second = bobbin_loop_create(world.pool, NULL);
    bobbin_task task = start(wait_for_ever, "unwound");
    bobbin_cancel(task);
    assert_status(bobbin_loop_run(second, task).status, BOBBIN_CANCELLED);
    assert_story("unwound");
    destroy_loop();
    bobbin_loop_destroy(second);
}

struct late_await {
    bobbin_task task;
    struct latch began;
};

static bobbin_result await_once_all_sleep(void *arg) {
    struct late_await *late = arg;
    latch_raise(&late->began);
    settle();
    return bobbin_await(late->task);
}

TEST(a_deadlock_is_seen_when_a_job_comes_to_await_a_coroutine_after_the_loop_thread_fell_asleep) {
    struct late_await late = {.task = start(wait_frames, number(1))};
    bobbin_task job = submit(await_once_all_sleep, &late);
    latch_wait(&late.began, 1);
    assert_misuse(bobbin_await(job).status, BOBBIN_DEADLOCK);
    assert_value(finish(job), 1);
}

static bobbin_result run_a_loop_once_all_sleep(void *arg) {
    struct late_await *late = arg;
    bobbin_loop *loop = bobbin_loop_create(world.pool, NULL);
    late->task = bobbin_post(loop, return_number, number(7), NULL);
    latch_raise(&late->began);
    settle();
    bobbin_loop_poll(loop);
    bobbin_loop_destroy(loop);
    return bobbin_ok();
}

TEST(awaiting_a_coroutine_of_another_threads_loop_is_no_deadlock) {
    struct late_await late = {0};
    bobbin_release(start(wait_for_ever, NULL));
    bobbin_task thread = launch(AS_THREAD, run_a_loop_once_all_sleep, &late);
    latch_wait(&late.began, 1);
    assert_gives(late.task, 7);
    assert_ends(thread, BOBBIN_OK);
}

static bobbin_result await_a_child_on(void *loop) {
    bobbin_defer(tell_word_callback, "parent");
    return bobbin_await(bobbin_start(loop, wait_for_ever, "child", NULL));
}

TEST(one_look_unwinds_a_stopped_family_that_spans_the_threads_loops_either_way) {
    bobbin_loop *const loops[] = {world.loop, bobbin_loop_create(world.pool, NULL)};
    for (size_t home = 0; home < 2; home++) {
        bobbin_task owner = group();
        bobbin_release(
            bobbin_start(loops[home], await_a_child_on, loops[!home], WITH(.group = owner)));
        bobbin_cancel(owner);
        assert_true(bobbin_wait_for(owner, 0));
        assert_story("child parent");
        assert_ends(owner, BOBBIN_CANCELLED);
    }
    bobbin_loop_destroy(loops[1]);
}

TEST(a_checked_await_tells_a_refusal_from_the_tasks_own_status) {
    bobbin_result result = bobbin_ok_int(1);
    const bobbin_task needs_a_frame = start(wait_frames, number(1));
    assert_misuse(bobbin_await_checked(needs_a_frame, &result), BOBBIN_DEADLOCK);
    assert_value(result, 1);
    assert_ok(finish(needs_a_frame).status);

    const bobbin_task fails = submit(fail_with, number(BOBBIN_DEADLOCK));
    assert_ok(bobbin_await_checked(fails, &result));
    assert_status(result.status, BOBBIN_DEADLOCK);
    assert_misuse(bobbin_await_checked(fails, &result), BOBBIN_STALE);
}
