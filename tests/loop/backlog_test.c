/* The frame budget under backlogs, stops and priorities, on a clock that only the work moves. */
#include "coroutine/budget.h"
#include "support/counting_allocator.h"
#include "support/test.h"

#define BUDGET 0.002
#define HIGH WITH(.priority = BOBBIN_HIGH)
#define LOW WITH(.priority = BOBBIN_LOW)

static void use_budget(void) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){.frame_budget = BUDGET, .stack_size = (size_t)64 * 1024});
}

static void spend(double budgets) {
    testing_clock_advance(budgets * BUDGET);
}

static bobbin_result tell_each_frame(void *word) {
    while (bobbin_yield() == BOBBIN_OK)
        tell_frame(word);
    return bobbin_fail(1);
}

static bobbin_result overspend_each_frame(void *word) {
    while (bobbin_yield() == BOBBIN_OK) {
        if (word)
            tell_frame(word);
        spend(2);
    }
    return bobbin_fail(1);
}

/* Runs fn(arg) on a worker, so that what it sends to the loop comes as mail. */
static void on_another_thread(bobbin_fn fn, void *arg) {
    assert_ok(await_unaided(submit(fn, arg)).status);
}

/* ---- Priorities ---- */

TEST(high_coroutines_go_first_and_are_never_postponed) {
    use_budget();
    bobbin_release(start(overspend_each_frame, "a"));
    bobbin_release(start(overspend_each_frame, "b"));
    bobbin_release(bobbin_start(world.loop, overspend_each_frame, "H", HIGH));
    bobbin_release(bobbin_start(world.loop, overspend_each_frame, "I", HIGH));
    ticks(2);
    assert_story("H1 I1 a1 H2 I2 b2");
}

TEST(without_a_budget_priorities_leave_the_order_alone) {
    bobbin_release(bobbin_start(world.loop, tell_each_frame, "l", LOW));
    const bobbin_task normal = start(tell_each_frame, "n");
    bobbin_release(bobbin_start(world.loop, tell_each_frame, "h", HIGH));
    assert_ok(bobbin_set_priority(normal, BOBBIN_HIGH));
    tick();
    assert_story("l1 n1 h1");
    bobbin_release(normal);
}

TEST(a_low_coroutine_gets_what_is_left_and_every_eighth_frame) {
    use_budget();
    bobbin_release(bobbin_start(world.loop, tell_each_frame, "low", LOW));
    bobbin_release(start(yield_then_tell_frame, "normal"));
    tick();
    assert_story("normal1 low1");
    bobbin_release(start(overspend_each_frame, NULL));
    ticks(16);
    assert_story("low9 low17");
}

static bobbin_result slice_for_ever(void *word) {
    while (bobbin_yield_if_over_budget() == BOBBIN_OK) {
        tell_frame(word);
        spend(0.6);
    }
    return bobbin_fail(1);
}

TEST(a_high_coroutine_still_yields_when_the_budget_is_spent) {
    use_budget();
    bobbin_release(bobbin_post(world.loop, slice_for_ever, "h", HIGH));
    ticks(2);
    assert_story("h1 h1 h2 h2");
}

static bobbin_result continue_for_ever(void *unused, bobbin_result previous) {
    spend(0.1);
    const bobbin_options options = {.priority = BOBBIN_HIGH, .detached = true};
    bobbin_release(bobbin_then_on_loop(bobbin_retain(bobbin_self()), world.loop, continue_for_ever,
                                       unused, &options));
    return previous;
}

TEST(high_coroutines_that_keep_starting_each_other_do_not_make_a_tick_endless) {
    use_budget();
    bobbin_release(bobbin_then_on_loop(NO_TASK, world.loop, continue_for_ever, NULL, HIGH));
    ticks(3);
    assert_int_equal(bobbin_loop_count(world.loop), 1);
}

static bobbin_task awaited;

