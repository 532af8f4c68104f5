/* Work that reaches the loop from elsewhere: posts, continuations, and other loops. */
#include "support/test.h"

TEST(a_post_begins_at_the_next_update_or_poll) {
    bobbin_release(bobbin_post(world.loop, tell_word, "a", NULL));
    bobbin_release(bobbin_post(world.loop, tell_word, "b", NULL));
    assert_story("");
    tick();
    assert_story("a b");
    bobbin_release(bobbin_post(world.loop, tell_word, "c", NULL));
    assert_ok(bobbin_loop_poll(world.loop));
    assert_story("c");
}

static bobbin_result post_again(void *unused) {
    tell_frame("post");
    bobbin_release(bobbin_post(world.loop, post_again, unused, NULL));
    return bobbin_ok();
}

TEST(a_post_that_posts_itself_runs_once_a_frame) {
    bobbin_release(bobbin_post(world.loop, post_again, NULL, NULL));
    ticks(3);
    assert_story("post1 post2 post3");
}

TEST(a_post_cancelled_before_it_begins_never_runs) {
    bobbin_task post = bobbin_post(world.loop, tell_word, "ran", NULL);
    bobbin_cancel(post);
    assert_ends(post, BOBBIN_CANCELLED);
    tick();
    assert_story("");
}

struct mailbox {
    size_t count, arrived, wrong;
    double delay;
};

struct letter {
    struct mailbox *mailbox;
    size_t index;
};

static bobbin_result deliver(void *arg) {
    const struct letter *letter = arg;
    if (letter->index != letter->mailbox->arrived++ || !on_test_thread())
        letter->mailbox->wrong++;
    return bobbin_ok();
}

static bobbin_result post_letters(void *arg) {
    struct mailbox *mailbox = arg;
    for (struct letter letter = {mailbox, 0}; letter.index < mailbox->count; letter.index++)
        bobbin_release(bobbin_post(world.loop, deliver, &letter,
                                   WITH(.copy = sizeof letter, .delay = mailbox->delay)));
    return bobbin_ok();
}

TEST(posts_from_workers_run_on_the_loop_thread_in_order_and_none_is_lost) {
    struct mailbox mailboxes[] = {
        {.count = scaled(20000)}, {.count = scaled(20000)}, {.count = scaled(5000), .delay = 0.1}};
    bobbin_task senders = group();
    for (size_t i = 0; i < COUNT_OF(mailboxes); i++)
        assert_ok(bobbin_spawn(senders, post_letters, &mailboxes[i]));
    bobbin_close(senders);

    assert_ok(finish(senders).status);

    for (size_t i = 0; i < COUNT_OF(mailboxes); i++) {
        assert_int_equal(mailboxes[i].arrived, mailboxes[i].count);
        assert_int_equal(mailboxes[i].wrong, 0);
    }
}

static bobbin_result start_from_here(void *started) {
    *(bobbin_task *)started = start(return_on_test_thread, NULL);
    return bobbin_ok();
}

TEST(a_start_from_another_thread_is_posted) {
    bobbin_task started;
    assert_ok(await_unaided(submit(start_from_here, &started)).status);
    assert_pending(started);
    tick();
    assert_gives(started, true);
}

TEST(a_coroutine_with_after_tasks_begins_once_they_succeed) {
    bobbin_task event = promise();
    bobbin_task task = bobbin_start(world.loop, wait_frames, number(1), WITH(AFTER(event)));
    ticks(2);
    assert_ok(bobbin_resolve(event, bobbin_ok()));
    assert_value(finish(task), 4);
    assert_gives(bobbin_start(world.loop, return_number, number(1), WITH(AFTER(event))), 1);
    bobbin_release(event);
}

static void tell_step(const char *what, int64_t value) {
    tell("%s:%d@%g", what, (int)value, bobbin_loop_time(world.loop).time);
}

static bobbin_result hold_then_add(void *unused) {
    (void)unused;
    tell_step("A", 100);
    bobbin_wait_seconds(2);
    tell_step("A", 150);
    return bobbin_ok_int(150);
}

static bobbin_result log_then_double(void *unused, bobbin_result previous) {
    (void)unused;
    bobbin_wait_seconds(1);
    tell_step("B", previous.value.i);
    bobbin_wait_seconds(1);
    tell_step("B", 2 * previous.value.i);
    tell(on_test_thread() ? "main" : "worker");
    return bobbin_ok_int(2 * previous.value.i);
}

