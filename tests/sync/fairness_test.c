/* A coroutine gets a guard that others keep taking, and its reservation delays nobody for long. */
#include "support/test.h"
#include "sync/guard.h"

static bobbin_guard *guard;

static bobbin_result lock_once(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_lock(guard) ? bobbin_unlock(guard) : BOBBIN_INVALID);
}

struct hog {
    struct gate first_hold;
    struct latch unlocked, relocked, may_end;
};

static bobbin_result unlock_and_relock(void *arg) {
    struct hog *hog = arg;
    bobbin_lock(guard);
    pass_gate(&hog->first_hold);
    bobbin_unlock(guard);
    latch_raise(&hog->unlocked);
    bobbin_lock(guard);
    latch_raise(&hog->relocked);
    latch_wait(&hog->may_end, 1);
    return bobbin_fail(bobbin_unlock(guard));
}

/* Returns once `hog` has unlocked, and is trying to lock again while *waiter has yet to run. */
static bobbin_task begin_hog(struct hog *hog, enum caller caller, bobbin_task *waiter) {
    guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task task = launch(caller, unlock_and_relock, hog);
    latch_wait(&hog->first_hold.entered, 1);
    *waiter = start(lock_once, NULL);
    latch_raise(&hog->first_hold.opened);
    latch_wait(&hog->unlocked, 1);
    return task;
}

static void end_hog(struct hog *hog, bobbin_task task) {
    latch_wait(&hog->relocked, 1);
    latch_raise(&hog->may_end);
    assert_ok(await_unaided(task).status);
}

TEST(a_sole_waiting_coroutine_gets_the_guard_in_the_frame_after_the_first_unlock) {
    testing_clock_freeze();
    for (enum caller caller = AS_THREAD; caller < AS_COROUTINE; caller++) {
        struct hog hog = {0};
        bobbin_task waiter;
        const bobbin_task task = begin_hog(&hog, caller, &waiter);
        settle();
        tick();
        assert_ok(bobbin_peek(waiter).status);
        bobbin_release(waiter);
        end_hog(&hog, task);
        bobbin_guard_destroy(guard);
    }
}

TEST(a_stopped_coroutine_gives_up_its_reservation) {
    testing_clock_freeze();
    struct hog hog = {0};
    bobbin_task waiter;
    const bobbin_task task = begin_hog(&hog, AS_JOB, &waiter);
    bobbin_cancel(waiter);
    assert_ends(waiter, BOBBIN_CANCELLED);
    end_hog(&hog, task);
    bobbin_guard_destroy(guard);
}

static bobbin_result try_once(void *unused) {
    (void)unused;
    return bobbin_ok_int(bobbin_try_lock(guard) && bobbin_unlock(guard) == BOBBIN_OK);
}

static bobbin_task reserve_a_free_guard(void) {
    guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_non_null(bobbin_lock(guard));
    const bobbin_task waiter = start(lock_once, NULL);
    assert_ok(bobbin_unlock(guard));
    return waiter;
}

TEST(a_reservation_expires_if_its_loop_does_not_run) {
    testing_clock_freeze();
    const bobbin_task waiter = reserve_a_free_guard();
    assert_value(await_unaided(submit(try_once, NULL)), false);
    testing_clock_advance(0.09);
    assert_value(await_unaided(submit(try_once, NULL)), false);
    testing_clock_advance(0.02);
    assert_value(await_unaided(submit(try_once, NULL)), true);
    assert_ok(finish(waiter).status);
    bobbin_guard_destroy(guard);
}

TEST(the_loop_thread_does_not_wait_for_its_own_coroutines_reservation) {
    testing_clock_freeze();
    const bobbin_task waiter = reserve_a_free_guard();
    assert_ok(lock_once(NULL).status);
    assert_ok(finish(waiter).status);
    bobbin_guard_destroy(guard);
}

/* Gives the milliseconds that passed on the supplied clock before it got the guard. */
static bobbin_result count_milliseconds_until_locked(void *unused) {
    const struct thread_state *reserver = load_acquire(&guard->reservation.thread);
    WAIT_UNTIL(load_relaxed(&reserver->blocked_since));
    int64_t milliseconds = 0;
    for (; !try_once(unused).value.i; milliseconds++)
        testing_clock_advance(1e-3);
    return bobbin_ok_int(milliseconds);
}

TEST(a_reservation_expires_soon_if_its_thread_is_blocked_in_a_wait) {
    testing_clock_freeze();
    const bobbin_task waiter = reserve_a_free_guard();
    const bobbin_result waited =
        bobbin_await(launch(AS_THREAD, count_milliseconds_until_locked, NULL));
    assert_in_range(waited.value.i, 1, 2);
    assert_ok(finish(waiter).status);
    bobbin_guard_destroy(guard);
}

static bobbin_result hold_for_ten_frames_twice(void *unused) {
    (void)unused;
    for (int turn = 0; turn < 2; turn++) {
        bobbin_lock(guard);
        bobbin_wait_frames(10);
        bobbin_unlock(guard);
    }
    return bobbin_ok();
}

TEST(a_coroutine_that_locks_again_at_once_lets_a_waiter_of_its_loop_go_first) {
    guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task hog = start(hold_for_ten_frames_twice, NULL), waiter = start(lock_once, NULL);
    ticks(10);
    assert_ok(bobbin_peek(waiter).status);
    bobbin_release(waiter);
    assert_ok(finish(hog).status);
    bobbin_guard_destroy(guard);
}

static bobbin_result lock_a_thousand_times(void *unused) {
    for (int turn = 0; turn < 1000; turn++)
        lock_once(unused);
    return bobbin_ok();
}

TEST(coroutines_that_once_had_to_wait_do_not_go_on_taking_one_turn_a_frame) {
    guard = bobbin_guard_create(world.pool, NULL, 1);
    assert_non_null(bobbin_lock(guard));
    const bobbin_task both[] = {start(lock_a_thousand_times, NULL),
                                start(lock_a_thousand_times, NULL)};
    assert_ok(bobbin_unlock(guard));
    tick();
    for (size_t i = 0; i < COUNT_OF(both); i++)
        assert_ends(both[i], BOBBIN_OK);
    bobbin_guard_destroy(guard);
}
