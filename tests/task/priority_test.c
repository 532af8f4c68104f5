/* bobbin_set_priority. */
#include "support/test.h"

/* release_workers awaits a group, and a thread that does so may move the entries of its own queue
 * while the worker takes them. These tests need the exact order. */
static bobbin_task hold_only_worker(struct gate *gate) {
    use_workers(1);
    const bobbin_task holder = submit(pass_gate, gate);
    latch_wait(&gate->entered, 1);
    return holder;
}

TEST(a_queued_job_starts_by_its_new_priority_and_only_once) {
    struct gate gate = {0};
    const bobbin_task holder = hold_only_worker(&gate);
    const bobbin_task jobs[] = {submit(tell_word, "lowered"), submit(tell_word, "a"),
                                submit(tell_word, "restored"), submit(tell_word, "raised")};
    assert_ok(bobbin_set_priority(jobs[0], BOBBIN_HIGH));
    assert_ok(bobbin_set_priority(jobs[0], BOBBIN_LOW));
    assert_ok(bobbin_set_priority(jobs[2], BOBBIN_HIGH));
    assert_ok(bobbin_set_priority(jobs[2], BOBBIN_NORMAL));
    assert_ok(bobbin_set_priority(jobs[3], BOBBIN_HIGH));
    latch_raise(&gate.opened);
    assert_ok(await_unaided(holder).status);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_ok(await_unaided(jobs[i]).status);
    assert_story("raised a restored lowered");
}

TEST(a_job_that_waits_for_an_input_is_queued_with_its_new_priority) {
    struct gate gate = {0};
    const bobbin_task holder = hold_only_worker(&gate);
    bobbin_task input = promise(), other = submit(tell_word, "other");
    bobbin_task raised = bobbin_submit(world.pool, tell_word, "raised", WITH(AFTER(input)));
    assert_ok(bobbin_set_priority(raised, BOBBIN_HIGH));
    end_promise(input, BOBBIN_OK);
    latch_raise(&gate.opened);
    assert_ok(await_unaided(holder).status);
    assert_ok(await_unaided(other).status);
    assert_ends(raised, BOBBIN_OK);
    assert_story("raised other");
}

static void tell_dropped(void *word) {
    tell("dropped-%s", (const char *)word);
}

TEST(a_job_whose_priority_changed_can_be_awaited_or_cancelled_and_its_result_is_dropped) {
    hold_workers();
    bobbin_task awaited = submit(return_number, number(1)), cancelled = submit(tell_word, "ran");
    bobbin_task dropped =
        bobbin_submit(world.pool, return_pointer, "it", WITH(.drop_result = tell_dropped));
    assert_ok(bobbin_set_priority(awaited, BOBBIN_LOW));
    assert_ok(bobbin_set_priority(cancelled, BOBBIN_HIGH));
    assert_ok(bobbin_set_priority(dropped, BOBBIN_HIGH));
    assert_gives(awaited, 1);
    bobbin_cancel(cancelled);
    assert_ends(cancelled, BOBBIN_CANCELLED);
    release_workers();
    WAIT_UNTIL(bobbin_done(dropped));
    assert_ok(bobbin_set_priority(dropped, BOBBIN_LOW));
    bobbin_release(dropped);
    assert_story("dropped-it");
}

TEST(jobs_run_once_each_while_their_priorities_change_under_the_workers) {
    atomic_size_t runs = 0;
    const size_t count = scaled(50000);
    bobbin_task owner = group();
    for (size_t i = 0; i < count; i++) {
        bobbin_task job = bobbin_submit(world.pool, count_run, &runs, WITH(.group = owner));
        for (size_t change = 0; change <= i % 4; change++)
            assert_ok(bobbin_set_priority(job, (bobbin_priority)((i / 4 + change) % 3)));
        bobbin_release(job);
    }
    bobbin_close(owner);
    assert_ok(await_unaided(owner).status);
    assert_int_equal(runs, count);
}

TEST(only_a_held_job_or_coroutine_takes_a_priority) {
    bobbin_task open = promise(), job = submit(return_number, NULL);
    assert_misuse(bobbin_set_priority(open, BOBBIN_HIGH), BOBBIN_INVALID);
    assert_misuse(bobbin_set_priority(job, (bobbin_priority)3), BOBBIN_INVALID);
    assert_ends(job, BOBBIN_OK);
    assert_misuse(bobbin_set_priority(job, BOBBIN_HIGH), BOBBIN_STALE);
    assert_ok(bobbin_set_priority(NO_TASK, BOBBIN_HIGH));
    end_promise(open, BOBBIN_OK);
}
