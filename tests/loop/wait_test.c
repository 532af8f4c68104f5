/* Waits on frames, conditions and tasks, alone and in sequence, at any call depth. */
#include "support/test.h"

TEST(a_wait_of_some_frames_takes_exactly_that_many) {
    ticks(3);
    assert_value(finish(start(wait_frames, number(1))), 4);
    assert_value(finish(start(wait_frames, number(10))), 14);
}

static bobbin_result wait_until_then_while(void *flag) {
    bobbin_wait_until(flag_is_set, flag);
    tell_frame("set");
    bobbin_wait_while(flag_is_set, flag);
    tell_frame("clear");
    return bobbin_ok();
}

TEST(until_and_while_end_in_the_frame_that_sees_the_change) {
    bool flag = false;
    bobbin_task task = start(wait_until_then_while, &flag);
    ticks(2);
    flag = true;
    ticks(3);
    flag = false;
    tick();
    assert_story("set3 clear6");
    assert_ends(task, BOBBIN_OK);
}

static bool count_and_refuse(void *calls) {
    latch_raise(calls);
    return false;
}

static bobbin_result wait_on_a_refusal(void *calls) {
    return bobbin_fail(bobbin_wait_until(count_and_refuse, calls));
}

TEST(a_condition_is_asked_at_once_and_then_once_a_frame) {
    struct latch calls = {0};
    bobbin_release(start(wait_on_a_refusal, &calls));
    assert_int_equal(latch_count(&calls), 1);
    ticks(5);
    assert_ok(bobbin_loop_poll(world.loop));
    assert_int_equal(latch_count(&calls), 6);
}

static bobbin_result wait_for_what_is_ready(void *unused) {
    (void)unused;
    tell_status(bobbin_wait_until(flag_is_set, &(bool){true}));
    tell_status(bobbin_wait_while(flag_is_set, &(bool){false}));
    tell_status(bobbin_await(NO_TASK).status);
    tell_status(bobbin_yield_if_over_budget());
    return bobbin_await(bobbin_resolved(world.pool, bobbin_ok_int(4)));
}

TEST(a_true_condition_and_an_ended_task_cost_no_frame) {
    bobbin_task task = start(wait_for_what_is_ready, NULL);
    assert_story("ok ok ok ok");
    assert_gives(task, 4);
}

static bobbin_result await_a_tower(void *height) {
    if (number_of(height) == 0)
        return wait_frames(number(1));
    return bobbin_await(start(await_a_tower, number(number_of(height) - 1)));
}

TEST(a_coroutine_that_ends_wakes_its_waiter_in_the_same_frame) {
    bobbin_task tower = start(await_a_tower, number(50));
    tick();
    assert_value(bobbin_peek(tower), 1);
    bobbin_release(tower);
}

static bobbin_result load(void *unused) {
    (void)unused;
    tell_frame("load");
    return wait_frames(number(1));
}

static bobbin_result load_in_a_row(void *count) {
    for (int64_t i = 0; i < number_of(count); i++)
        bobbin_await(start(load, NULL));
    return bobbin_ok_int((int64_t)frame());
}

TEST(loads_in_a_row_take_one_frame_each) {
    assert_value(finish(start(load_in_a_row, number(5))), 5);
    assert_story("load0 load1 load2 load3 load4");
}

static bobbin_result child_of_the_sequence(void *unused) {
    (void)unused;
    tell_frame("p");
    yield_then_tell_frame("q");
    return bobbin_fail(bobbin_yield());
}

static void function_of_the_sequence(void) {
    tell_frame("r");
    yield_then_tell_frame("s");
    yield_then_tell_frame("t");
    bobbin_wait_seconds(1);
    tell_frame("u");
}

static bool frame_has_come(void *target) {
    return frame() >= *(const uint64_t *)target;
}

static bobbin_result sequence(void *unused) {
    (void)unused;
    tell_frame("a");
    yield_then_tell_frame("b");
    bobbin_await(start(child_of_the_sequence, NULL));
    tell_frame("c");
    yield_then_tell_frame("d");
    bobbin_wait_until(frame_has_come, &(uint64_t){frame() + 10});
    tell_frame("e");
    function_of_the_sequence();
    return bobbin_ok();
}

