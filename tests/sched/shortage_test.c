/* The scheduler without the room in a queue, the memory for a thread, or the thread that it needs.
 */
#include "support/test.h"

TEST(jobs_that_find_no_room_in_a_queue_still_run_once_unless_cancelled) {
    use_workers(1);
    hold_workers();
    bobbin_task jobs[4];
    char *const words[COUNT_OF(jobs)] = {"a", "b", "c", "d"};
    forbid_allocation();
    for (size_t index = 0; index < COUNT_OF(jobs); index++)
        jobs[index] =
            bobbin_submit(world.pool, tell_word, words[index], WITH(.priority = BOBBIN_LOW));
    assert_int_equal(allocations_refused(), COUNT_OF(jobs));
    bobbin_cancel(jobs[2]);
    release_workers();
    for (size_t index = 0; index < COUNT_OF(jobs); index++)
        assert_status(await_unaided(jobs[index]).status, index == 2 ? BOBBIN_CANCELLED : BOBBIN_OK);
    assert_story("a b d");
}

static bobbin_result overfill_own_deque(void *runs) {
    enum { JOBS = 300 }; /* more than a new deque holds */
    bobbin_task tasks[JOBS];
    for (size_t index = 0; index < JOBS; index++)
        tasks[index] = promise();
    for (size_t index = 0; index < JOBS; index++)
        bobbin_release(tasks[index]);
    forbid_allocation();
    for (size_t index = 0; index < JOBS; index++)
        bobbin_release(submit(count_run, runs));
    return bobbin_ok_int(JOBS);
}

TEST(jobs_that_overflow_a_deque_that_cannot_grow_all_run) {
    use_workers(1);
    atomic_size_t runs = 0;
    const bobbin_result submitted = await_unaided(submit(overfill_own_deque, &runs));
    assert_true(allocations_refused() > 0);
    destroy_pool();
    assert_int_equal(runs, submitted.value.i);
}

struct new_thread {
    struct gate gate;
    bobbin_task group, promise;
};

static bobbin_result spawn_and_resolve(void *arg) {
    struct new_thread *new_thread = arg;
    pass_gate(&new_thread->gate);
    tell_status(bobbin_spawn(new_thread->group, tell_word, "spawned"));
    return bobbin_fail(bobbin_resolve(new_thread->promise, bobbin_ok_int(4)));
}

TEST(a_thread_with_no_memory_to_join_the_pool_cannot_spawn_but_can_start_a_continuation) {
    struct new_thread new_thread = {.group = group(), .promise = promise()};
    bobbin_task continuation = then(bobbin_retain(new_thread.promise), then_add, number(1));
    bobbin_task thread = launch(AS_THREAD, spawn_and_resolve, &new_thread);
    forbid_allocation();
    latch_raise(&new_thread.gate.opened);
    assert_ok(await_unaided(thread).status);
    assert_value(await_unaided(continuation), 5);
    assert_ends(new_thread.group, BOBBIN_OK);
    assert_gives(new_thread.promise, 4);
    assert_story("no-memory");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_spawn");
}

TEST(a_blocking_job_whose_thread_has_no_memory_ends_without_running) {
    const bobbin_options options = {.blocking = true, .drop_arg = tell_word_callback};
    bobbin_result result = bobbin_fail(BOBBIN_NO_MEMORY);
    for (uint64_t nth = 1; result.status; nth++) {
        use_workers(1);
        bobbin_release(promise());
        testing_fail(FAULT_ALLOCATION, nth, true);
        result = await_unaided(bobbin_submit(world.pool, tell_word, "word", &options));
        assert_status(result.status, allocations_refused() ? BOBBIN_NO_MEMORY : BOBBIN_OK);
        assert_story(result.status ? "word" : "word word");
        restore_memory();
    }
}

TEST(a_delayed_blocking_job_that_gets_no_thread_ends_without_running) {
    testing_clock_freeze();
    bobbin_task job =
        bobbin_submit(world.pool, tell_word, "ran", WITH(.blocking = true, .delay = 1));
    testing_fail(FAULT_THREAD, 1, true);
    testing_clock_advance(1);
    assert_ends(job, BOBBIN_NO_MEMORY);
    assert_story("");
}

TEST(with_no_spare_thread_a_waiting_worker_runs_the_job_that_it_needs_on_top_of_its_wait) {
    use_workers(1);
    testing_fail(FAULT_THREAD, 1, true);
    bobbin_task event = promise();
    bobbin_retain(event);
    bobbin_task waiter = submit(await_argument, &event);
    assert_report(BOBBIN_NO_MEMORY, "cannot start a spare thread");
    assert_ok(await_unaided(submit(resolve_with_seven, &event)).status);
    assert_value(await_unaided(waiter), 7);
    assert_int_equal(bobbin_pool_stats(world.pool).threads, 1);
    bobbin_release(event);
}

struct guarded_wait {
    bobbin_guard *guard;
    bobbin_task event;
};

static bobbin_result await_with_the_guard_held(void *arg) {
    const struct guarded_wait *wait = arg;
    bobbin_lock(wait->guard);
    bobbin_await(wait->event);
    return bobbin_fail(bobbin_unlock(wait->guard));
}

static bobbin_result lock_gives_data(void *guard) {
    return bobbin_ok_int(bobbin_lock(guard) != NULL);
}

TEST(a_job_on_top_of_a_wait_is_refused_the_guard_that_the_waiter_holds) {
    use_workers(1);
    testing_fail(FAULT_THREAD, 1, true);
    struct guarded_wait wait = {bobbin_guard_create(world.pool, NULL, 1), promise()};
    bobbin_retain(wait.event);
    bobbin_task lower = submit(await_with_the_guard_held, &wait);
    assert_report(BOBBIN_NO_MEMORY, "cannot start a spare thread");
    assert_value(await_unaided(submit(lock_gives_data, wait.guard)), false);
    assert_report(BOBBIN_DEADLOCK, "bobbin_lock");
    end_promise(wait.event, BOBBIN_OK);
    assert_ok(await_unaided(lower).status);
    bobbin_guard_destroy(wait.guard);
}

TEST(a_waiter_that_is_asleep_is_alerted_when_a_later_job_gets_no_thread) {
    use_pool((bobbin_pool_options){.workers = 1, .spare_threads = 1});
    bobbin_task event = promise();
    bobbin_task waiters[2];
    for (size_t index = 0; index < COUNT_OF(waiters); index++) {
        bobbin_retain(event);
        waiters[index] = submit(await_argument, &event);
    }
    WAIT_UNTIL(bobbin_pool_stats(world.pool).jobs_run == COUNT_OF(waiters));
    settle();
    testing_fail(FAULT_THREAD, 1, true);
    assert_ok(await_unaided(submit(resolve_with_seven, &event)).status);
    for (size_t index = 0; index < COUNT_OF(waiters); index++)
        assert_value(await_unaided(waiters[index]), 7);
    assert_report(BOBBIN_DEADLOCK, "spare_threads");
    assert_report(BOBBIN_NO_MEMORY, "cannot start a spare thread");
    bobbin_release(event);
}
