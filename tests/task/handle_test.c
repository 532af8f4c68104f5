/* Results, and the life of a handle: references, staleness and wrapping generations. */
#include "support/test.h"

TEST(each_kind_of_result_carries_its_value) {
    int target;
    assert_value(bobbin_ok(), 0);
    assert_value(bobbin_ok_int(INT64_MIN), INT64_MIN);
    assert_true(bobbin_await(bobbin_resolved(world.pool, bobbin_ok_double(0.1))).value.d ==
                (double)0.1);
    assert_ptr_equal(bobbin_await(submit(return_pointer, &target)).value.ptr, &target);
    assert_ends(submit(fail_with, number(INT_MAX)), INT_MAX);
}

TEST(every_status_has_a_text_of_its_own) {
    for (int status = BOBBIN_TIMED_OUT - 1; status <= 1; status++) {
        assert_true(strlen(bobbin_strerror(status)) > 0);
        for (int other = status + 1; other <= BOBBIN_OK; other++)
            assert_string_not_equal(bobbin_strerror(status), bobbin_strerror(other));
    }
    assert_string_not_equal(bobbin_strerror(INT_MIN), bobbin_strerror(BOBBIN_OK));
    assert_string_not_equal(bobbin_strerror(INT_MAX), bobbin_strerror(BOBBIN_OK));
}

TEST(the_zero_handle_is_a_task_that_has_succeeded) {
    assert_true(bobbin_done(NO_TASK));
    assert_true(bobbin_wait_for(NO_TASK, 0));
    assert_ok(bobbin_peek(NO_TASK).status);
    assert_ends(bobbin_retain(NO_TASK), BOBBIN_OK);
    bobbin_release(NO_TASK);
    assert_gives(then(NO_TASK, then_add, number(2)), 2);
    assert_gives(
        bobbin_submit(world.pool, return_number, number(3), WITH(.group = NO_TASK, AFTER(NO_TASK))),
        3);
}

TEST(a_job_never_runs_inside_submit) {
    hold_workers();
    atomic_size_t runs = 0;
    bobbin_task jobs = group();
    const size_t count = 2000 + scaled(100000);
    for (size_t i = 0; i < count; i++)
        bobbin_release(bobbin_submit(world.pool, count_run, &runs, WITH(.group = jobs)));
    assert_int_equal(runs, 0);
    release_workers();
    assert_ends(jobs, BOBBIN_OK);
    assert_int_equal(runs, count);
}

TEST(peek_and_done_borrow_and_say_pending_until_the_body_has_ended) {
    struct gate gate = {0};
    bobbin_task job = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    assert_pending(job);
    assert_false(bobbin_done(job));

    latch_raise(&gate.opened);
    WAIT_UNTIL(bobbin_done(job));

    assert_value(bobbin_peek(job), false);
    assert_gives(job, false);
}

TEST(each_reference_may_be_awaited_once) {
    bobbin_task job = submit(return_number, number(8));
    bobbin_retain(job);
    bobbin_retain(job);
    assert_gives(job, 8);
    bobbin_release(job);
    assert_gives(job, 8);
    assert_misuse(bobbin_await(job).status, BOBBIN_STALE);
}

TEST(a_released_task_runs_on) {
    struct latch ran = {0};
    bobbin_release(submit(raise_latch, &ran));
    latch_wait(&ran, 1);
    wait_for_no_tasks();
    assert_int_equal(latch_count(&ran), 1);
}

static bobbin_result retain_self(void *self) {
    *(bobbin_task *)self = bobbin_retain(bobbin_self());
    return bobbin_ok_int(11);
}

/* Not memcmp: on 32-bit ARM a handle has padding. */
static bool is_same_handle(bobbin_task a, bobbin_task b) {
    return a.record == b.record && a.generation == b.generation;
}

TEST(self_is_the_running_task_and_none_outside_one) {
    assert_true(is_same_handle(bobbin_self(), NO_TASK));
    assert_false(bobbin_cancelled());
    for (enum caller caller = AS_JOB; caller < CALLER_KINDS; caller++) {
        bobbin_task self, task = launch(caller, retain_self, &self);
        assert_gives(task, 11);
        assert_true(is_same_handle(self, task));
        assert_gives(self, 11);
    }
    assert_true(is_same_handle(bobbin_self(), NO_TASK));
}