static bobbin_result wait_in_some_way(void *way) {
    switch (number_of(way)) {
    case 0:
        return wait_frames(number(1));
    case 1:
        return wait_seconds(&(double){DT});
    case 2:
        bobbin_wait_end_of_frame();
        break;
    default:
        bobbin_await(bobbin_retain(awaited));
    }
    return bobbin_ok_int((int64_t)frame());
}

static bobbin_result raise_argument(void *task) {
    return bobbin_fail(bobbin_set_priority(*(bobbin_task *)task, BOBBIN_HIGH));
}

TEST(a_raised_coroutine_leaves_the_backlog_whatever_it_waits_for) {
    for (int way = 0; way < 10; way++) {
        use_budget();
        for (int i = 0; i < 5; i++)
            bobbin_release(start(overspend_each_frame, NULL));
        awaited = promise();
        bobbin_task task = way % 5 == 4
                               ? bobbin_post(world.loop, wait_in_some_way, number(3), LOW)
                               : bobbin_start(world.loop, wait_in_some_way, number(way % 5), LOW);
        assert_ok(bobbin_resolve(awaited, bobbin_ok()));
        if (way < 5)
            assert_ok(raise_argument(&task).status);
        else
            on_another_thread(raise_argument, &task);
        assert_value(finish(task), 1);
        bobbin_release(awaited);
    }
}

static bobbin_result lower_self_each_frame(void *unused) {
    (void)unused;
    for (int i = 0; i < 3; i++) {
        bobbin_set_priority(bobbin_self(), i % 2 ? BOBBIN_HIGH : BOBBIN_LOW);
        bobbin_yield();
        tell_frame("changed");
    }
    return bobbin_ok();
}

static bobbin_result toggle_argument(void *task) {
    for (int i = 0; bobbin_yield() == BOBBIN_OK; i++)
        bobbin_set_priority(*(bobbin_task *)task, i % 2 ? BOBBIN_HIGH : BOBBIN_LOW);
    return bobbin_fail(1);
}

TEST(a_change_of_priority_never_resumes_a_coroutine_twice_in_a_frame) {
    use_budget();
    assert_ok(finish(start(lower_self_each_frame, NULL)).status);
    assert_story("changed1 changed2 changed3");
    bobbin_task task = bobbin_start(world.loop, tell_each_frame, "t", HIGH);
    bobbin_release(start(toggle_argument, &task));
    tick();
    assert_story("t4");
    tick();
    assert_story("");
    tick();
    assert_story("t6");
    destroy_loop();
    bobbin_release(task);
}

/* ---- Backlogs ---- */

enum { CROWD = 4 * INTAKE_SLICE };
static size_t resumed;

static bobbin_result await_in_crowd(void *place) {
    bobbin_await(bobbin_retain(awaited));
    spend(0.01);
    return bobbin_fail(resumed++ != (size_t)number_of(place));
}

static bobbin_result sleep_in_crowd(void *unused) {
    (void)unused;
    bobbin_wait_seconds(DT);
    resumed++;
    return bobbin_ok();
}

TEST(a_backlog_drains_in_order_at_the_rate_of_the_budget) {
    use_budget();
    awaited = promise();
    for (int i = 0; i < CROWD; i++)
        bobbin_release(start(await_in_crowd, number(i)));
    resumed = 0;
    on_another_thread(resolve_argument, &awaited);
    while (resumed < CROWD) {
        const size_t before = resumed;
        tick();
        assert_in_range(resumed - before, resumed < CROWD ? 100 : 1, 101);
    }
    bobbin_release(awaited);
}

static bobbin_result overspend_in_fixed_updates(void *unused) {
    (void)unused;
    while (bobbin_wait_fixed_update() == BOBBIN_OK)
        spend(2);
    return bobbin_fail(1);
}

static bobbin_result resolve_both(void *second) {
    resolve_argument(&awaited);
    return resolve_argument(second);
}

