/* A loop and its coroutines when memory or descriptors have run out. */
#include "coroutine/prefetch.h"
#include "support/test.h"

TEST(a_loop_without_memory_is_not_made_and_does_not_keep_its_pool) {
    forbid_allocation();
    assert_misuse_gives(bobbin_loop_create(world.pool, NULL), NULL, BOBBIN_NO_MEMORY);
    assert_int_equal(errno, ENOMEM);
    destroy_pool();
}

static bobbin_result ask_for_timers_and_a_clean_up(void *unused) {
    (void)unused;
    forbid_allocation();
    tell_status(bobbin_wait_frames(2));
    tell_status(bobbin_wait_seconds(1));
    tell_status(bobbin_wait_real_seconds(1));
    tell_status(bobbin_defer(tell_word_callback, "cleaned"));
    tell_status(bobbin_yield());
    restore_memory();
    return wait_frames(number(2));
}

TEST(a_wait_or_a_clean_up_that_gets_no_memory_fails_at_once_and_the_coroutine_goes_on) {
    assert_value(finish(start(ask_for_timers_and_a_clean_up, NULL)), 3);
    assert_story("no-memory no-memory no-memory no-memory ok");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_wait_frames");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_wait_seconds");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_wait_real_seconds");
    assert_report(BOBBIN_NO_MEMORY, "bobbin_defer");
}

TEST(a_coroutine_whose_delay_gets_no_memory_ends_without_running) {
    assert_ends(start(return_number, NULL), BOBBIN_OK);
    forbid_allocation();
    assert_ends(bobbin_start(world.loop, tell_word, "ran", WITH(.delay = 1)), BOBBIN_NO_MEMORY);
    assert_report(BOBBIN_NO_MEMORY, "delay");
    assert_story("");
}

static bobbin_result submit_a_child_next_frame(void *word) {
    bobbin_yield();
    return bobbin_await(submit(tell_word, word));
}

TEST(a_first_child_is_refused_if_its_parent_gets_no_record_to_keep_children_in) {
    bobbin_task parent = start(submit_a_child_next_frame, "ran");
    use_up_records(1);
    assert_status(finish(parent).status, BOBBIN_NO_MEMORY);
    assert_report(BOBBIN_NO_MEMORY, "bobbin_submit");
    restore_memory();
    assert_story("");
    wait_for_no_tasks();
}

static bobbin_result take_turns(void *next) {
    const int64_t place = (*(int64_t *)next)++;
    bobbin_yield();
    return bobbin_ok_int((*(int64_t *)next)++ - place);
}

TEST(coroutines_keep_their_order_when_the_table_that_speeds_resumes_cannot_grow) {
    enum { FIRST_TO_GROW_IT = HINTS_PER_BLOCK / 2 };
    bobbin_task tasks[FIRST_TO_GROW_IT];
    int64_t next = 0;
    const bobbin_options on_a_warm_stack = {.stack_size = (size_t)1 << 20};
    assert_ends(bobbin_start(world.loop, return_number, NULL, &on_a_warm_stack), BOBBIN_OK);
    for (size_t index = 0; index < COUNT_OF(tasks) - 1; index++)
        tasks[index] = start(take_turns, &next);
    forbid_allocation();
    tasks[COUNT_OF(tasks) - 1] = bobbin_start(world.loop, take_turns, &next, &on_a_warm_stack);
    assert_int_equal(allocations_refused(), 1);
    tick();
    for (size_t index = 0; index < COUNT_OF(tasks); index++)
        assert_gives(tasks[index], FIRST_TO_GROW_IT);
}

static bobbin_result wait_for_a_second(void *task) {
    forbid_allocation();
    return bobbin_ok_int(bobbin_wait_for(*(const bobbin_task *)task, 1));
}

TEST(a_timed_wait_that_gets_no_timer_says_why_it_ended_early) {
    bobbin_task event = promise();
    assert_gives(start(wait_for_a_second, &event), false);
    assert_report(BOBBIN_NO_MEMORY, "bobbin_wait_for");
    end_promise(event, BOBBIN_OK);
}
