/* Each call that makes or follows a task, when the memory for one of its parts has run out. */
#include "support/test.h"

TEST(with_no_record_left_each_call_is_refused_and_its_inputs_live_on) {
    bobbin_task input = promise();
    use_up_records(0);
    assert_misuse_task(bobbin_resolved(world.pool, bobbin_ok()), BOBBIN_NO_MEMORY);
    assert_misuse_task(bobbin_all(&input, 1), BOBBIN_NO_MEMORY);
    assert_misuse_task(bobbin_race(&input, 1), BOBBIN_NO_MEMORY);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "ran", NULL), BOBBIN_NO_MEMORY);
    restore_memory();
    end_promise(input, BOBBIN_OK);
    assert_story("");
    wait_for_no_tasks();
}

TEST(a_combination_that_runs_out_of_edges_gives_back_those_that_it_had) {
    const bobbin_task inputs[] = {promise(), promise(), promise()};
    use_up_cells(2);
    assert_misuse_task(bobbin_any(inputs, 3), BOBBIN_NO_MEMORY);
    bobbin_task either = bobbin_any(inputs, 2);
    end_promise(inputs[1], BOBBIN_OK);
    assert_gives(either, 1);
    restore_memory();
    bobbin_release(inputs[0]);
    bobbin_release(inputs[2]);
    wait_for_no_tasks();
}

TEST(a_follower_that_runs_out_of_edges_takes_its_references_and_leaves_its_group) {
    bobbin_task owner = group();
    const bobbin_task inputs[] = {promise(), promise(), promise()};
    bobbin_task previous = promise();
    use_up_cells(2);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "first",
                                     WITH(.group = owner, .after = inputs, .after_count = 3,
                                          .take_after = true, .drop_arg = tell_word_callback)),
                       BOBBIN_NO_MEMORY);
    assert_ok(bobbin_on_cancel(previous, tell_word_callback, "released"));
    assert_misuse_task(bobbin_then(previous, world.pool, then_tell, "second",
                                   WITH(.group = owner, .drop_arg = tell_word_callback)),
                       BOBBIN_NO_MEMORY);
    assert_story("first second released");
    restore_memory();
    assert_ends(owner, BOBBIN_OK);
    wait_for_no_tasks();
}

TEST(a_timer_that_cannot_be_had_refuses_its_task_and_spoils_no_later_one) {
    const bobbin_options timed = {.timeout = 1};
    testing_clock_freeze();
    bobbin_release(promise());
    forbid_allocation();
    assert_misuse_task(bobbin_promise(world.pool, &timed), BOBBIN_NO_MEMORY);
    restore_memory();

    bobbin_task early = bobbin_promise(world.pool, &timed);
    use_up_cells(0);
    assert_misuse_task(bobbin_promise(world.pool, &timed), BOBBIN_NO_MEMORY);
    restore_memory();

    bobbin_task late = bobbin_promise(world.pool, &timed);
    testing_clock_advance(1);
    assert_ends(early, BOBBIN_TIMED_OUT);
    assert_ends(late, BOBBIN_TIMED_OUT);
}

TEST(a_slab_that_cannot_grow_refuses_one_task_at_any_size) {
    enum { SEVERAL_SEGMENTS = 6000 };
    static bobbin_task tasks[SEVERAL_SEGMENTS];
    unsigned refusals = 0;
    for (size_t index = 0; index < COUNT_OF(tasks); index++) {
        forbid_allocation();
        tasks[index] = bobbin_resolved(world.pool, return_number(number((int64_t)index)));
        restore_memory();
        if (bobbin_peek(tasks[index]).status) {
            assert_report(BOBBIN_NO_MEMORY, "bobbin_resolved");
            tasks[index] = bobbin_resolved(world.pool, return_number(number((int64_t)index)));
            refusals++;
        }
    }
    assert_true(refusals > 1);
    for (size_t index = 0; index < COUNT_OF(tasks); index++)
        assert_gives(tasks[index], (int64_t)index);
}

static bobbin_result need_a_record(void *channel) {
    char item;
    tell_status(bobbin_peek(bobbin_self()).status);
    tell_status(bobbin_receive(channel, &item));
    return bobbin_ok();
}