static void assert_every_use_is_stale(bobbin_task stale) {
    assert_misuse(bobbin_await(stale).status, BOBBIN_STALE);
    assert_misuse(bobbin_peek(stale).status, BOBBIN_STALE);
    assert_misuse_gives(bobbin_done(stale), true, BOBBIN_STALE);
    assert_misuse_gives(bobbin_wait_for(stale, 1), true, BOBBIN_STALE);
    assert_misuse_void(bobbin_retain(stale), BOBBIN_STALE);
    assert_misuse_void(bobbin_release(stale), BOBBIN_STALE);
    assert_misuse_void(bobbin_cancel(stale), BOBBIN_STALE);
    assert_misuse_void(bobbin_close(stale), BOBBIN_STALE);
    assert_misuse(bobbin_resolve(stale, bobbin_ok()), BOBBIN_STALE);
    assert_misuse(bobbin_spawn(stale, tell_word, "ran"), BOBBIN_STALE);
    assert_misuse(bobbin_on_cancel(stale, tell_word_callback, "called"), BOBBIN_STALE);
    assert_misuse(bobbin_off_cancel(stale, tell_word_callback, "called"), BOBBIN_STALE);
    assert_misuse_gives(bobbin_cancel_named(stale, NULL), 0, BOBBIN_STALE);
    assert_misuse_task(bobbin_then(stale, world.pool, then_tell, "ran", NULL), BOBBIN_STALE);
    assert_misuse_task(bobbin_all(&stale, 1), BOBBIN_STALE);
    assert_misuse_task(bobbin_any(&stale, 1), BOBBIN_STALE);
    assert_misuse_task(bobbin_race(&stale, 1), BOBBIN_STALE);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", WITH(.group = stale)),
                       BOBBIN_STALE);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(stale))),
                       BOBBIN_STALE);
    assert_story("");
}

TEST(a_handle_that_was_given_back_is_stale) {
    bobbin_task task = promise();
    end_promise(task, BOBBIN_OK);
    assert_every_use_is_stale(task);
}

TEST(a_stale_handle_leaves_the_task_that_reuses_its_record_untouched) {
    bobbin_task old = promise();
    end_promise(old, BOBBIN_OK);
    bobbin_task fresh[1000];
    bool reused = false;
    for (size_t i = 0; i < COUNT_OF(fresh); i++) {
        fresh[i] = promise();
        reused |= fresh[i].record == old.record;
    }
    assert_true(reused);

    assert_every_use_is_stale(old);

    for (size_t i = 0; i < COUNT_OF(fresh); i++)
        end_promise(fresh[i], BOBBIN_OK);
}

TEST(a_handle_released_twice_is_stale_even_while_its_task_runs) {
    static struct gate gate;
    bobbin_task job = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    bobbin_release(job);
    assert_misuse_void(bobbin_release(job), BOBBIN_STALE);
    assert_misuse(bobbin_await(job).status, BOBBIN_STALE);
    latch_raise(&gate.opened);
}

static bobbin_result fibonacci(void *arg) {
    const int64_t n = number_of(arg);
    if (n < 2)
        return bobbin_ok_int(n);
    bobbin_task left = submit(fibonacci, number(n - 1));
    const int64_t right = fibonacci(number(n - 2)).value.i;
    return bobbin_ok_int(bobbin_await(left).value.i + right);
}

TEST(generations_and_counters_survive_wrapping) {
    static const uint64_t tops[] = {UINT64_MAX, INT64_MAX, UINT32_MAX, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        destroy_pool();
        testing_start_counters_at(tops[i] - 20);
        use_workers(test_workers());
        bobbin_task before = NO_TASK;
        for (int round = 0; round < 60; round++) {
            bobbin_task task = promise();
            if (round > 0)
                assert_misuse(bobbin_peek(before).status, BOBBIN_STALE);
            assert_pending(task);
            end_promise(task, round);
            before = task;
        }
        assert_value(await_unaided(submit(fibonacci, number(16))), 987);
        assert_value(finish(start(fibonacci, number(10))), 55);
        wait_for_no_tasks();
    }
}

TEST(a_failure_that_nobody_awaits_is_reported_once_with_its_name) {
    bobbin_release(bobbin_submit(world.pool, fail_with, number(42), WITH(.name = "decode %s")));
    assert_report(42, "decode %s");

    bobbin_task late = bobbin_submit(world.pool, fail_with, number(43), WITH(.name = "late"));
    WAIT_UNTIL(bobbin_done(late));
    assert_no_reports();
    bobbin_release(late);
    assert_report(43, "late");
}

TEST(a_failure_that_somebody_awaited_and_a_cancellation_are_not_reported) {
    bobbin_task failed = submit(fail_with, number(42));
    assert_ends(bobbin_retain(failed), 42);
    bobbin_release(failed);
    bobbin_release(submit(fail_with, number(BOBBIN_CANCELLED)));
    destroy_pool();
    assert_no_reports();
}

TEST(a_failure_that_travels_down_a_chain_is_reported_once) {
    bobbin_task failed = submit(fail_with, number(42));
    bobbin_task follower =
        bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(failed), .take_after = true));
    bobbin_release(then(follower, then_add, NULL));
    assert_report(42, "");
}
