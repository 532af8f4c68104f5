/* A loop goes on ticking while a task's lock is held, as it is by a thread that has been preempted.
 * The test's own thread holds it, so if the loop waited for the lock, these would time out. */
#include "coroutine/state.h"
#include "support/held_lock.h"
#include "support/test.h"

static bobbin_task hidden_group_of(bobbin_task coroutine) {
    return task_of(coroutine)->coroutine.running->context.children[CHILDREN_UNSHIELDED];
}

static bobbin_result wait_a_second_for(void *task) {
    return bobbin_ok_int(bobbin_wait_for(*(bobbin_task *)task, 1));
}

static bobbin_result await_and_tell(void *task) {
    bobbin_defer(tell_word_callback, "stopped");
    return bobbin_await(bobbin_retain(*(bobbin_task *)task));
}

/* ---- A coroutine's waits ---- */

TEST(an_await_suspends_while_its_task_is_locked) {
    bobbin_task awaited = promise();
    hold_lock(awaited);
    const bobbin_task waiter = start(await_argument, &awaited);
    ticks(3);
    assert_pending(waiter);
    release_lock();
    tick();
    assert_ok(bobbin_resolve(awaited, bobbin_ok_int(7)));
    tick();
    assert_value(bobbin_peek(waiter), 7);
    bobbin_release(waiter);
}

TEST(an_await_sees_the_end_of_a_task_that_stays_locked) {
    bobbin_task awaited = promise();
    hold_lock(awaited);
    const bobbin_task waiter = start(await_argument, &awaited);
    assert_ok(bobbin_resolve(awaited, bobbin_ok_int(7)));
    bobbin_loop_poll(world.loop);
    assert_value(bobbin_peek(waiter), 7);
    release_lock();
    bobbin_release(waiter);
}

static void count_call(void *calls) {
    ++*(int *)calls;
}

TEST(a_wait_that_gave_up_on_a_lock_asks_the_host_for_a_poll) {
    int wakes = 0;
    use_loop((bobbin_loop_options){.on_wake = count_call, .user = &wakes});
    bobbin_task awaited = promise();
    hold_lock(awaited);
    const bobbin_task waiter = start(await_argument, &awaited);
    assert_int_equal(wakes, 1);
    bobbin_loop_poll(world.loop);
    assert_int_equal(wakes, 2);
    release_lock();
    bobbin_loop_poll(world.loop);
    assert_int_equal(wakes, 2);
    bobbin_release(waiter);
    destroy_loop();
}

TEST(a_timed_wait_for_a_locked_task_lasts_as_long_as_it_was_asked_to) {
    bobbin_task awaited = promise();
    hold_lock(awaited);
    const bobbin_task waiter = start(wait_a_second_for, &awaited);
    ticks(62);
    assert_pending(waiter);
    ticks(3);
    assert_value(bobbin_peek(waiter), false);
    release_lock();
    bobbin_release(waiter);
    end_promise(awaited, BOBBIN_OK);
}

TEST(a_wait_whose_time_is_up_suspends_until_it_can_leave_its_task) {
    bobbin_task awaited = promise();
    const bobbin_task waiter = start(wait_a_second_for, &awaited);
    hold_lock(awaited);
    ticks(70);
    assert_pending(waiter);
    release_lock();
    bobbin_loop_poll(world.loop);
    assert_value(bobbin_peek(waiter), false);
    bobbin_release(waiter);
    end_promise(awaited, BOBBIN_OK);
}

struct task_or_item {
    bobbin_task task;
    bobbin_channel *channel;
};

static bobbin_result select_task_or_item(void *argument) {
    const struct task_or_item *either = argument;
    bobbin_case cases[] = {
        {.kind = BOBBIN_CASE_TASK, .task = either->task},
        {.kind = BOBBIN_CASE_RECEIVE, .channel = either->channel, .item = &(char){0}}};
    return bobbin_ok_int(bobbin_select(cases, COUNT_OF(cases), INFINITY));
}

