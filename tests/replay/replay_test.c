/* Replay from a seed. */
#include "support/test.h"

#include <stdio.h>

/* Plain data: only one thread runs at a time. */
static struct scene {
    uint64_t digest;
    bobbin_guard *guard;
    bobbin_channel *channel;
    atomic_int running;
    bool overlapped;
} scene;

static void note(uint64_t event) {
    scene.overlapped |= ++scene.running != 1;
    scene.digest = (scene.digest ^ event) * UINT64_C(0x100000001B3);
    scene.running--;
}

static bobbin_result lock_and_send(void *id) {
    for (int round = 0; round < 3; round++) {
        bobbin_lock(scene.guard);
        note((uint64_t)number_of(id));
        bobbin_unlock(scene.guard);
        bobbin_send(scene.channel, &id);
    }
    return bobbin_ok();
}

static bobbin_result receive_all(void *id) {
    for (void *sender; bobbin_receive(scene.channel, &sender) == BOBBIN_OK;)
        note((uint64_t)(100 * number_of(id) + number_of(sender)));
    return bobbin_ok();
}

static int note_range(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused;
    note(begin * 1000003 + end * 101 + lane);
    return BOBBIN_OK;
}

static bobbin_result work_within_budget(void *unused) {
    for (int step = 0; step < 200; step++) {
        bobbin_yield_if_over_budget();
        note(bobbin_loop_time(world.loop).frame);
    }
    bobbin_wait_seconds(0.1);
    return bobbin_fail(bobbin_for(world.pool, 5000, 0, note_range, unused));
}

static uint64_t play(uint32_t seed, unsigned workers) {
    destroy_pool();
    use_pool((bobbin_pool_options){.workers = workers, .replay_seed = seed});
    use_loop((bobbin_loop_options){.frame_budget = 2e-4});
    scene = (struct scene){.guard = bobbin_guard_create(world.pool, NULL, 1),
                           .channel = bobbin_channel_create(world.pool, sizeof(void *), 2)};
    bobbin_task senders = group(), rest = group();
    for (int id = 1; id <= 4; id++)
        bobbin_release(bobbin_submit(world.pool, lock_and_send, number(id),
                                     WITH(.group = senders, .delay = id % 2 * 1e-5)));
    bobbin_release(bobbin_start(world.loop, lock_and_send, number(5), WITH(.group = senders)));
    bobbin_release(bobbin_submit(world.pool, receive_all, number(1), WITH(.group = rest)));
    bobbin_release(bobbin_start(world.loop, receive_all, number(2), WITH(.group = rest)));
    bobbin_release(bobbin_start(world.loop, work_within_budget, NULL, WITH(.group = rest)));
    assert_ok(bobbin_for(world.pool, 5000, 0, note_range, NULL));
    assert_ok(bobbin_loop_run(world.loop, senders).status);
    bobbin_channel_close(scene.channel);
    bobbin_close(rest);
    while (!bobbin_done(rest))
        tick();
    assert_ends(rest, BOBBIN_OK);
    bobbin_guard_destroy(scene.guard);
    bobbin_channel_destroy(scene.channel);
    assert_false(scene.overlapped);
    return scene.digest;
}

TEST(a_seed_gives_one_order_and_other_seeds_give_others) {
    uint64_t last = 0;
    for (uint32_t seed = 1; seed <= 12; seed++) {
        const unsigned workers = 1 + seed / 4;
        const uint64_t digest = play(seed, workers);
        assert_int_equal(play(seed, workers), digest);
        assert_int_equal(play(seed, workers), digest);
        assert_int_not_equal(digest, last);
        last = digest;
    }
}

static void use_seed(void) {
    use_pool((bobbin_pool_options){.replay_seed = (uint32_t)setting("BOBBIN_TEST_SEED", 1)});
}

static bobbin_result sleep_a_day(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_wait_real_seconds(86400));
}

/* In real time, the watchdog would end these two. */
TEST(hours_of_delays_and_timeouts_pass_at_once_and_in_order) {
    use_seed();
    bobbin_task late = bobbin_submit(world.pool, tell_word, "late", WITH(.delay = 7200));
    bobbin_task early = bobbin_submit(world.pool, tell_word, "early", WITH(.delay = 7199));
    assert_ends(bobbin_promise(world.pool, WITH(.timeout = 3600)), BOBBIN_TIMED_OUT);
    assert_false(bobbin_wait_for(early, 3000));
    assert_ok(bobbin_loop_run(world.loop, start(sleep_a_day, NULL)).status);
    assert_ends(late, BOBBIN_OK);
    assert_ends(early, BOBBIN_OK);
    assert_story("early late");
}

static bobbin_result spin_until_cancelled(void *unused) {
    (void)unused;
    while (!bobbin_cancelled()) {
    }
    return bobbin_fail(BOBBIN_CANCELLED);
}

TEST(a_program_that_polls_makes_progress) {
    use_seed();
    bobbin_task delayed = bobbin_submit(world.pool, return_number, number(1), WITH(.delay = 3600));
    while (!bobbin_done(delayed)) {
    }
    assert_gives(delayed, 1);
    assert_ends(bobbin_submit(world.pool, spin_until_cancelled, NULL, WITH(.timeout = 0.01)),
                BOBBIN_TIMED_OUT);
}

static bobbin_result open_gate_once_all_sleep(void *gate) {
    latch_wait(&((struct gate *)gate)->entered, 1);
    settle();
    latch_raise(&((struct gate *)gate)->opened);
    return bobbin_ok();
}

TEST(the_clock_does_not_jump_while_a_blocking_job_or_another_thread_may_end_the_wait) {
    use_seed();
    struct gate gate = {0};
    bobbin_task opener = launch(AS_THREAD, open_gate_once_all_sleep, &gate);
    assert_gives(
        bobbin_submit(world.pool, pass_gate, &gate, WITH(.blocking = true, .timeout = 1e5)), false);
    assert_ends(opener, BOBBIN_OK);
}

TEST(a_cycle_of_waits_is_reported_under_replay_too) {
    use_seed();
    bobbin_task pair[2];
    pair[0] = bobbin_post(world.loop, await_argument, &pair[1], NULL);
    pair[1] = bobbin_post(world.loop, await_argument, &pair[0], NULL);
    while (!report_is_waiting())
        tick();
    assert_report(BOBBIN_DEADLOCK, "a cycle of waits");
    destroy_loop();
}

TEST(the_clock_jumps_over_none_of_a_programs_short_steps) {
    use_seed();
    bobbin_task delayed = bobbin_submit(world.pool, return_number, number(1), WITH(.delay = 3600));
    unsigned steps = 0;
    while (!bobbin_wait_for(delayed, 1))
        steps++;
    assert_in_range(steps, 3500, 3600);
    assert_gives(delayed, 1);
}

static bobbin_result pause_then_await(void *task) {
    bobbin_await(bobbin_submit(world.pool, return_number, NULL, WITH(.delay = 1.3)));
    return await_argument(task);
}

/* The virtual clock fixes the order of the await's own check and the search for cycles. */
TEST(an_await_that_is_refused_late_is_not_also_reported_as_a_cycle) {
    use_seed();
    bobbin_task coroutine = start(wait_for_ever, NULL);
    const bobbin_task job = bobbin_submit(world.pool, pause_then_await, &coroutine,
                                          WITH(.name = "late", .delay = 1e-3));
    assert_ends(job, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "the task needs a coroutine of this thread");
    assert_no_reports();
    bobbin_cancel(coroutine);
    assert_status(finish(job).status, BOBBIN_CANCELLED);
}
