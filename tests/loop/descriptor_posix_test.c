/* The descriptor that tells another event loop when to poll. */
#include "support/test.h"

#include <poll.h>

static bool is_readable(int descriptor, int milliseconds) {
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, milliseconds) == 1;
}

static void assert_a_poll_is_wanted(int descriptor) {
    assert_true(is_readable(descriptor, -1));
    assert_ok(bobbin_loop_poll(world.loop));
    assert_false(is_readable(descriptor, 0));
}

TEST(the_descriptor_is_readable_exactly_when_a_poll_has_work) {
    const int descriptor = bobbin_loop_fd(world.loop);
    assert_true(descriptor >= 0);
    assert_int_equal(bobbin_loop_fd(world.loop), descriptor);
    bobbin_task event = promise(), sleeper = start(wait_for_ever, "stopped");
    bobbin_task waiter = start(await_argument, &event);
    assert_false(is_readable(descriptor, 0));

    bobbin_release(bobbin_post(world.loop, tell_word, "posted", NULL));
    assert_a_poll_is_wanted(descriptor);
    assert_ok(bobbin_resolve(event, bobbin_ok_int(6)));
    assert_a_poll_is_wanted(descriptor);
    assert_gives(waiter, 6);
    bobbin_cancel(sleeper);
    assert_a_poll_is_wanted(descriptor);

    assert_story("posted stopped");
    assert_ends(sleeper, BOBBIN_CANCELLED);
}

TEST(work_that_came_before_the_descriptor_makes_it_readable) {
    bobbin_release(bobbin_post(world.loop, tell_word, "early", NULL));
    assert_a_poll_is_wanted(bobbin_loop_fd(world.loop));
    assert_story("early");
}

static bobbin_result await_many_jobs(void *count) {
    int64_t total = 0;
    while (total < number_of(count))
        total += bobbin_await(submit(return_number, number(1))).value.i;
    return bobbin_ok_int(total);
}

TEST(an_event_loop_on_the_descriptor_misses_no_wake_up) {
    const int descriptor = bobbin_loop_fd(world.loop);
    const int64_t count = (int64_t)scaled(10000);
    bobbin_task task = start(await_many_jobs, number(count));
    while (!bobbin_done(task) && is_readable(descriptor, -1))
        assert_ok(bobbin_loop_poll(world.loop));
    assert_gives(task, count);
    assert_int_equal(frame(), 0);
}

static bobbin_result post_once_all_sleep(void *word) {
    settle();
    bobbin_release(bobbin_post(world.loop, tell_word, word, NULL));
    return bobbin_ok();
}

TEST(a_post_that_comes_while_the_loop_thread_waits_leaves_the_descriptor_readable) {
    struct pollfd descriptor = {.fd = bobbin_loop_fd(world.loop), .events = POLLIN};
    assert_ends(launch(AS_THREAD, post_once_all_sleep, "posted"), BOBBIN_OK);
    assert_int_equal(poll(&descriptor, 1, 0), 1);
    assert_ok(bobbin_loop_poll(world.loop));
    assert_story("posted");
    assert_int_equal(poll(&descriptor, 1, 0), 0);
}

TEST(a_descriptor_that_cannot_be_had_may_be_asked_for_again) {
    testing_fail(FAULT_DESCRIPTOR, 1, false);
    assert_misuse(bobbin_loop_fd(world.loop), BOBBIN_NO_MEMORY);
    assert_true(bobbin_loop_fd(world.loop) >= 0);
}