/* With the budget spent, each frame takes in only a slice of the crowd's mail. */
TEST(the_wake_of_a_high_coroutine_does_not_wait_behind_a_backlog_of_mail) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){
        .frame_budget = BUDGET, .fixed_step = DT, .stack_size = (size_t)64 * 1024});
    awaited = promise();
    for (int i = 0; i < CROWD; i++)
        bobbin_release(start(await_in_crowd, number(i)));
    bobbin_task urgent = promise();
    bobbin_task reference = bobbin_retain(urgent);
    const bobbin_task high = bobbin_start(world.loop, await_argument, &reference, HIGH);
    bobbin_release(start(overspend_in_fixed_updates, NULL));
    resumed = 0;

    assert_ok(bobbin_loop_begin_frame(world.loop, DT));
    assert_true(bobbin_loop_fixed_step(world.loop, NULL, NULL));
    on_another_thread(resolve_both, &urgent);
    assert_ok(bobbin_loop_update(world.loop));

    assert_true(bobbin_done(high));
    assert_int_equal(resumed, 0);
    assert_true(bobbin_loop_timeout(world.loop) >= 0);
    ticks(CROWD);
    assert_int_equal(resumed, CROWD);
    bobbin_release(high);
    bobbin_release(urgent);
    bobbin_release(awaited);
}

TEST(a_tiny_budget_still_works_through_a_crowd_of_alarms) {
    use_loop((bobbin_loop_options){.frame_budget = 1e-300, .stack_size = (size_t)64 * 1024});
    resumed = 0;
    for (int i = 0; i < CROWD; i++)
        bobbin_release(start(sleep_in_crowd, NULL));
    ticks(CROWD);
    assert_int_equal(resumed, CROWD);
}

static bobbin_result sleep_a_second(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_wait_seconds(1));
}

/* Filling or copying a block that grows with their number would take longer than a frame budget. */
TEST(a_loop_of_many_coroutines_allocates_only_small_blocks) {
    static struct allocator_counts counts;
    const bobbin_allocator allocator = counting_allocator(&counts);
    use_pool((bobbin_pool_options){.allocator = &allocator});
    use_loop((bobbin_loop_options){.stack_size = (size_t)64 * 1024});
    const bobbin_task all = group();
    counts.largest = 0;
    for (size_t left = most_coroutines(1000 + scaled(4000)); left; left--)
        bobbin_release(bobbin_start(world.loop, sleep_a_second, NULL, WITH(.group = all)));
    bobbin_close(all);
    assert_ok(finish(all).status);
    assert_in_range(counts.largest, 1, 4096);
}

/* ---- Stops ---- */

static size_t cleaned;
static bobbin_task promises[CROWD];

static void clean_slowly(void *unused) {
    (void)unused;
    cleaned++;
    spend(0.0101);
}

static bobbin_result yield_until_stopped(void *unused) {
    (void)unused;
    bobbin_defer(clean_slowly, NULL);
    while (bobbin_yield() == BOBBIN_OK)
        resumed++;
    return bobbin_fail(1);
}

static bobbin_task start_level(void) {
    const bobbin_task level = group();
    for (int i = 0; i < CROWD; i++)
        bobbin_release(bobbin_start(world.loop, yield_until_stopped, NULL, WITH(.group = level)));
    cleaned = resumed = 0;
    return level;
}

TEST(unwinding_is_spread_over_frames_and_no_stopped_coroutine_resumes) {
    for (int by_mail = 0; by_mail < 2; by_mail++) {
        use_budget();
        bobbin_task level = start_level();
        if (by_mail)
            on_another_thread(cancel_argument, &level);
        else
            bobbin_cancel(level);
        while (cleaned < CROWD) {
            const size_t before = cleaned;
            tick();
            assert_in_range(cleaned - before, cleaned < CROWD ? 100 : 1, 100);
        }
        assert_int_equal(resumed, 0);
        assert_ends(level, BOBBIN_CANCELLED);
    }
}