TEST(a_select_suspends_while_the_task_of_a_case_is_locked) {
    enum outcome { TASK_ENDS, ITEM_COMES, IS_STOPPED };
    for (int is_locked_first = 0; is_locked_first <= 1; is_locked_first++) {
        for (int outcome = TASK_ENDS; outcome <= IS_STOPPED; outcome++) {
            struct task_or_item either = {promise(), bobbin_channel_create(world.pool, 1, 1)};
            if (is_locked_first)
                hold_lock(either.task);
            const bobbin_task selector = start(select_task_or_item, &either);
            if (!is_locked_first)
                hold_lock(either.task);
            ticks(2);
            assert_pending(selector);
            if (outcome == TASK_ENDS)
                assert_ok(bobbin_resolve(either.task, bobbin_ok()));
            else if (outcome == ITEM_COMES)
                assert_ok(bobbin_send(either.channel, "x"));
            else
                bobbin_cancel(selector);
            ticks(2);
            release_lock();
            tick();
            assert_true(bobbin_done(selector));
            if (outcome == IS_STOPPED)
                assert_ends(selector, BOBBIN_CANCELLED);
            else
                assert_gives(selector, outcome);
            bobbin_release(either.task);
            bobbin_channel_destroy(either.channel);
        }
    }
}

/* ---- Stopping ---- */

/* The coroutine has been cancelled, and its stop needs the lock that is held. */
static void assert_stops_once_unlocked(bobbin_task coroutine, const char *story) {
    ticks(3);
    assert_pending(coroutine);
    assert_story("");
    release_lock();
    tick();
    assert_status(bobbin_peek(coroutine).status, BOBBIN_CANCELLED);
    assert_story(story);
    bobbin_release(coroutine);
}

TEST(a_stop_is_put_off_while_the_awaited_task_is_locked) {
    for (int has_budget = 0; has_budget <= 1; has_budget++) {
        use_loop((bobbin_loop_options){.frame_budget = has_budget * 1000});
        bobbin_task awaited = promise();
        const bobbin_task waiter = start(await_and_tell, &awaited);
        hold_lock(awaited);
        bobbin_cancel(waiter);
        assert_stops_once_unlocked(waiter, "stopped");
        end_promise(awaited, BOBBIN_OK);
    }
}

TEST(a_coroutine_that_never_got_the_lock_is_stopped_without_it) {
    bobbin_task awaited = promise();
    hold_lock(awaited);
    const bobbin_task waiter = start(await_and_tell, &awaited);
    bobbin_cancel(waiter);
    tick();
    assert_story("stopped");
    release_lock();
    assert_ends(waiter, BOBBIN_CANCELLED);
    end_promise(awaited, BOBBIN_OK);
}

/* Its children are shielded, so that the stop cancels them, and not the call of bobbin_cancel. */
static bobbin_result start_shielded_children(void *children) {
    bobbin_task *child = children;
    bobbin_shield(true);
    child[0] = start(wait_for_ever, "child");
    child[1] = start(wait_for_ever, "child");
    bobbin_shield(false);
    return wait_for_ever("parent");
}

TEST(a_stop_goes_on_cancelling_its_children_where_a_lock_held_it_up) {
    bobbin_task children[2];
    const bobbin_task parent = start(start_shielded_children, children);
    hold_lock(children[1]);
    bobbin_cancel(parent);
    assert_stops_once_unlocked(parent, "child child parent");
    assert_ends(children[0], BOBBIN_CANCELLED);
    assert_ends(children[1], BOBBIN_CANCELLED);
}

static bobbin_result start_a_child(void *unused) {
    (void)unused;
    bobbin_release(start(wait_for_ever, NULL));
    return wait_for_ever("parent");
}

TEST(a_stop_is_put_off_while_the_group_of_its_children_is_locked) {
    const bobbin_task parent = start(start_a_child, NULL);
    const bobbin_task children = hidden_group_of(parent);
    bobbin_cancel(parent);
    hold_lock(children);
    assert_stops_once_unlocked(parent, "parent");
}

TEST(a_game_timeout_is_put_off_while_its_coroutine_or_a_child_is_locked) {
    for (int locks_child = 0; locks_child <= 1; locks_child++) {
        const bobbin_task parent = bobbin_start(world.loop, start_a_child, NULL,
                                                WITH(.timeout = 1e-3, .game_timeout = true));
        hold_lock(locks_child ? hidden_group_of(parent) : parent);
        ticks(3);
        assert_pending(parent);
        release_lock();
        tick();
        assert_story("parent");
        assert_ends(parent, BOBBIN_TIMED_OUT);
    }
}

static bobbin_result release_lock_when_told(void *latch) {
    latch_wait(latch, 1);
    release_lock();
    return bobbin_ok();
}

