/* One end, or one close, that reaches many waiters in a tick whose budget is spent. The step thread
 * takes over the rest, and the tests hold that thread up to see how much the tick did itself. */
#include "support/test.h"
#include "task/step.h"

#define BUDGET 0.002
enum { CROWD = 3 * SLICE_ITEMS };

static bobbin_task input, other, crowd[CROWD];
static bobbin_channel *channel;
static size_t resumed;
static bool is_in_order;

static struct {
    struct step_call call;
    struct gate gate;
} hold_up;

static void wait_at_the_gate(struct step_call *call) {
    (void)call;
    pass_gate(&hold_up.gate);
}

static void use_budget(void) {
    testing_clock_freeze();
    use_loop((bobbin_loop_options){.frame_budget = BUDGET, .stack_size = (size_t)64 * 1024});
    input = promise();
    resumed = 0;
    is_in_order = true;
    memset(&hold_up, 0, sizeof hold_up);
    hold_up.call.run = wait_at_the_gate;
    step_thread_post(&world.pool->scheduler.step_thread, &hold_up.call);
}

static void let_the_step_thread_finish(void) {
    latch_raise(&hold_up.gate.opened);
    WAIT_UNTIL(step_thread_is_idle(&world.pool->scheduler.step_thread));
}

static bobbin_result overspend(void *unused) {
    (void)unused;
    testing_clock_advance(2 * BUDGET);
    return bobbin_ok_int(7);
}

static bobbin_result overspend_and_resolve(void *unused) {
    return bobbin_fail(bobbin_resolve(input, overspend(unused)));
}

static void run_in_a_tick(bobbin_fn body) {
    const bobbin_task coroutine = bobbin_post(world.loop, body, NULL, NULL);
    tick();
    assert_ok(bobbin_peek(coroutine).status);
    bobbin_release(coroutine);
}

static size_t count_done(void) {
    size_t done = 0;
    for (size_t index = 0; index < CROWD; index++)
        done += bobbin_done(crowd[index]);
    return done;
}

static void assert_crowd_has_ended(int status) {
    assert_int_equal(count_done(), CROWD);
    for (size_t index = 0; index < CROWD; index++)
        assert_ends(crowd[index], status);
    bobbin_release(input);
}

/* The tick has ended one slice at most, and the rest end without another tick. */
static void assert_crowd_was_divided(int status) {
    assert_true(count_done() <= SLICE_ITEMS);
    let_the_step_thread_finish();
    assert_crowd_has_ended(status);
}

static void follow_input(void) {
    for (size_t index = 0; index < CROWD; index++)
        crowd[index] = bobbin_all(&input, 1);
}

TEST(the_step_thread_ends_the_followers_of_a_task_if_the_budget_is_spent) {
    use_budget();
    follow_input();
    run_in_a_tick(overspend_and_resolve);
    assert_crowd_was_divided(BOBBIN_OK);
}

static bobbin_result resolve_input(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_resolve(input, bobbin_ok()));
}

TEST(the_caller_ends_them_all_outside_a_tick_within_the_budget_and_without_one) {
    enum situation { OUTSIDE, WITHIN, WITHOUT };
    for (int situation = OUTSIDE; situation <= WITHOUT; situation++) {
        use_budget();
        follow_input();
        if (situation == WITHOUT)
            use_loop((bobbin_loop_options){0});
        if (situation == OUTSIDE)
            assert_ok(overspend_and_resolve(NULL).status);
        else
            run_in_a_tick(situation == WITHIN ? resolve_input : overspend_and_resolve);
        assert_crowd_has_ended(BOBBIN_OK);
        let_the_step_thread_finish();
    }
}

TEST(with_no_memory_for_a_step_the_tick_ends_them_all) {
    use_budget();
    follow_input();
    assert_gives(start(return_number, number(1)), 1); /* the loop now has a stack to reuse */
    testing_fail(FAULT_MAPPING, 1, true);
    run_in_a_tick(overspend_and_resolve);
    assert_true(testing_failures(FAULT_MAPPING) > 0);
    testing_fail(FAULT_MAPPING, 0, false);
    assert_crowd_has_ended(BOBBIN_OK);
    let_the_step_thread_finish();
}

static bobbin_result await_input_and_count(void *place) {
    const bobbin_result result = bobbin_await(bobbin_retain(input));
    is_in_order &= (size_t)number_of(place) == resumed++;
    return result;
}

