/* Tasks that follow others: continuations and `after` graphs. */
#include "support/test.h"

static bobbin_result recover(void *unused, bobbin_result previous) {
    (void)unused;
    return bobbin_ok_int(previous.status);
}

TEST(a_continuation_gets_the_previous_result_whatever_its_status) {
    assert_gives(then(submit(return_number, number(40)), then_add, number(2)), 42);
    assert_gives(then(submit(fail_with, number(7)), recover, NULL), 7);
    bobbin_task cancelled = promise();
    bobbin_cancel(cancelled);
    assert_gives(then(cancelled, recover, NULL), BOBBIN_CANCELLED);
    assert_value(
        finish(bobbin_then_on_loop(submit(fail_with, number(8)), world.loop, recover, NULL, NULL)),
        8);
}

TEST(a_continuation_of_an_ended_task_does_not_run_inside_the_call) {
    hold_workers();
    bobbin_task on_pool = then(NO_TASK, then_tell, "pool");
    bobbin_task on_loop = bobbin_then_on_loop(NO_TASK, world.loop, then_tell, "loop", NULL);
    assert_story("");
    assert_ok(finish(on_loop).status);
    release_workers();
    assert_ends(on_pool, BOBBIN_OK);
    assert_story("loop pool");
}

static bobbin_result count_continuation(void *runs, bobbin_result previous) {
    latch_raise(runs);
    return previous;
}

TEST(several_continuations_and_waiters_on_one_task_each_run_once) {
    struct latch runs = {0};
    bobbin_task event = promise(), followers[3 * (2 + CALLER_KINDS)];
    size_t count = 0;
    while (count < COUNT_OF(followers)) {
        followers[count++] = then(bobbin_retain(event), count_continuation, &runs);
        followers[count++] =
            bobbin_then_on_loop(bobbin_retain(event), world.loop, count_continuation, &runs, NULL);
        FOR_EACH_CALLER(caller) {
            bobbin_retain(event);
            followers[count++] = launch(caller, await_argument, &event);
        }
    }
    settle();

    assert_ok(bobbin_resolve(event, bobbin_ok_int(5)));

    for (size_t i = 0; i < count; i++)
        assert_value(finish(followers[i]), 5);
    assert_int_equal(latch_count(&runs), 6);
    assert_gives(event, 5);
}

TEST(a_cancelled_follower_never_runs_and_never_ends_before_what_it_follows) {
    bobbin_task event = promise();
    const bobbin_task followers[] = {
        then(bobbin_retain(event), then_tell, "ran"),
        bobbin_then_on_loop(bobbin_retain(event), world.loop, then_tell, "ran", NULL),
        bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(event))),
        bobbin_start(world.loop, tell_word, "ran", WITH(AFTER(event))),
    };
    for (size_t i = 0; i < COUNT_OF(followers); i++)
        bobbin_cancel(followers[i]);
    tick();
    settle();
    for (size_t i = 0; i < COUNT_OF(followers); i++)
        assert_pending(followers[i]);

    end_promise(event, BOBBIN_OK);

    for (size_t i = 0; i < COUNT_OF(followers); i++)
        assert_ends(followers[i], BOBBIN_CANCELLED);
    assert_story("");
}

static bobbin_task chain_of(size_t length, bobbin_task first, const bobbin_options *options) {
    for (size_t i = 0; i < length; i++)
        first = bobbin_then(first, world.pool, then_add, number(1), options);
    return first;
}

TEST(a_released_chain_of_a_million_continuations_runs_without_recursion_or_leak) {
    struct latch reached_the_end = {0};
    bobbin_task first = promise();
    bobbin_task last = chain_of(scaled(1000000), bobbin_retain(first), NULL);
    bobbin_release(then(last, count_continuation, &reached_the_end));
    end_promise(first, BOBBIN_OK);
    wait_for_no_tasks();
    assert_int_equal(latch_count(&reached_the_end), 1);
}