static bobbin_result keep_slow_promises(void *shielded) {
    bobbin_shield(shielded != NULL);
    for (int i = 0; i < CROWD; i++)
        bobbin_on_cancel(promises[i] = promise(), clean_slowly, NULL);
    bobbin_shield(false);
    return wait_for_ever("parent");
}

/* Only the stop cancels shielded children, and the timeout cancels the others. */
TEST(the_cancel_that_a_stop_or_a_game_timeout_makes_is_spread_over_frames) {
    for (int is_shielded = 0; is_shielded < 2; is_shielded++) {
        use_budget();
        cleaned = 0;
        const bobbin_task parent = bobbin_start(world.loop, keep_slow_promises, number(is_shielded),
                                                WITH(.timeout = DT, .game_timeout = true));
        while (!bobbin_done(parent)) {
            const size_t before = cleaned;
            tick();
            assert_true(cleaned - before < CROWD / 2);
        }
        assert_int_equal(cleaned, CROWD);
        assert_ends(parent, BOBBIN_TIMED_OUT);
        assert_story("parent");
        for (int i = 0; i < CROWD; i++)
            assert_ends(promises[i], BOBBIN_CANCELLED);
    }
}

TEST(stops_leave_half_of_the_budget_to_the_coroutines_that_go_on) {
    use_budget();
    const bobbin_task level = start_level();
    bobbin_release(bobbin_post(world.loop, slice_for_ever, "s", NULL));
    bobbin_cancel(level);
    tick();
    assert_story("s1");
    assert_int_equal(cleaned, 50);
    destroy_loop();
    assert_int_equal(cleaned, CROWD);
    assert_ends(level, BOBBIN_CANCELLED);
}

TEST(an_await_unwinds_all_that_it_needs_and_leaves_other_postponed_stops) {
    use_budget();
    const bobbin_task level = start_level();
    const bobbin_task small = start(wait_for_ever, "small");
    bobbin_cancel(level);
    tick();
    const size_t before = cleaned;

    bobbin_cancel(small);
    assert_ends(small, BOBBIN_CANCELLED);
    assert_story("small");
    assert_int_equal(cleaned, before);

    tick();
    assert_true(cleaned > before && cleaned < CROWD);
    assert_ends(level, BOBBIN_CANCELLED);
    assert_int_equal(cleaned, CROWD);
}

/* Cancels a level, and ticks once, so that most of its stops are postponed. */
static bobbin_task postpone_a_level(void) {
    const bobbin_task level = start_level();
    bobbin_cancel(level);
    tick();
    cleaned = 0;
    return level;
}

static bobbin_result start_a_child_and_wait(void *unused) {
    (void)unused;
    bobbin_shield(true);
    bobbin_release(start(wait_for_ever, "child"));
    bobbin_shield(false);
    return wait_for_ever("parent");
}

TEST(an_await_unwinds_its_coroutine_before_those_that_were_stopped_earlier) {
    for (int is_postponed = 0; is_postponed <= 1; is_postponed++) {
        use_budget();
        const bobbin_task level = start_level();
        const bobbin_task parent = start(start_a_child_and_wait, NULL);
        const bobbin_task unstarted = bobbin_post(world.loop, tell_word, "ran", NULL);
        bobbin_cancel(level);
        bobbin_cancel(parent);
        bobbin_cancel(unstarted);
        if (is_postponed)
            tick();
        const size_t before = cleaned;
        assert_ends(unstarted, BOBBIN_CANCELLED);
        assert_ends(parent, BOBBIN_CANCELLED);
        assert_story("child parent");
        assert_int_equal(cleaned, before);
        assert_ends(level, BOBBIN_CANCELLED);
    }
}

