/* Promises, and the combinations all, any and race. */
#include "support/test.h"

TEST(a_promise_ends_with_its_first_resolution) {
    bobbin_task task = promise();
    assert_pending(task);
    assert_ok(bobbin_resolve(task, bobbin_ok_int(1)));
    assert_status(bobbin_resolve(task, bobbin_ok_int(2)), BOBBIN_CLOSED);
    assert_gives(task, 1);
}

TEST(a_resolved_task_has_already_ended) {
    bobbin_task good = bobbin_resolved(world.pool, bobbin_ok_int(INT64_MAX));
    assert_value(bobbin_peek(good), INT64_MAX);
    assert_gives(then(good, then_add, number(-1)), INT64_MAX - 1);
    assert_ends(bobbin_resolved(world.pool, bobbin_fail(6)), 6);
}

TEST(the_last_release_cancels_an_open_promise) {
    bobbin_task task = promise();
    bobbin_task follower = bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(task)));
    bobbin_release(bobbin_retain(task));
    assert_pending(task);
    bobbin_release(task);
    assert_ends(follower, BOBBIN_CANCELLED);
    assert_story("");
}

struct contest {
    size_t count;
    bobbin_task *promises;
    int *verdicts;
    atomic_size_t arrivals;
};

/* Keeps the two threads level, so that they really collide. */
static void meet(struct contest *contest, size_t round) {
    if (round % 16 != 0)
        return;
    atomic_fetch_add(&contest->arrivals, 1);
    while (atomic_load(&contest->arrivals) < 2 * (round / 16 + 1))
        sched_yield();
}

static bobbin_result resolve_each(void *arg) {
    struct contest *contest = arg;
    for (size_t i = 0; i < contest->count; i++) {
        meet(contest, i);
        contest->verdicts[i] = bobbin_resolve(contest->promises[i], bobbin_ok());
    }
    return bobbin_ok();
}

TEST(of_a_foreign_resolve_and_a_cancel_exactly_one_wins) {
    struct contest contest = {.count = 100 + scaled(10000)};
    contest.promises = calloc(contest.count, sizeof *contest.promises);
    contest.verdicts = calloc(contest.count, sizeof *contest.verdicts);
    for (size_t i = 0; i < contest.count; i++)
        contest.promises[i] = promise();

    bobbin_task resolver = launch(AS_THREAD, resolve_each, &contest);
    for (size_t i = 0; i < contest.count; i++) {
        meet(&contest, i);
        bobbin_cancel(contest.promises[i]);
    }

    assert_ends(resolver, BOBBIN_OK);
    for (size_t i = 0; i < contest.count; i++) {
        const bool cancelled = bobbin_await(contest.promises[i]).status == BOBBIN_CANCELLED;
        assert_status(contest.verdicts[i], cancelled ? BOBBIN_CLOSED : BOBBIN_OK);
    }
    free(contest.promises);
    free(contest.verdicts);
}

TEST(all_waits_for_all_even_after_a_failure_and_gives_the_first_in_array_order) {
    const bobbin_task inputs[] = {promise(), promise(), promise(), promise()};
    bobbin_task copy[4];
    bobbin_task all = bobbin_all(memcpy(copy, inputs, sizeof copy), 4);
    memset(copy, 0xff, sizeof copy);
    assert_ok(bobbin_resolve(inputs[3], bobbin_fail(3)));
    assert_ok(bobbin_resolve(inputs[2], bobbin_fail(2)));
    bobbin_cancel(inputs[0]);
    assert_pending(all);

    assert_ok(bobbin_resolve(inputs[1], bobbin_ok_int(1)));

    assert_ends(all, 2);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        tell_status(bobbin_await(inputs[i]).status);
    assert_story("cancelled ok 2 3");
}

TEST(all_is_cancelled_if_an_input_was_and_none_failed) {
    const bobbin_task inputs[] = {submit(return_number, NULL), promise()};
    bobbin_task all = bobbin_all(inputs, 2);
    bobbin_release(inputs[0]);
    bobbin_release(inputs[1]);
    assert_ends(all, BOBBIN_CANCELLED);
}

TEST(all_of_nothing_succeeds_at_once) {
    bobbin_task all = bobbin_all(NULL, 0);
    assert_true(bobbin_done(all));
    assert_ends(all, BOBBIN_OK);
}

TEST(combinations_take_zero_handles_repeats_and_failed_calls) {
    bobbin_task open = promise();
    const bobbin_task twice[] = {open, open, NO_TASK};
    bobbin_task all = bobbin_all(twice, 3);
    assert_gives(bobbin_any(twice, 3), 2);
    assert_gives(bobbin_race(&NO_TASK, 1), 0);
    assert_ends(bobbin_all(&NO_TASK, 1), BOBBIN_OK);
    end_promise(open, BOBBIN_OK);
    assert_ends(all, BOBBIN_OK);

    bobbin_task refused = submit(NULL, NULL);
    assert_report(BOBBIN_INVALID, "bobbin_submit: ");
    assert_ends(bobbin_all(&refused, 1), BOBBIN_INVALID);
    assert_ends(then(refused, then_add, NULL), BOBBIN_INVALID);
}