static bobbin_result tell_thread(void *unused, bobbin_result previous) {
    (void)unused;
    tell(on_test_thread() ? "main" : "worker");
    return previous;
}

TEST(a_chain_goes_from_the_loop_to_a_worker_and_back) {
    bobbin_task chain = start(hold_then_add, NULL);
    chain = bobbin_then_on_loop(chain, world.loop, log_then_double, NULL, NULL);
    chain = bobbin_then(chain, world.pool, tell_thread, NULL, NULL);
    chain = bobbin_then_on_loop(chain, world.loop, tell_thread, NULL, NULL);

    assert_value(finish(chain), 300);
    assert_story("A:100@0 A:150@2 B:150@3 B:300@4 main worker main");
}

static bobbin_result call_a_main_thread_function(void *unused) {
    (void)unused;
    tell("%d", bobbin_on_loop_thread(world.loop));
    return bobbin_ok_int(bobbin_require_loop_thread(world.loop, "get_transform"));
}

TEST(a_main_thread_only_call_from_a_worker_is_reported_by_name) {
    assert_value(call_a_main_thread_function(NULL), true);
    assert_gives(start(call_a_main_thread_function, NULL), true);
    assert_no_reports();
    assert_value(await_unaided(submit(call_a_main_thread_function, NULL)), false);
    assert_report(BOBBIN_WRONG_THREAD, "get_transform can only be called from the main thread");
    assert_story("1 1 0");
}

/* Asks the test's loop and the pool in turn, and counts the answers that came from the right place.
 */
static bobbin_result consult_the_others(void *own_loop) {
    int64_t right = 0;
    for (int i = 0; i < 20; i++) {
        right += bobbin_await(start(return_on_test_thread, NULL)).value.i;
        right += bobbin_await(submit(return_number, number(1))).value.i;
        right += bobbin_on_loop_thread(own_loop) && !bobbin_on_loop_thread(world.loop);
    }
    return bobbin_ok_int(right);
}

static bobbin_result run_a_loop_of_my_own(void *unused) {
    (void)unused;
    bobbin_loop *loop = bobbin_loop_create(world.pool, NULL);
    const bobbin_result result =
        bobbin_loop_run(loop, bobbin_start(loop, consult_the_others, loop, NULL));
    bobbin_loop_destroy(loop);
    return result;
}

TEST(loops_on_several_threads_share_a_pool_and_await_each_other) {
    bobbin_task threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        threads[i] = launch(AS_THREAD, run_a_loop_of_my_own, NULL);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_value(finish(threads[i]), 60);
}

TEST(two_loops_on_one_thread_keep_their_own_frames) {
    bobbin_loop *second = bobbin_loop_create(world.pool, NULL);
    bobbin_task there = bobbin_start(second, yield_then_tell_frame, "second", NULL);
    bobbin_task here = start(await_argument, &there);
    ticks(2);
    assert_story("");

    assert_ok(bobbin_loop_tick(second, DT));

    assert_story("second2");
    assert_int_equal(bobbin_loop_time(second).frame, 1);
    assert_ok(finish(here).status);
    bobbin_loop_destroy(second);
}

TEST(a_post_cancelled_by_an_earlier_post_of_the_same_frame_never_runs) {
    bobbin_task second;
    bobbin_release(bobbin_post(world.loop, cancel_argument, &second, NULL));
    second = bobbin_post(world.loop, tell_word, "ran", NULL);
    tick();
    assert_ends(second, BOBBIN_CANCELLED);
    assert_story("");
}

static bobbin_result leave_traces_without_waiting(void *way) {
    bobbin_shield(true);
    errno = EDOM;
    if (number_of(way) == 1)
        bobbin_cancel(bobbin_self());
    if (number_of(way) == 2)
        bobbin_release(start(return_number, NULL));
    if (number_of(way) == 3)
        bobbin_defer(tell_word_callback, "once");
    return bobbin_ok();
}

static bobbin_result tell_traces(void *unused) {
    tell("errno%d", errno);
    tell("shield%d", bobbin_shield(false));
    bobbin_yield();
    return return_cancelled(unused);
}

/* The two share the loop's spare stack. */
TEST(a_coroutine_inherits_nothing_from_one_that_returned_without_waiting) {
    for (int way = 0; way < 4; way++) {
        assert_ends(start(leave_traces_without_waiting, number(way)), BOBBIN_OK);
        assert_value(finish(start(tell_traces, NULL)), 0);
        assert_story(way == 3 ? "once errno0 shield0" : "errno0 shield0");
    }
}