TEST(an_await_runs_its_job_before_it_unwinds_postponed_stops) {
    use_budget();
    const bobbin_task level = postpone_a_level();
    hold_workers();
    assert_gives(submit(return_number, number(7)), 7);
    assert_int_equal(cleaned, 0);
    release_workers();
    assert_ends(level, BOBBIN_CANCELLED);
}

TEST(a_timed_wait_unwinds_postponed_stops_only_until_its_time_is_up) {
    use_budget();
    const bobbin_task level = postpone_a_level();
    const bobbin_task never = promise();
    assert_false(bobbin_wait_for(never, 0));
    assert_int_equal(cleaned, 1);
    assert_false(bobbin_wait_for(never, BUDGET));
    assert_int_equal(cleaned, 1 + 1 + 100);
    cleaned = 0;
    bobbin_case only = {.kind = BOBBIN_CASE_TASK, .task = never};
    assert_status(bobbin_select(&only, 1, BUDGET), BOBBIN_TIMED_OUT);
    assert_int_equal(cleaned, 100);
    end_promise(never, BOBBIN_OK);
    assert_ends(level, BOBBIN_CANCELLED);
}

static bobbin_result hold_for_ever(void *guard) {
    bobbin_lock(guard);
    return wait_for_ever(NULL);
}

TEST(a_lock_unwinds_only_the_stopped_coroutine_that_holds_the_guard) {
    use_budget();
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task level = start_level();
    const bobbin_task holder = start(hold_for_ever, guard);
    bobbin_cancel(level);
    bobbin_cancel(holder);
    tick();
    const size_t before = cleaned;
    assert_non_null(bobbin_lock(guard));
    assert_int_equal(cleaned, before);
    assert_ok(bobbin_unlock(guard));
    assert_ends(holder, BOBBIN_CANCELLED);
    assert_ends(level, BOBBIN_CANCELLED);
    bobbin_guard_destroy(guard);
}

static void close_channel(void *channel) {
    bobbin_channel_close(channel);
}

static bobbin_result close_when_stopped(void *channel) {
    bobbin_defer(close_channel, channel);
    return wait_for_ever(NULL);
}

TEST(a_receive_stops_unwinding_as_soon_as_it_can_return) {
    use_budget();
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    const bobbin_task sender = start(close_when_stopped, channel);
    const bobbin_task level = postpone_a_level();
    bobbin_cancel(sender);
    assert_status(bobbin_receive(channel, &(char){0}), BOBBIN_CLOSED);
    assert_int_equal(cleaned, 0);
    assert_ends(sender, BOBBIN_CANCELLED);
    assert_ends(level, BOBBIN_CANCELLED);
    bobbin_channel_destroy(channel);
}

TEST(running_or_destroying_one_loop_leaves_the_postponed_stops_of_another) {
    use_budget();
    const bobbin_task level = postpone_a_level();
    bobbin_loop *other = bobbin_loop_create(world.pool, NULL);
    assert_value(bobbin_loop_run(other, bobbin_post(other, return_number, number(7), NULL)), 7);
    assert_int_equal(cleaned, 1);
    bobbin_release(bobbin_start(other, wait_for_ever, "other", NULL));
    bobbin_loop_destroy(other);
    assert_story("other");
    assert_int_equal(cleaned, 1);
    assert_ends(level, BOBBIN_CANCELLED);
}

TEST(a_deadlock_is_still_reported_behind_many_newer_coroutines) {
    const bobbin_task owner = group();
    bobbin_release(bobbin_start(world.loop, wait_for_ever, NULL, WITH(.group = owner)));
    for (int i = 0; i < CROWD; i++)
        bobbin_release(
            bobbin_start(world.loop, wait_for_ever, NULL, WITH(.stack_size = (size_t)64 * 1024)));
    assert_misuse(bobbin_await(owner).status, BOBBIN_DEADLOCK);
    bobbin_cancel(owner);
    assert_ends(owner, BOBBIN_CANCELLED);
}