TEST(a_cancelled_chain_of_a_million_continuations_ends_without_recursion_or_leak) {
    bobbin_task owner = group(), first = bobbin_promise(world.pool, WITH(.group = owner));
    bobbin_task last = chain_of(scaled(1000000), first, WITH(.group = owner));
    bobbin_cancel(owner);
    assert_ends(last, BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    wait_for_no_tasks();
}

TEST(awaiting_the_end_of_a_long_chain_does_not_overflow_the_waiter) {
    const size_t length = scaled(100000);
    hold_workers();
    assert_gives(chain_of(length, submit(return_number, NULL), NULL), (int64_t)length);
    release_workers();
}

TEST(a_failure_skips_down_a_long_after_chain_without_recursion) {
    bobbin_task first = promise(), last = bobbin_retain(first);
    for (size_t i = scaled(200000); i > 0; i--)
        last = bobbin_submit(world.pool, tell_word, "ran", WITH(AFTER(last), .take_after = true));
    end_promise(first, 9);
    assert_ends(last, 9);
    assert_story("");
}

TEST(a_job_starts_only_once_all_its_after_tasks_have_succeeded) {
    bobbin_task after[] = {promise(), promise(), submit(return_number, NULL)};
    const bobbin_task first = after[0], second = after[1], third = after[2];
    bobbin_task job =
        bobbin_submit(world.pool, tell_word, "ran", WITH(.after = after, .after_count = 3));
    memset(after, 0xff, sizeof after);
    assert_ends(third, BOBBIN_OK);
    end_promise(second, BOBBIN_OK);
    settle();
    assert_story("");

    end_promise(first, BOBBIN_OK);

    assert_ends(job, BOBBIN_OK);
    assert_story("ran");
}

TEST(a_job_whose_after_tasks_fail_ends_with_the_first_ones_failure_once_all_have_ended) {
    const bobbin_task after[] = {promise(), promise(), promise(), promise()};
    bobbin_task job =
        bobbin_submit(world.pool, tell_word, "ran", WITH(.after = after, .after_count = 4));
    end_promise(after[2], 2);
    end_promise(after[1], 1);
    end_promise(after[0], BOBBIN_OK);
    settle();
    assert_pending(job);
    end_promise(after[3], 3);
    assert_ends(job, 1);
    assert_story("");
}

TEST(take_after_gives_the_references_away) {
    bobbin_task first = submit(return_number, NULL);
    assert_gives(
        bobbin_submit(world.pool, return_number, number(2), WITH(AFTER(first), .take_after = true)),
        2);
    wait_for_no_tasks();
    assert_misuse(bobbin_peek(first).status, BOBBIN_STALE);
}

TEST(a_job_can_follow_a_thousand_others) {
    atomic_size_t runs = 0;
    bobbin_task after[1000];
    for (size_t i = 0; i < COUNT_OF(after); i++)
        after[i] = submit(count_run, &runs);
    assert_ends(
        bobbin_submit(world.pool, count_run, &runs,
                      WITH(.after = after, .after_count = COUNT_OF(after), .take_after = true)),
        BOBBIN_OK);
    assert_int_equal(runs, 1001);
}

enum { SIDE = 32, CELLS = SIDE * SIDE, WORKERS = 2 };
static uint64_t paths[SIDE + 1][SIDE + 1];

static bobbin_result count_paths(void *cell) {
    const int64_t row = number_of(cell) / SIDE + 1, column = number_of(cell) % SIDE + 1;
    paths[row][column] = paths[row - 1][column] + paths[row][column - 1];
    return bobbin_ok();
}

/* A wavefront of 1,024 jobs, each after its neighbours above and to the left. */
static void run_wavefront(void) {
    static bobbin_task cells[SIDE + 1][SIDE + 1];
    memset(paths, 0, sizeof paths);
    paths[0][1] = 1;
    cells[0][1] = promise();
    for (int64_t cell = 0; cell < CELLS; cell++) {
        const int64_t row = cell / SIDE + 1, column = cell % SIDE + 1;
        const bobbin_task after[] = {cells[row - 1][column], cells[row][column - 1]};
        cells[row][column] = bobbin_submit(world.pool, count_paths, number(cell),
                                           WITH(.after = after, .after_count = 2));
    }
    end_promise(cells[0][1], BOBBIN_OK);
    assert_ends(bobbin_retain(cells[SIDE][SIDE]), BOBBIN_OK);
    assert_int_equal(paths[SIDE][SIDE], UINT64_C(465428353255261088)); /* 62 choose 31 */
    for (size_t cell = 0; cell < CELLS; cell++)
        bobbin_release(cells[cell / SIDE + 1][cell % SIDE + 1]);
}

static void spawn_idle_jobs(bobbin_task jobs, size_t count) {
    while (count-- > 0)
        bobbin_spawn(jobs, return_number, NULL);
}

struct deque_filling {
    bobbin_task jobs;
    struct latch arrived, filled;
};

/* No worker is free to steal meanwhile. */
static bobbin_result fill_own_deque(void *arg) {
    struct deque_filling *filling = arg;
    latch_raise(&filling->arrived);
    latch_wait(&filling->arrived, WORKERS);
    spawn_idle_jobs(filling->jobs, (size_t)2 * CELLS);
    latch_raise(&filling->filled);
    latch_wait(&filling->filled, WORKERS);
    return bobbin_ok();
}

/* What a frame needs depends on the schedule, so ordinary frames reach the most only by chance.
 * - The entry of a job that the waiter has claimed stays queued, for as long as a live one is in
 *   its way. So any one queue may come to hold a whole frame.
 * - A preempted worker may keep back a segment of an inbox, and a batch of freed records and edges.
 * This load is larger than that, but too small for a trim to give any of it back. */
static void warm_for_any_schedule(void) {
    struct deque_filling filling = {.jobs = group()};
    for (int worker = 0; worker < WORKERS; worker++)
        assert_ok(bobbin_spawn(filling.jobs, fill_own_deque, &filling));
    latch_wait(&filling.filled, WORKERS);
    bobbin_close(filling.jobs);
    assert_ok(await_unaided(filling.jobs).status);

    hold_workers();
    bobbin_task jobs = group(), input = promise();
    const bobbin_task inputs[] = {input, input};
    for (int follower = 0; follower < CELLS / 4; follower++)
        bobbin_release(bobbin_submit(world.pool, return_number, NULL,
                                     WITH(.after = inputs, .after_count = 2, .group = jobs)));
    spawn_idle_jobs(jobs, (size_t)2 * CELLS);
    run_wavefront();
    end_promise(input, BOBBIN_OK);
    release_workers();
    assert_ends(jobs, BOBBIN_OK);
}

/* The waiter runs every cell, and cannot remove their entries. */
static void run_wavefront_behind_another_job(void) {
    hold_workers();
    bobbin_task other = submit(return_number, NULL);
    run_wavefront();
    release_workers();
    assert_ends(other, BOBBIN_OK);
}

TEST(a_warm_graph_of_a_thousand_jobs_allocates_nothing) {
    use_workers(WORKERS);
    never_search_for_deadlock();
    warm_for_any_schedule();
    forbid_allocation();
    run_wavefront_behind_another_job();
    for (size_t frames = 3 + scaled(100); frames > 0; frames--)
        run_wavefront();
    assert_int_equal(allocations_refused(), 0);
}
