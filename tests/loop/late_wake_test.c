/* A task has ended, or a group is cancelled, and the thread that did it has yet to tell everybody.
 */
#include "support/test.h"

static bobbin_result await_with_a_clean_up(void *task) {
    bobbin_defer(tell_word_callback, "cleaned");
    return await_argument(task);
}

TEST(a_stopped_coroutine_keeps_its_stack_until_a_wake_that_is_on_its_way_has_come) {
    struct hold_up hold;
    prepare_late_wake(&hold);
    bobbin_retain(hold.subject);
    bobbin_task waiter = start(await_with_a_clean_up, &hold.subject);
    begin_late_wake(&hold);
    bobbin_cancel(waiter);
    ticks(2);
    assert_pending(waiter);
    assert_story("");

    end_hold_up(&hold);
    assert_ends(waiter, BOBBIN_CANCELLED);
    assert_story("cleaned");
    wait_for_no_tasks();
}

static bobbin_result wait_a_frame_for(void *task) {
    tell(bobbin_wait_for(*(const bobbin_task *)task, DT) ? "ended" : "timed-out");
    return wait_frames(number(2));
}

TEST(a_timed_wait_that_runs_out_with_its_wake_on_the_way_takes_that_wake_and_no_later_wait_does) {
    struct hold_up hold;
    prepare_late_wake(&hold);
    bobbin_task waiter = start(wait_a_frame_for, &hold.subject);
    begin_late_wake(&hold);
    ticks(3);
    assert_story("");

    bobbin_retain(hold.subject);
    end_hold_up(&hold);
    tick();
    assert_story("ended");
    assert_value(finish(waiter), 6);
    bobbin_release(hold.subject);
}

static bobbin_result resolve_once_all_sleep(void *task) {
    settle();
    return bobbin_fail(bobbin_resolve(*(const bobbin_task *)task, bobbin_ok()));
}

static bobbin_result post_and_then_open(void *arg) {
    struct gate *gate = arg;
    latch_wait(&gate->entered, 1);
    bobbin_release(bobbin_post(world.loop, tell_word, "posted", NULL));
    settle();
    latch_raise(&gate->opened);
    return bobbin_ok();
}

TEST(mail_that_rouses_the_loop_thread_while_its_wake_is_on_the_way_loses_neither) {
    struct hold_up hold;
    prepare_late_wake(&hold);
    bobbin_task poster = launch(AS_THREAD, post_and_then_open, &hold.gate);
    hold.thread = launch(AS_THREAD, resolve_once_all_sleep, &hold.subject);
    assert_true(bobbin_wait_for(hold.subject, INFINITY));
    assert_ends(poster, BOBBIN_OK);
    end_hold_up(&hold);
    tick();
    assert_story("posted");
}

static bobbin_result open_once_all_sleep(void *gate) {
    settle();
    return raise_latch(&((struct gate *)gate)->opened);
}

TEST(awaiting_the_follower_of_a_task_that_has_just_ended_is_no_deadlock) {
    struct hold_up hold;
    bobbin_release(start(wait_for_ever, NULL));
    prepare_late_wake(&hold);
    bobbin_task follower = then(bobbin_retain(hold.subject), then_add, number(1));
    begin_late_wake(&hold);
    bobbin_task opener = launch(AS_THREAD, open_once_all_sleep, &hold.gate);
    assert_gives(follower, 8);
    assert_ends(opener, BOBBIN_OK);
    end_hold_up(&hold);
}

TEST(a_post_whose_group_is_cancelled_never_runs_though_the_cancel_has_yet_to_reach_it) {
    struct hold_up hold;
    bobbin_task owner = group();
    bobbin_task post = bobbin_post(world.loop, tell_word, "ran", WITH(.group = owner));
    begin_slow_cancel(&hold, owner);
    tick();
    assert_status(bobbin_peek(post).status, BOBBIN_CANCELLED);
    end_hold_up(&hold);
    assert_ends(post, BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("");
}
