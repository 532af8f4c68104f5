/* Signals do not reach pool threads, and end no wait. */
#include "support/test.h"

#include <signal.h>

static bobbin_result count_blocked_signals(void *unused) {
    (void)unused;
    static const int asynchronous[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM, SIGCHLD, SIGUSR1};
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    int64_t blocked = 0;
    for (size_t i = 0; i < COUNT_OF(asynchronous); i++)
        blocked += sigismember(&mask, asynchronous[i]);
    return sigismember(&mask, SIGSEGV) ? bobbin_fail(1) : bobbin_ok_int(blocked);
}

TEST(pool_threads_block_asynchronous_signals_and_leave_the_callers_mask_alone) {
    assert_value(await_unaided(launch(AS_JOB, count_blocked_signals, NULL)), 6);
    assert_value(await_unaided(launch(AS_BLOCKING_JOB, count_blocked_signals, NULL)), 6);
    assert_value(count_blocked_signals(NULL), 0);
}

static void ignore_signal(int signal_number) {
    (void)signal_number;
}

static struct {
    bobbin_channel *channel;
    bobbin_guard *guard;
    struct latch guard_held;
} interrupted;

static void interrupt_the_test_thread(const char *word) {
    for (int i = 0; i < 10; i++) {
        settle();
        pthread_kill(world.thread, SIGUSR1);
    }
    tell("%s", word);
}

static bobbin_result interrupt_each_wait(void *events) {
    bobbin_lock(interrupted.guard);
    latch_raise(&interrupted.guard_held);
    for (size_t i = 0; i < 3; i++) {
        interrupt_the_test_thread("resolved");
        bobbin_resolve(((const bobbin_task *)events)[i], bobbin_ok());
        bobbin_receive(interrupted.channel, &(char){0});
    }
    interrupt_the_test_thread("unlocked");
    return bobbin_fail(bobbin_unlock(interrupted.guard));
}

static void assert_woken_by(const char *word) {
    assert_story(word);
    assert_ok(bobbin_send(interrupted.channel, "x"));
}

TEST(a_signal_ends_no_wait_early) {
    struct sigaction before;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, &before);
    bobbin_task events[] = {promise(), promise(), promise()};
    interrupted.channel = bobbin_channel_create(world.pool, 1, 1);
    interrupted.guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_task interrupter = launch(AS_THREAD, interrupt_each_wait, events);
    latch_wait(&interrupted.guard_held, 1);

    assert_ends(bobbin_retain(events[0]), BOBBIN_OK);
    assert_woken_by("resolved");
    assert_true(bobbin_wait_for(events[1], 1e6));
    assert_woken_by("resolved");
    assert_ok(bobbin_loop_run(world.loop, bobbin_retain(events[2])).status);
    assert_woken_by("resolved");
    assert_non_null(bobbin_lock(interrupted.guard));
    assert_woken_by("unlocked");

    assert_ok(bobbin_unlock(interrupted.guard));
    assert_ends(interrupter, BOBBIN_OK);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        bobbin_release(events[i]);
    bobbin_channel_destroy(interrupted.channel);
    bobbin_guard_destroy(interrupted.guard);
    sigaction(SIGUSR1, &before, NULL);
}

static bobbin_result interrupt_then_send(void *channel) {
    interrupt_the_test_thread("sent");
    return bobbin_fail(bobbin_send(channel, "x"));
}

TEST(a_signal_does_not_end_a_wait_to_receive) {
    struct sigaction before;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, &before);
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    bobbin_task interrupter = launch(AS_THREAD, interrupt_then_send, channel);
    char item = 0;
    assert_ok(bobbin_receive(channel, &item));
    assert_story("sent");
    assert_int_equal(item, 'x');
    assert_ends(interrupter, BOBBIN_OK);
    bobbin_channel_destroy(channel);
    sigaction(SIGUSR1, &before, NULL);
}
