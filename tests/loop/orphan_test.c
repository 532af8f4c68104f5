/* Who answers for a coroutine's children, before and after it has returned. */
#include "support/test.h"

enum { SMALL_STACK = 32 * 1024 };

static bobbin_result start_a_blinker_and_return(void *generations) {
    bobbin_release(bobbin_start(world.loop, wait_for_ever, "blink", WITH(.name = "blink")));
    if (number_of(generations) > 1)
        bobbin_release(start(start_a_blinker_and_return, number(number_of(generations) - 1)));
    return bobbin_ok();
}

TEST(a_stop_by_name_reaches_children_whose_parents_have_returned) {
    bobbin_task owner = group();
    for (int64_t generations = 1; generations <= 2; generations++)
        bobbin_release(bobbin_start(world.loop, start_a_blinker_and_return, number(generations),
                                    WITH(.group = owner)));
    assert_int_equal(bobbin_cancel_named(owner, "blink"), 3);
    assert_ends(owner, BOBBIN_OK);
    assert_story("blink blink blink");
    assert_int_equal(bobbin_cancel_named(NO_TASK, NULL), 0);
}

static bobbin_result recover_from_a_childs_failure(void *status) {
    return bobbin_ok_int(bobbin_await(submit(fail_with, status)).status);
}

TEST(a_failure_that_a_coroutine_handles_does_not_fail_its_group) {
    bobbin_task owner = group();
    assert_value(finish(bobbin_start(world.loop, recover_from_a_childs_failure, number(4),
                                     WITH(.group = owner))),
                 4);
    assert_ends(owner, BOBBIN_OK);
}

static bobbin_result fail_next_frame(void *status) {
    bobbin_yield();
    return fail_with(status);
}

static bobbin_result leave_a_failing_child(void *status) {
    bobbin_release(bobbin_start(world.loop, fail_next_frame, status, WITH(.name = "orphan")));
    return bobbin_ok();
}

TEST(the_failure_of_a_child_that_outlived_its_parent_is_the_groups_and_is_reported_by_name) {
    bobbin_task owner = bobbin_group(world.pool, WITH(.name = "level"));
    bobbin_release(
        bobbin_start(world.loop, leave_a_failing_child, number(6), WITH(.group = owner)));
    bobbin_close(owner);
    tick();
    assert_true(bobbin_done(owner));
    bobbin_release(owner);
    assert_report(6, "orphan");
}

/* A line stays nested only if each returns before its parent does, so all of it is alive at once.
 */
static bobbin_result extend_the_line(void *left) {
    if (!number_of(left))
        return start_a_blinker_and_return(number(1));
    return bobbin_await(
        bobbin_post(world.loop, extend_the_line, number(number_of(left) - 1), NULL));
}

static bobbin_result stop_the_blinkers(void *owner) {
    return bobbin_ok_int((int64_t)bobbin_cancel_named(*(const bobbin_task *)owner, "blink"));
}

TEST(a_stop_by_name_goes_down_a_hundred_thousand_returned_coroutines_on_a_small_stack) {
    use_loop((bobbin_loop_options){.stack_size = SMALL_STACK});
    bobbin_task owner = group();
    void *length = number((int64_t)most_coroutines(scaled(100000)));
    bobbin_task first = bobbin_start(world.loop, extend_the_line, length, WITH(.group = owner));
    while (!bobbin_done(first))
        tick();
    assert_ends(first, BOBBIN_OK);
    assert_int_equal(bobbin_loop_count(world.loop), 1);
    assert_true(bobbin_pool_stats(world.pool).live_tasks > (uint64_t)number_of(length));

    assert_value(finish(start(stop_the_blinkers, &owner)), 1);
    assert_ends(owner, BOBBIN_OK);
    assert_story("blink");
    wait_for_no_tasks();
}

static bobbin_result branch_three_ways(void *levels) {
    bobbin_release(bobbin_start(world.loop, wait_for_ever, NULL, WITH(.name = "blink")));
    bobbin_release(bobbin_start(world.loop, wait_for_ever, NULL, WITH(.name = "other")));
    for (int branch = 0; number_of(levels) && branch < 3; branch++)
        bobbin_release(start(branch_three_ways, number(number_of(levels) - 1)));
    return bobbin_ok();
}