TEST(a_spawned_job_that_cannot_get_a_record_has_no_handle_and_cannot_sleep_on_a_channel) {
    bobbin_channel *channel = bobbin_channel_create(world.pool, 1, 1);
    hold_workers();
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, need_a_record, channel));
    use_up_records(0);
    assert_ends(owner, BOBBIN_OK);
    restore_memory();
    release_workers();
    assert_story("no-memory no-memory");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_self");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_receive");
    bobbin_channel_destroy(channel);
}

static bobbin_result hold_until_memory_is_refused(void *entered) {
    latch_raise(entered);
    WAIT_UNTIL(allocations_refused());
    return bobbin_ok();
}

/* Then the test's thread does all the work, until it has asked for memory in vain. */
static bobbin_task hold_the_only_worker(void) {
    static struct latch entered;
    use_workers(1);
    entered = (struct latch){0};
    bobbin_task holder = submit(hold_until_memory_is_refused, &entered);
    latch_wait(&entered, 1);
    return holder;
}

TEST(a_waiter_with_no_memory_to_go_down_a_long_chain_leaves_it_to_the_workers) {
    enum { LINKS = 1500 };
    bobbin_task holder = hold_the_only_worker();
    bobbin_task last = submit(return_number, NULL);
    for (int link = 0; link < LINKS; link++)
        last = then(last, then_add, number(1));
    forbid_allocation();
    assert_gives(last, LINKS);
    assert_ends(holder, BOBBIN_OK);
}

TEST(a_waiter_with_no_memory_to_dig_for_a_member_leaves_it_to_the_workers) {
    enum { STRANGERS = 400 }; /* more than a new deque holds */
    atomic_size_t runs = 0;
    bobbin_task holder = hold_the_only_worker();
    bobbin_task strangers = group(), owner = group();
    for (int job = 0; job < STRANGERS; job++)
        assert_ok(bobbin_spawn(strangers, count_run, &runs));
    assert_ok(bobbin_spawn(owner, count_run, &runs));
    forbid_allocation();
    assert_ends(owner, BOBBIN_OK);
    assert_ends(strangers, BOBBIN_OK);
    assert_ends(holder, BOBBIN_OK);
    assert_int_equal(runs, STRANGERS + 1);
}

/* The queue's link lies in a part of the record that a plain job's end does not clear. */
TEST(a_job_that_found_no_room_in_a_queue_leaves_a_clean_record_for_the_next_task) {
    enum { JOBS = 2000 }; /* more than a new queue holds */
    static bobbin_task tasks[JOBS];
    for (size_t index = 0; index < JOBS; index++)
        tasks[index] = promise();
    for (size_t index = 0; index < JOBS; index++)
        end_promise(tasks[index], BOBBIN_OK);
    hold_workers();
    testing_fail(FAULT_ALLOCATION, 1, true);
    for (size_t index = 0; index < JOBS; index++)
        tasks[index] = submit(return_number, NULL);
    assert_true(testing_failures(FAULT_ALLOCATION) > 0);
    testing_fail(FAULT_ALLOCATION, 0, false);
    release_workers();
    for (size_t index = 0; index < JOBS; index++) {
        WAIT_UNTIL(bobbin_done(tasks[index]));
        assert_ends(tasks[index], BOBBIN_OK);
    }
    for (size_t index = 0; index < JOBS; index++)
        tasks[index] = promise();
    for (size_t index = 0; index < JOBS; index++) {
        bobbin_cancel(tasks[index]);
        assert_ends(tasks[index], BOBBIN_CANCELLED);
    }
}

TEST(a_permit_a_priority_or_a_callback_that_gets_no_memory_changes_nothing) {
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    bobbin_task input = promise(), follower = then(bobbin_retain(input), then_tell, "ran");
    use_up_cells(1);
    assert_misuse_task(bobbin_submit(world.pool, tell_word, "limited", WITH(.limit = limit)),
                       BOBBIN_NO_MEMORY);
    assert_misuse(bobbin_on_cancel(input, tell_word_callback, "cancelled"), BOBBIN_NO_MEMORY);
    assert_misuse(bobbin_set_priority(follower, BOBBIN_HIGH), BOBBIN_NO_MEMORY);
    restore_memory();
    end_promise(input, BOBBIN_OK);
    assert_ends(follower, BOBBIN_OK);
    assert_story("ran");
    bobbin_limit_destroy(limit);
}
