/* Blocking jobs: their own threads, the cap on those, and when the cap is passed. */
#include "support/test.h"

TEST(an_endless_blocking_job_takes_no_worker_and_ends_when_cancelled) {
    use_workers(1);
    struct latch began = {0};
    bobbin_task endless = launch(AS_BLOCKING_JOB, run_until_cancelled, &began);
    latch_wait(&began, 1);
    assert_value(await_unaided(submit(return_number, number(1))), 1);
    assert_pending(endless);
    bobbin_cancel(endless);
    assert_ends(endless, BOBBIN_CANCELLED);
}

TEST(a_blocking_job_needs_no_worker_and_never_runs_on_its_waiter) {
    hold_workers();
    for (int i = 0; i < 50; i++)
        assert_gives(launch(AS_BLOCKING_JOB, return_on_test_thread, NULL), false);
    release_workers();
}

static void assert_blocking_jobs_queue_beyond(unsigned cap) {
    struct gate gate = {0};
    bobbin_task jobs = group();
    for (unsigned i = 0; i < cap + 3; i++)
        bobbin_release(
            bobbin_submit(world.pool, pass_gate, &gate, WITH(.blocking = true, .group = jobs)));
    latch_wait(&gate.entered, cap);
    bobbin_task skipped = launch(AS_BLOCKING_JOB, tell_word, "ran");
    bobbin_cancel(skipped);
    settle();
    assert_int_equal(latch_count(&gate.entered), cap);

    latch_raise(&gate.opened);

    assert_ends(jobs, BOBBIN_OK);
    assert_int_equal(latch_count(&gate.entered), cap + 3);
    assert_ends(skipped, BOBBIN_CANCELLED);
    assert_story("");
}

TEST(blocking_jobs_beyond_the_cap_queue) {
    assert_blocking_jobs_queue_beyond(64);
    use_pool((bobbin_pool_options){.blocking_threads = 2});
    assert_blocking_jobs_queue_beyond(2);
}

static bobbin_result await_a_deeper_blocking_job(void *depth) {
    if (number_of(depth) == 0)
        return bobbin_ok();
    return then_add(number(1), bobbin_await(launch(AS_BLOCKING_JOB, await_a_deeper_blocking_job,
                                                   number(number_of(depth) - 1))));
}

TEST(blocking_jobs_that_all_wait_pass_the_cap_which_is_reported_once_and_holds_again_later) {
    use_pool((bobbin_pool_options){.blocking_threads = 2});
    assert_gives(launch(AS_BLOCKING_JOB, await_a_deeper_blocking_job, number(1)), 1);
    assert_no_reports();
    assert_gives(launch(AS_BLOCKING_JOB, await_a_deeper_blocking_job, number(10)), 10);
    assert_report(BOBBIN_DEADLOCK, "blocking_threads");
    assert_gives(launch(AS_BLOCKING_JOB, await_a_deeper_blocking_job, number(10)), 10);
    assert_no_reports();
    assert_blocking_jobs_queue_beyond(2);
}

TEST(a_blocking_job_that_comes_when_all_others_are_waiting_runs) {
    use_pool((bobbin_pool_options){.blocking_threads = 1});
    bobbin_task event = promise();
    bobbin_retain(event);
    const bobbin_task waiter = launch(AS_BLOCKING_JOB, await_argument, &event);
    settle();
    assert_ends(launch(AS_BLOCKING_JOB, resolve_with_seven, &event), BOBBIN_OK);
    assert_gives(waiter, 7);
    assert_report(BOBBIN_DEADLOCK, "blocking_threads");
    bobbin_release(event);
}

struct gated_wait {
    struct gate gate;
    bobbin_task event;
};

static bobbin_result pass_gate_then_await(void *arg) {
    struct gated_wait *wait = arg;
    pass_gate(&wait->gate);
    return bobbin_await(bobbin_retain(wait->event));
}

TEST(a_waiting_blocking_job_tries_again_to_start_the_thread_that_a_queued_one_needs) {
    use_pool((bobbin_pool_options){.blocking_threads = 1});
    struct gated_wait wait = {.event = promise()};
    const bobbin_task waiter = launch(AS_BLOCKING_JOB, pass_gate_then_await, &wait);
    const bobbin_task queued = launch(AS_BLOCKING_JOB, resolve_with_seven, &wait.event);
    testing_fail(FAULT_THREAD, 1, true);
    latch_raise(&wait.gate.opened);
    assert_report(BOBBIN_NO_MEMORY, "no thread can be started");
    testing_fail(FAULT_THREAD, 0, false);
    assert_gives(waiter, 7);
    assert_ends(queued, BOBBIN_OK);
    assert_report(BOBBIN_DEADLOCK, "blocking_threads");
    bobbin_release(wait.event);
}
