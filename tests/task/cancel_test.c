/* Cancelling jobs, and the callbacks that hear of it. */
#include "support/test.h"

TEST(a_cancelled_job_that_has_not_started_is_skipped) {
    hold_workers();
    bobbin_task owner = group(), job = submit(tell_word, "ran");
    assert_ok(bobbin_spawn(owner, tell_word, "ran"));
    bobbin_cancel(job);
    bobbin_cancel(owner);
    release_workers();
    assert_ends(job, BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("");
}

TEST(a_running_job_sees_its_cancel_ends_only_with_its_body_and_keeps_its_result) {
    struct gate gate = {0};
    bobbin_task job = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    bobbin_cancel(job);
    assert_pending(job);
    latch_raise(&gate.opened);
    assert_gives(job, true);
}

TEST(a_running_job_sees_the_cancel_of_a_group_above_it) {
    struct latch began = {0};
    bobbin_task outer = group(), inner = bobbin_group(world.pool, WITH(.group = outer));
    assert_ok(bobbin_spawn(inner, run_until_cancelled, &began));
    latch_wait(&began, 1);
    bobbin_cancel(outer);
    assert_ends(outer, BOBBIN_CANCELLED);
    assert_ends(inner, BOBBIN_CANCELLED);
}

static bobbin_result cancel_self_then_submit(void *unused) {
    bobbin_cancel(bobbin_self());
    const bobbin_result child = bobbin_await(submit(return_cancelled, unused));
    tell("%d", bobbin_cancelled());
    return child;
}

TEST(a_job_is_no_parent_so_its_cancel_spares_what_it_submits) {
    assert_gives(submit(cancel_self_then_submit, NULL), false);
    assert_story("1");
}

static void tell_which_thread(void *word) {
    tell("%s-%s", (const char *)word, on_test_thread() ? "here" : "there");
}

TEST(a_cancel_callback_runs_once_on_the_cancelling_thread) {
    struct gate gate = {0};
    bobbin_task job = submit(pass_gate, &gate), open = promise();
    latch_wait(&gate.entered, 1);
    assert_ok(bobbin_on_cancel(job, tell_which_thread, "job"));
    assert_ok(bobbin_on_cancel(open, tell_which_thread, "promise"));

    bobbin_cancel(job);
    bobbin_cancel(job);
    assert_ends(launch(AS_THREAD, cancel_argument, &open), BOBBIN_OK);

    assert_story("job-here promise-there");
    latch_raise(&gate.opened);
    assert_gives(job, true);
    assert_ends(open, BOBBIN_CANCELLED);
}

TEST(a_cancel_from_above_calls_every_callback_below) {
    struct latch calls = {0};
    bobbin_task owner = group(), event = promise();
    const bobbin_task tasks[] = {
        bobbin_retain(owner),
        bobbin_submit(world.pool, run_until_cancelled, NULL, WITH(.group = owner)),
        bobbin_submit(world.pool, tell_word, "ran", WITH(.group = owner, AFTER(event))),
        bobbin_start(world.loop, wait_for_ever, NULL, WITH(.group = owner)),
        bobbin_promise(world.pool, WITH(.group = owner)),
    };
    for (size_t i = 0; i < 2 * COUNT_OF(tasks); i++)
        assert_ok(bobbin_on_cancel(tasks[i / 2], raise_latch_callback, &calls));

    bobbin_cancel(owner);

    assert_int_equal(latch_count(&calls), 2 * COUNT_OF(tasks));
    end_promise(event, BOBBIN_OK);
    for (size_t i = 0; i < COUNT_OF(tasks); i++)
        assert_ends(tasks[i], BOBBIN_CANCELLED);
    bobbin_release(owner);
}

static bobbin_result listen_after_the_gate(void *gate) {
    pass_gate(gate);
    bobbin_on_cancel(bobbin_self(), tell_word_callback, "called");
    return tell_word("registered");
}

TEST(a_callback_added_after_the_cancel_runs_at_once) {
    struct gate gate = {0};
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, listen_after_the_gate, &gate));
    latch_wait(&gate.entered, 1);
    bobbin_cancel(owner);
    latch_raise(&gate.opened);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("called registered");
}

TEST(a_callback_never_runs_for_a_task_that_ended_uncancelled) {
    bobbin_task task = promise();
    assert_ok(bobbin_on_cancel(task, tell_word_callback, "early"));
    assert_ok(bobbin_resolve(task, bobbin_ok()));
    bobbin_on_cancel(task, tell_word_callback, "late");
    bobbin_on_cancel(NO_TASK, tell_word_callback, "none");
    bobbin_cancel(task);
    assert_ends(task, BOBBIN_OK);
    assert_story("");
}

TEST(off_cancel_removes_just_that_callback) {
    char kept[] = "kept", removed[] = "removed";
    bobbin_task task = promise();
    assert_ok(bobbin_on_cancel(task, tell_word_callback, removed));
    assert_ok(bobbin_on_cancel(task, tell_word_callback, kept));
    assert_ok(bobbin_off_cancel(task, tell_word_callback, removed));
    bobbin_cancel(task);
    assert_story("kept");
    assert_ends(task, BOBBIN_CANCELLED);
}