TEST(a_stop_by_name_visits_each_branch_of_returned_coroutines_and_no_other_group) {
    enum { NODES = 1 + 3 + 9 + 27 };
    bobbin_task level = group();
    bobbin_task owner = bobbin_group(world.pool, WITH(.group = level));
    bobbin_release(bobbin_start(world.loop, branch_three_ways, number(0), WITH(.group = level)));
    bobbin_release(bobbin_start(world.loop, branch_three_ways, number(3), WITH(.group = owner)));
    assert_int_equal(bobbin_cancel_named(owner, "blink"), NODES);
    tick();
    assert_int_equal(bobbin_loop_count(world.loop), NODES + 2);
    assert_int_equal(bobbin_cancel_named(owner, NULL), NODES);
    assert_ends(owner, BOBBIN_OK);
    assert_int_equal(bobbin_cancel_named(level, NULL), 2);
    assert_ends(level, BOBBIN_OK);
}

TEST(a_stop_by_name_finds_nothing_in_a_group_that_has_ended) {
    bobbin_task owner = group();
    bobbin_close(owner);
    assert_int_equal(bobbin_cancel_named(owner, NULL), 0);
    assert_ends(owner, BOBBIN_OK);
}

static bobbin_result leave_a_child_from_behind_a_shield(void *unused) {
    (void)unused;
    bobbin_shield(true);
    bobbin_release(start(wait_for_ever, "child"));
    return bobbin_fail(bobbin_wait_frames(2));
}

TEST(a_shield_ends_with_its_coroutine_so_a_later_cancel_reaches_the_child) {
    bobbin_task owner = group();
    assert_ok(finish(bobbin_start(world.loop, leave_a_child_from_behind_a_shield, NULL,
                                  WITH(.group = owner)))
                  .status);
    assert_story("");
    bobbin_cancel(owner);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("child");
}

TEST(a_cancel_that_a_shield_held_off_reaches_the_child_once_its_parent_returns) {
    bobbin_task owner = group();
    bobbin_task parent =
        bobbin_start(world.loop, leave_a_child_from_behind_a_shield, NULL, WITH(.group = owner));
    bobbin_cancel(owner);
    tick();
    assert_story("");
    assert_ok(finish(parent).status);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("child");
}

static bobbin_result leave_a_shielded_parent(void *unused) {
    bobbin_release(start(leave_a_child_from_behind_a_shield, unused));
    return bobbin_ok();
}

TEST(a_cancel_that_an_orphans_shield_held_off_reaches_its_child_too) {
    bobbin_task owner = group();
    assert_ends(bobbin_start(world.loop, leave_a_shielded_parent, NULL, WITH(.group = owner)),
                BOBBIN_OK);
    bobbin_cancel(owner);
    tick();
    assert_story("");
    assert_status(finish(owner).status, BOBBIN_CANCELLED);
    assert_story("child");
}

static bobbin_result leave_an_endless_child(void *child) {
    *(bobbin_task *)child = start(wait_for_ever, NULL);
    return bobbin_fail(bobbin_yield());
}

struct slow_cancel {
    struct gate in_callback;
    bobbin_task top, canceller, grandchild;
};

static void hold_up_the_canceller(void *gate) {
    pass_gate(gate);
}

/* It is flagged, and returns, while its canceller has yet to reach its children. */
static bobbin_result return_while_being_cancelled(void *argument) {
    struct slow_cancel *slow = argument;
    slow->top = bobbin_retain(bobbin_self());
    bobbin_on_cancel(slow->top, hold_up_the_canceller, &slow->in_callback);
    bobbin_release(start(leave_an_endless_child, &slow->grandchild));
    slow->canceller = bobbin_submit(world.pool, cancel_argument, &slow->top,
                                    WITH(.detached = true, .blocking = true));
    latch_wait(&slow->in_callback.entered, 1);
    return bobbin_ok();
}

TEST(descendants_do_not_move_out_of_reach_of_a_slow_cancel) {
    struct slow_cancel slow = {0};
    bobbin_release(start(return_while_being_cancelled, &slow));
    ticks(2);
    latch_raise(&slow.in_callback.opened);
    assert_ends(slow.canceller, BOBBIN_OK);
    ticks(2);
    assert_status(bobbin_peek(slow.grandchild).status, BOBBIN_CANCELLED);
    bobbin_release(slow.grandchild);
    bobbin_release(slow.top);
}
