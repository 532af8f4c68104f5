/* Wrong uses of guards and channels: each gets a message of its own, never a hang or a crash. */
#include "support/test.h"

static bobbin_result lock_twice(void *guard) {
    bobbin_lock(guard);
    const bool refused = bobbin_lock(guard) == NULL;
    return bobbin_ok_int(refused && bobbin_unlock(guard) == BOBBIN_OK);
}

TEST(a_guard_locked_twice_is_refused_and_stays_held_once) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, lock_twice, guard)), true);
        assert_report(BOBBIN_DEADLOCK, "bobbin_lock: ");
    }
    bobbin_guard_destroy(guard);
}

static bobbin_result unlock(void *guard) {
    return bobbin_fail(bobbin_unlock(guard));
}

TEST(a_guard_unlocked_by_another_or_when_free_is_refused) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_non_null(bobbin_lock(guard));
    FOR_EACH_CALLER(caller) {
        const int status = finish(launch(caller, unlock, guard)).status;
        assert_true(status == BOBBIN_WRONG_THREAD || status == BOBBIN_INVALID);
        assert_report(status, "bobbin_unlock: ");
    }
    assert_ok(bobbin_unlock(guard));
    assert_misuse(bobbin_unlock(guard), BOBBIN_INVALID);
    bobbin_guard_destroy(guard);
}

static bobbin_result hold_for_ever(void *guard) {
    bobbin_lock(guard);
    return wait_for_ever(NULL);
}

TEST(the_loop_thread_cannot_wait_for_a_guard_that_its_coroutine_holds) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_task holder = start(hold_for_ever, guard);
    assert_misuse_gives(bobbin_lock(guard), NULL, BOBBIN_DEADLOCK);
    bobbin_cancel(holder);
    assert_ends(holder, BOBBIN_CANCELLED);
    assert_non_null(bobbin_lock(guard));
    assert_ok(bobbin_unlock(guard));
    bobbin_guard_destroy(guard);
}

static bobbin_result return_holding(void *guard) {
    return bobbin_ok_int(bobbin_lock(guard) != NULL);
}

TEST(a_coroutine_that_returns_with_a_guard_held_is_reported_and_unlocks_it) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_gives(start(return_holding, guard), true);
    assert_report(ANY_STATUS, "guard");
    assert_non_null(bobbin_try_lock(guard));
    assert_ok(bobbin_unlock(guard));
    bobbin_guard_destroy(guard);
}

TEST(a_guard_that_is_held_is_not_destroyed) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_non_null(bobbin_lock(guard));
    assert_misuse_void(bobbin_guard_destroy(guard), BOBBIN_INVALID);
    assert_ok(bobbin_unlock(guard));
    bobbin_guard_destroy(guard);
}

static bobbin_result receive_a_byte(void *channel) {
    return bobbin_fail(bobbin_receive(channel, &(char){0}));
}

TEST(a_channel_that_somebody_waits_on_is_not_destroyed) {
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    bobbin_task receiver = start(receive_a_byte, channel);
    assert_misuse_void(bobbin_channel_destroy(channel), BOBBIN_INVALID);
    assert_ok(bobbin_send(channel, "x"));
    assert_ok(finish(receiver).status);
    bobbin_channel_destroy(channel);
}