TEST(coroutines_that_the_step_thread_wakes_resume_in_order) {
    use_budget();
    for (size_t index = 0; index < CROWD; index++)
        crowd[index] = start(await_input_and_count, number((int64_t)index));
    run_in_a_tick(overspend_and_resolve);
    tick();
    assert_true(resumed <= SLICE_ITEMS);
    let_the_step_thread_finish();
    tick();
    assert_true(is_in_order);
    assert_crowd_has_ended(BOBBIN_OK);
}

static bobbin_result await_input_and_tell(void *word) {
    const bobbin_result result = bobbin_await(bobbin_retain(input));
    tell_frame(word);
    return result;
}

TEST(a_high_coroutine_does_not_wait_behind_the_other_waiters) {
    use_budget();
    bobbin_release(input);
    input = bobbin_post(world.loop, overspend, NULL, NULL);
    follow_input();
    const bobbin_task high =
        bobbin_start(world.loop, await_input_and_tell, "high", WITH(.priority = BOBBIN_HIGH));
    tick();
    assert_story("high1");
    assert_gives(high, 7);
    assert_crowd_was_divided(BOBBIN_OK);
}

TEST(a_long_chain_of_ends_is_divided) {
    use_budget();
    for (size_t index = 0; index < CROWD; index++)
        crowd[index] = bobbin_all(index ? &crowd[index - 1] : &input, 1);
    run_in_a_tick(overspend_and_resolve);
    assert_crowd_was_divided(BOBBIN_OK);
}

TEST(a_race_and_an_any_leave_their_many_losers_to_the_step_thread) {
    static bobbin_task inputs[CROWD + 1];
    for (int is_race = 0; is_race <= 1; is_race++) {
        use_budget();
        for (size_t index = 0; index < CROWD; index++)
            inputs[index] = crowd[index] = promise();
        inputs[CROWD] = input;
        const bobbin_task first = (is_race ? bobbin_race : bobbin_any)(inputs, CROWD + 1);
        run_in_a_tick(overspend_and_resolve);
        assert_pending(first);
        assert_true(count_done() <= SLICE_ITEMS);
        let_the_step_thread_finish();
        assert_value(bobbin_peek(first), CROWD);
        assert_int_equal(count_done(), is_race ? CROWD : 0);
        for (size_t index = 0; index < CROWD; index++)
            bobbin_cancel(crowd[index]);
        bobbin_release(first);
        assert_crowd_has_ended(BOBBIN_CANCELLED);
    }
}

TEST(many_small_races_share_one_slice) {
    enum { LOSERS = 16 };
    use_budget();
    for (size_t index = 0; index < CROWD; index += LOSERS) {
        bobbin_task inputs[LOSERS + 1] = {input};
        for (size_t loser = 0; loser < LOSERS; loser++)
            inputs[1 + loser] = crowd[index + loser] = promise();
        bobbin_release(bobbin_race(inputs, LOSERS + 1));
    }
    run_in_a_tick(overspend_and_resolve);
    assert_crowd_was_divided(BOBBIN_CANCELLED);
}

static bobbin_result overspend_and_resolve_both(void *unused) {
    overspend_and_resolve(unused);
    return bobbin_fail(bobbin_resolve(other, bobbin_ok()));
}

TEST(a_race_is_won_by_the_input_that_ended_first_though_its_wake_comes_second) {
    use_budget();
    follow_input();
    other = promise();
    const bobbin_task race = bobbin_race((bobbin_task[]){other, input}, 2);
    run_in_a_tick(overspend_and_resolve_both);
    assert_crowd_was_divided(BOBBIN_OK);
    assert_gives(race, 1);
    bobbin_release(other);
}

static bobbin_result receive_and_count(void *place) {
    const int status = bobbin_receive(channel, &(char){0});
    is_in_order &= status == BOBBIN_CLOSED && (size_t)number_of(place) == resumed++;
    return bobbin_ok();
}

static bobbin_result overspend_and_close(void *unused) {
    overspend(unused);
    bobbin_channel_close(channel);
    return bobbin_ok();
}

TEST(a_close_leaves_most_of_its_waiters_to_the_step_thread) {
    use_budget();
    channel = bobbin_channel_create(world.pool, 1, 1);
    for (size_t index = 0; index < CROWD; index++)
        crowd[index] = start(receive_and_count, number((int64_t)index));
    run_in_a_tick(overspend_and_close);
    tick();
    assert_int_equal(resumed, SLICE_ITEMS);
    let_the_step_thread_finish();
    tick();
    assert_true(is_in_order);
    assert_crowd_has_ended(BOBBIN_OK);
    bobbin_channel_destroy(channel);
}