TEST(an_await_a_run_and_a_destroy_each_finish_a_stop_that_was_put_off) {
    for (int how = 0; how < 3; how++) {
        bobbin_task awaited = promise();
        const bobbin_task waiter = start(await_and_tell, &awaited);
        struct latch told = {0};
        hold_lock(awaited);
        const bobbin_task holder = launch(AS_THREAD, release_lock_when_told, &told);
        bobbin_cancel(waiter);
        tick();
        latch_raise(&told);
        if (how == 2)
            destroy_loop();
        const bobbin_result result =
            how == 1 ? bobbin_loop_run(world.loop, waiter) : bobbin_await(waiter);
        assert_status(result.status, BOBBIN_CANCELLED);
        assert_story("stopped");
        assert_ends(holder, BOBBIN_OK);
        end_promise(awaited, BOBBIN_OK);
    }
}

/* ---- Starting and ending ---- */

static bobbin_result start_a_child_next_frame(void *unused) {
    (void)unused;
    bobbin_yield();
    bobbin_release(start(yield_then_tell_frame, "child"));
    return bobbin_ok_int(7);
}

TEST(a_coroutine_that_is_locked_starts_a_child_and_ends_and_the_holder_wakes_its_waiters) {
    const bobbin_task coroutine = start(start_a_child_next_frame, NULL);
    const bobbin_task follower = then(bobbin_retain(coroutine), then_add, number(1));
    hold_lock(coroutine);
    ticks(2);
    assert_story("child2");
    assert_value(bobbin_peek(coroutine), 7);
    assert_pending(follower);
    release_lock();
    assert_gives(follower, 8);
    bobbin_release(coroutine);
}

enum { MEMBERS = 20 };

TEST(coroutines_join_and_leave_a_group_that_is_locked) {
    const bobbin_task level = group();
    struct latch drops = {0};
    bobbin_task kept[MEMBERS];
    bobbin_release(bobbin_start(world.loop, wait_frames, number(1), WITH(.group = level)));
    hold_lock(level);
    for (size_t i = 0; i < MEMBERS; i++) {
        kept[i] = bobbin_start(world.loop, wait_frames, number(1), WITH(.group = level));
        bobbin_release(bobbin_start(world.loop, return_pointer, &drops,
                                    WITH(.group = level, .drop_result = raise_latch_callback)));
    }
    assert_int_equal(latch_count(&drops), MEMBERS);
    tick();
    for (size_t i = 0; i < MEMBERS; i++)
        assert_value(bobbin_peek(kept[i]), 1);
    release_lock();
    assert_ends(level, BOBBIN_OK);
    for (size_t i = 0; i < MEMBERS; i++)
        assert_gives(kept[i], 1);
    wait_for_no_tasks();
}

TEST(a_cancel_reaches_the_members_that_joined_while_the_group_was_locked) {
    for (int by_name = 0; by_name <= 1; by_name++) {
        const bobbin_task level = group();
        hold_lock(level);
        bobbin_release(bobbin_start(world.loop, wait_for_ever, "a", WITH(.group = level)));
        bobbin_release(bobbin_start(world.loop, return_number, NULL, WITH(.group = level)));
        bobbin_release(bobbin_start(world.loop, wait_for_ever, "a", WITH(.group = level)));
        release_lock();
        if (by_name)
            assert_int_equal(bobbin_cancel_named(level, NULL), 2);
        else
            bobbin_cancel(level);
        assert_ends(level, by_name ? BOBBIN_OK : BOBBIN_CANCELLED);
        assert_story("a a");
    }
}

TEST(the_record_of_a_member_that_left_a_locked_group_is_reused_only_once_it_is_unlinked) {
    const bobbin_task level = group();
    hold_lock(level);
    const bobbin_task member = bobbin_start(world.loop, return_number, NULL, WITH(.group = level));
    bobbin_release(member);
    const bobbin_task early = promise();
    assert_ptr_not_equal(early.record, member.record);
    release_lock();
    assert_int_equal(bobbin_cancel_named(level, NULL), 0);
    const bobbin_task late = promise();
    assert_ptr_equal(late.record, member.record);
    end_promise(early, BOBBIN_OK);
    end_promise(late, BOBBIN_OK);
    assert_ends(level, BOBBIN_OK);
}