TEST(a_channel_needs_room_and_an_item) {
    assert_misuse_gives(bobbin_channel_create(world.pool, 1, 0), NULL, BOBBIN_INVALID);
    assert_int_equal(errno, EINVAL);
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    assert_misuse(bobbin_send(channel, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_try_send(channel, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_receive(channel, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_try_receive(channel, NULL), BOBBIN_INVALID);
    bobbin_channel_destroy(channel);
}

TEST(sizes_that_overflow_are_no_memory) {
    assert_misuse_gives(bobbin_guard_create(world.pool, NULL, SIZE_MAX), NULL, BOBBIN_NO_MEMORY);
    assert_misuse_gives(bobbin_channel_create(world.pool, SIZE_MAX, 1), NULL, BOBBIN_NO_MEMORY);
    assert_misuse_gives(bobbin_channel_create(world.pool, 16, SIZE_MAX / 8), NULL,
                        BOBBIN_NO_MEMORY);
    assert_int_equal(errno, ENOMEM);
}

TEST(a_null_guard_or_channel_is_invalid) {
    char item = 0;
    assert_misuse_on_stderr(!bobbin_guard_create(NULL, NULL, 1));
    assert_misuse_on_stderr(!bobbin_lock(NULL));
    assert_misuse_on_stderr(!bobbin_try_lock(NULL));
    assert_misuse_on_stderr(bobbin_unlock(NULL) == BOBBIN_INVALID);
    assert_misuse_on_stderr(!bobbin_channel_create(NULL, 1, 1));
    assert_misuse_on_stderr(bobbin_send(NULL, &item) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_receive(NULL, &item) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_try_send(NULL, &item) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_try_receive(NULL, &item) == BOBBIN_INVALID);
    assert_misuse_on_stderr((bobbin_channel_close(NULL), true));
    bobbin_guard_destroy(NULL);
    bobbin_channel_destroy(NULL);
}

static void lock_in_a_clean_up(void *guard) {
    tell(bobbin_lock(guard) ? "locked" : "refused");
}

static bobbin_result defer_a_lock(void *guard) {
    return bobbin_fail(bobbin_defer(lock_in_a_clean_up, guard));
}

TEST(a_clean_up_cannot_wait_for_a_guard_that_a_coroutine_of_its_loop_holds) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_release(start(hold_for_ever, guard));
    assert_ends(start(defer_a_lock, guard), BOBBIN_OK);
    assert_story("refused");
    assert_report(ANY_STATUS, "bobbin_lock: ");
    destroy_loop();
    bobbin_guard_destroy(guard);
}

TEST(a_clean_up_cannot_wait_for_a_guard_that_the_thread_beneath_it_holds) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_non_null(bobbin_lock(guard));
    assert_ends(start(defer_a_lock, guard), BOBBIN_OK);
    assert_story("refused");
    assert_report(BOBBIN_DEADLOCK, "this thread already holds");
    assert_ok(bobbin_unlock(guard));
    bobbin_guard_destroy(guard);
}

static bobbin_result forget_to_unlock(void *locked) {
    return bobbin_ok_int(bobbin_lock(locked) != NULL);
}

static void assert_reported_and_unlocked(bobbin_guard *locked) {
    assert_report(BOBBIN_INVALID,
                  "it ended with a guard locked, which is now unlocked (\"score\")");
    assert_non_null(bobbin_try_lock(locked));
    assert_ok(bobbin_unlock(locked));
}

static bobbin_guard *make_score_guard(void) {
    bobbin_guard *score = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_guard_set_name(score, "score");
    return score;
}

TEST(any_task_that_returns_with_a_guard_held_is_reported_and_unlocks_it) {
    bobbin_guard *score = make_score_guard();
    for (enum caller caller = AS_JOB; caller < CALLER_KINDS; caller++) {
        assert_value(finish(launch(caller, forget_to_unlock, score)), 1);
        assert_reported_and_unlocked(score);
    }
    const bobbin_task spawner = group();
    assert_ok(bobbin_spawn(spawner, forget_to_unlock, score));
    assert_ends(spawner, BOBBIN_OK);
    assert_reported_and_unlocked(score);
    bobbin_guard_destroy(score);
}

static bobbin_result hold_while_running_a_job(void *guards) {
    bobbin_guard **outer_and_inner = guards;
    bobbin_lock(outer_and_inner[0]);
    bobbin_await(submit(forget_to_unlock, outer_and_inner[1]));
    return bobbin_fail(bobbin_unlock(outer_and_inner[0]));
}

TEST(a_job_that_ends_unlocks_only_its_own_guards_and_not_those_of_the_job_that_ran_it) {
    use_workers(1);
    bobbin_guard *guards[] = {bobbin_guard_create(world.pool, NULL, 1), make_score_guard()};
    assert_ok(await_unaided(submit(hold_while_running_a_job, guards)).status);
    assert_reported_and_unlocked(guards[1]);
    bobbin_guard_destroy(guards[0]);
    bobbin_guard_destroy(guards[1]);
}

struct stolen_half {
    bobbin_guard *guard;
    struct latch has_locked;
};

static void wait_for_the_other_half(void *half) {
    latch_wait(&((struct stolen_half *)half)->has_locked, 1);
}

static void lock_in_the_stolen_half(void *arg) {
    struct stolen_half *half = arg;
    bobbin_lock(half->guard);
    latch_raise(&half->has_locked);
}

TEST(a_stolen_half_of_a_join_that_returns_with_a_guard_held_unlocks_it) {
    struct stolen_half half = {.guard = make_score_guard()};
    bobbin_join(world.pool, wait_for_the_other_half, &half, lock_in_the_stolen_half, &half);
    assert_reported_and_unlocked(half.guard);
    bobbin_guard_destroy(half.guard);
}

TEST(a_null_guard_or_channel_cannot_be_named) {
    stderr_capture();
    bobbin_guard_set_name(NULL, "a");
    bobbin_channel_set_name(NULL, "b");
    assert_string_equal(stderr_captured(),
                        "bobbin: bobbin_guard_set_name: the guard is NULL\n"
                        "bobbin: bobbin_channel_set_name: the channel is NULL\n");
}