static struct {
    bobbin_task task;
    struct gate gate;
} slow;

static void slow_callback(void *unused) {
    (void)unused;
    pass_gate(&slow.gate);
    tell("callback-ended");
}

static bobbin_result remove_slow_callback(void *unused) {
    bobbin_off_cancel(slow.task, slow_callback, unused);
    return tell_word("removed");
}

TEST(off_cancel_waits_out_a_running_callback) {
    slow.task = promise();
    assert_ok(bobbin_on_cancel(slow.task, slow_callback, NULL));
    bobbin_task canceller = launch(AS_THREAD, cancel_argument, &slow.task);
    latch_wait(&slow.gate.entered, 1);

    bobbin_task remover = launch(AS_THREAD, remove_slow_callback, NULL);
    assert_false(bobbin_wait_for(remover, 0.02));
    latch_raise(&slow.gate.opened);

    assert_ends(remover, BOBBIN_OK);
    assert_story("callback-ended removed");
    assert_ends(canceller, BOBBIN_OK);
    bobbin_release(slow.task);
}

TEST(a_callback_added_during_a_cancel_runs_alone_on_the_thread_that_adds_it) {
    slow.task = promise();
    slow.gate = (struct gate){0};
    assert_ok(bobbin_on_cancel(slow.task, tell_word_callback, "older"));
    assert_ok(bobbin_on_cancel(slow.task, slow_callback, NULL));
    bobbin_task canceller = launch(AS_THREAD, cancel_argument, &slow.task);
    latch_wait(&slow.gate.entered, 1);

    assert_ok(bobbin_on_cancel(slow.task, tell_word_callback, "added"));
    latch_raise(&slow.gate.opened);

    assert_ends(canceller, BOBBIN_OK);
    assert_story("added callback-ended older");
    bobbin_release(slow.task);
}

static void meddle_from_the_callback(void *arg) {
    const bobbin_task *self_and_other = arg;
    bobbin_off_cancel(self_and_other[0], meddle_from_the_callback, arg);
    bobbin_cancel(self_and_other[0]);
    bobbin_cancel(self_and_other[1]);
    tell_status(bobbin_await(submit(return_number, NULL)).status);
}

TEST(a_callback_may_remove_itself_cancel_and_submit) {
    bobbin_task self_and_other[] = {promise(), promise()};
    assert_ok(bobbin_on_cancel(self_and_other[0], meddle_from_the_callback, self_and_other));
    bobbin_cancel(self_and_other[0]);
    assert_story("ok");
    assert_ends(self_and_other[0], BOBBIN_CANCELLED);
    assert_ends(self_and_other[1], BOBBIN_CANCELLED);
}

static bobbin_result sleep_until_called(void *began) {
    struct latch woken = {0};
    bobbin_on_cancel(bobbin_self(), raise_latch_callback, &woken);
    latch_raise(began);
    latch_wait(&woken, 1);
    bobbin_off_cancel(bobbin_self(), raise_latch_callback, &woken);
    return bobbin_fail(BOBBIN_CANCELLED);
}

TEST(a_callback_that_races_its_registration_is_never_lost) {
    struct latch began = {0};
    for (size_t round = 20 + scaled(3000); round > 0; round--) {
        const unsigned before = latch_count(&began);
        bobbin_task owner = group();
        assert_ok(bobbin_spawn(owner, sleep_until_called, &began));
        if (round % 2)
            latch_wait(&began, before + 1);
        bobbin_cancel(owner);
        assert_ends(owner, BOBBIN_CANCELLED);
    }
}

TEST(a_job_that_sees_its_groups_cancel_first_calls_its_own_callbacks_if_the_canceller_is_held_up) {
    struct hold_up hold;
    struct latch running = {0};
    bobbin_task owner = group();
    bobbin_task job =
        bobbin_submit(world.pool, run_until_cancelled, &running, WITH(.group = owner));
    assert_ok(bobbin_on_cancel(job, tell_word_callback, "called"));
    latch_wait(&running, 1);
    begin_slow_cancel(&hold, owner);
    assert_status(await_unaided(job).status, BOBBIN_CANCELLED);
    assert_story("called");
    end_hold_up(&hold);
    assert_ends(owner, BOBBIN_CANCELLED);
    assert_story("");
}

static void count_call(void *counter) {
    ++*(int *)counter;
}

TEST(any_of_many_callbacks_can_be_taken_off_whether_or_not_it_has_twins) {
    int calls[1000] = {0};
    bobbin_task open = promise();
    for (size_t twin = 0; twin < 3; twin++)
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            assert_ok(bobbin_on_cancel(open, count_call, &calls[i]));
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        for (size_t twin = 0; twin < i % 4; twin++)
            assert_ok(bobbin_off_cancel(open, count_call, &calls[i]));
    bobbin_cancel(open);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_int_equal(calls[i], 3 - i % 4);
        if (calls[i])
            assert_ok(bobbin_off_cancel(open, count_call, &calls[i]));
    }
    assert_misuse(bobbin_off_cancel(open, count_call, &calls[3]), BOBBIN_INVALID);
    assert_ends(open, BOBBIN_CANCELLED);
}