TEST(a_nested_sequence_resumes_on_exact_frames) {
    assert_ok(finish(start(sequence, NULL)).status);
    assert_story("a0 b1 p1 q2 c3 d4 e14 r14 s15 t16 u80");
}

static int compare_slowly(const void *a, const void *b) {
    bobbin_yield();
    return *(const int *)a - *(const int *)b;
}

static bobbin_result sort_slowly(void *six_numbers) {
    qsort(six_numbers, 6, sizeof(int), compare_slowly);
    return bobbin_ok();
}

TEST(a_wait_works_inside_a_qsort_comparator) {
    int numbers[] = {5, 2, 6, 1, 4, 3};
    assert_ok(finish(start(sort_slowly, numbers)).status);
    assert_memory_equal(numbers, ((int[]){1, 2, 3, 4, 5, 6}), sizeof numbers);
    assert_true(frame() >= 5);
}

static int64_t sum_down_to_a_yield(int64_t depth) {
    volatile int64_t kept = depth;
    const int64_t below = depth == 0 ? bobbin_yield() : sum_down_to_a_yield(depth - 1);
    return below + kept;
}

static bobbin_result descend(void *depth) {
    return bobbin_ok_int(sum_down_to_a_yield(number_of(depth)));
}

TEST(a_wait_works_a_thousand_calls_deep) {
    bobbin_task task = start(descend, number(1000));
    assert_pending(task);
    assert_value(finish(task), 500500);
}

static bobbin_result fill_a_megabyte(void *unused) {
    (void)unused;
    volatile char block[1 << 20];
    for (size_t i = sizeof block; i > 0; i -= 1024)
        block[i - 1] = 3;
    bobbin_yield();
    return bobbin_ok_int(block[1023]);
}

TEST(the_stack_size_comes_from_the_task_or_else_the_loop) {
    assert_value(
        finish(bobbin_start(world.loop, fill_a_megabyte, NULL, WITH(.stack_size = 2 << 20))), 3);
    use_loop((bobbin_loop_options){.stack_size = 2 << 20});
    assert_value(finish(start(fill_a_megabyte, NULL)), 3);
}

static bobbin_result keep_errno(void *value) {
    errno = (int)number_of(value);
    bobbin_yield();
    return bobbin_ok_int(errno);
}

TEST(each_coroutine_keeps_its_own_errno) {
    bobbin_task first = start(keep_errno, number(EDOM)), second = start(keep_errno, number(ERANGE));
    errno = EPIPE;
    tick();
    assert_gives(first, EDOM);
    assert_gives(second, ERANGE);
}

static bobbin_result yield_three_times(void *counter) {
    for (int i = 0; i < 3; i++) {
        bobbin_yield();
        count_run(counter);
    }
    return bobbin_ok();
}

TEST(ten_thousand_coroutines_each_resume_once_a_frame) {
    const size_t count = scaled(10000);
    atomic_size_t resumes = 0;
    for (size_t burst = 0; burst < 2; burst++) {
        for (size_t i = 0; i < count; i++)
            bobbin_release(start(yield_three_times, &resumes));
        assert_int_equal(bobbin_loop_count(world.loop), count);
        for (size_t round = 1; round <= 3; round++) {
            tick();
            assert_int_equal(resumes, (3 * burst + round) * count);
        }
        assert_int_equal(bobbin_loop_count(world.loop), 0);
        ticks(1000);
    }
}

TEST(a_coroutine_suspends_for_a_job_while_frames_go_on) {
    struct gate gate = {0};
    bobbin_task job = submit(pass_gate, &gate);
    bobbin_task waiter = start(await_argument, &job);
    assert_value(finish(start(wait_frames, number(5))), 5);
    assert_pending(waiter);

    latch_raise(&gate.opened);

    assert_value(finish(waiter), false);
}

static bool stop_self_on_frame_one(void *unused) {
    (void)unused;
    if (frame() == 1)
        bobbin_cancel(bobbin_self());
    return frame() == 1;
}

static bobbin_result wait_on_a_stopping_predicate(void *word) {
    bobbin_wait_until(stop_self_on_frame_one, NULL);
    return tell_word(word);
}

TEST(a_coroutine_stopped_by_its_own_predicate_does_not_pass_its_wait) {
    assert_status(finish(start(wait_on_a_stopping_predicate, "passed")).status, BOBBIN_CANCELLED);
    assert_story("");
}