TEST(any_gives_the_index_of_the_first_to_end_and_leaves_the_rest_alone) {
    const bobbin_task inputs[] = {promise(), promise(), promise()};
    bobbin_task any = bobbin_any(inputs, 3);
    assert_pending(any);
    end_promise(inputs[2], BOBBIN_OK);
    end_promise(inputs[0], BOBBIN_OK);
    assert_gives(any, 2);
    end_promise(inputs[1], BOBBIN_OK);
}

TEST(any_gives_the_index_of_a_failure_too) {
    const bobbin_task inputs[] = {promise(), promise()};
    bobbin_task any = bobbin_any(inputs, 2);
    end_promise(inputs[1], 5);
    assert_int_equal(bobbin_await(any).value.i, 1);
    bobbin_release(inputs[0]);
}

TEST(any_and_race_of_nothing_are_invalid) {
    assert_misuse_task_on_stderr(bobbin_any(NULL, 0));
    assert_misuse_task_on_stderr(bobbin_race(NULL, 0));
}

TEST(race_cancels_the_losers_and_waits_for_them) {
    struct gate gate = {0};
    const bobbin_task inputs[] = {submit(pass_gate, &gate), promise(),
                                  start(wait_for_ever, "stopped")};
    bobbin_task race = bobbin_race(inputs, 3);
    latch_wait(&gate.entered, 1);

    end_promise(inputs[1], BOBBIN_OK);
    tick();

    assert_story("stopped");
    assert_pending(race);
    latch_raise(&gate.opened);
    assert_gives(race, 1);
    assert_value(bobbin_peek(inputs[0]), true);
    bobbin_release(inputs[0]);
    assert_ends(inputs[2], BOBBIN_CANCELLED);
}

TEST(a_race_that_is_already_won_still_cancels_the_rest) {
    const bobbin_task inputs[] = {promise(), bobbin_resolved(world.pool, bobbin_ok())};
    assert_gives(bobbin_race(inputs, 2), 1);
    assert_ends(inputs[0], BOBBIN_CANCELLED);
    bobbin_release(inputs[1]);
}

TEST(cancelling_an_all_or_an_any_leaves_its_inputs_alone) {
    bobbin_task input = promise();
    bobbin_task all = bobbin_all(&input, 1), any = bobbin_any(&input, 1);
    bobbin_cancel(all);
    bobbin_cancel(any);
    assert_ends(any, BOBBIN_CANCELLED);
    assert_ends(all, BOBBIN_CANCELLED);
    end_promise(input, BOBBIN_OK);
}

TEST(cancelling_a_race_cancels_its_inputs) {
    bobbin_task input = promise(), race = bobbin_race(&input, 1);
    bobbin_cancel(race);
    assert_ends(race, BOBBIN_CANCELLED);
    assert_ends(input, BOBBIN_CANCELLED);
}

TEST(a_million_anys_over_one_long_lived_task_use_constant_memory) {
    bobbin_task inputs[] = {promise(), NO_TASK};
    const uint64_t before = pool_bytes();
    for (size_t i = scaled(1000000); i > 0; i--) {
        inputs[1] = promise();
        bobbin_task any = bobbin_any(inputs, 2);
        end_promise(inputs[1], BOBBIN_OK);
        assert_gives(any, 1);
    }
    assert_in_range(pool_bytes(), 0, before + (256 << 10));
    assert_int_equal(bobbin_pool_stats(world.pool).live_tasks, 1);
    bobbin_release(inputs[0]);
}

TEST(all_and_any_take_many_inputs) {
    bobbin_task inputs[500];
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = promise();
    bobbin_task all = bobbin_all(inputs, COUNT_OF(inputs)),
                any = bobbin_any(inputs, COUNT_OF(inputs));
    for (size_t i = COUNT_OF(inputs); i-- > 0;) {
        assert_pending(all);
        end_promise(inputs[i], BOBBIN_OK);
    }
    assert_ends(all, BOBBIN_OK);
    assert_gives(any, 499);
}

static void tell_whether_done(void *task) {
    tell(bobbin_done(*(const bobbin_task *)task) ? "done" : "pending");
}

TEST(in_a_line_of_races_each_ends_before_the_next_ones_callbacks) {
    const bobbin_task inputs[] = {promise(), promise(), promise(), promise()};
    bobbin_task races[3];
    for (size_t i = 0; i < COUNT_OF(races); i++)
        races[i] = bobbin_race(&inputs[i], 2);
    assert_ok(bobbin_on_cancel(inputs[3], tell_whether_done, &races[1]));

    end_promise(inputs[0], BOBBIN_OK);

    assert_story("done");
    for (size_t i = 0; i < COUNT_OF(races); i++) {
        assert_gives(races[i], 0);
        assert_ends(inputs[i + 1], BOBBIN_CANCELLED);
    }
}
