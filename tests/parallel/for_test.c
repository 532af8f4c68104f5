/* bobbin_for, compared with serial code, from every kind of caller. */
#include "support/test.h"

/* A parallel for that records how its body is called. */
struct survey {
    size_t count, grain, max_chunk;
    unsigned *visits;
    atomic_bool *lanes_in_use;
    atomic_bool broken;
    bobbin_callback on_item;
};

static int visit(void *arg, size_t begin, size_t end, unsigned lane) {
    struct survey *survey = arg;
    if (begin >= end || end > survey->count || lane > bobbin_pool_workers(world.pool) ||
        (end - begin < survey->grain && end != survey->count) ||
        (survey->max_chunk && end - begin > survey->max_chunk) ||
        atomic_exchange_explicit(&survey->lanes_in_use[lane], true, memory_order_relaxed)) {
        survey->broken = true;
        return 0;
    }
    for (size_t i = begin; i < end; i++) {
        survey->visits[i]++;
        if (survey->on_item)
            survey->on_item(survey);
    }
    atomic_store_explicit(&survey->lanes_in_use[lane], false, memory_order_relaxed);
    return 0;
}

/* Gives 1 if each index came once, in ranges of at least the grain, on lanes that never clashed. */
static bobbin_result run_survey(void *plan) {
    struct survey survey = *(const struct survey *)plan;
    survey.visits = calloc(survey.count + 1, sizeof *survey.visits);
    survey.lanes_in_use = calloc(bobbin_pool_workers(world.pool) + 1, sizeof *survey.lanes_in_use);
    const bobbin_for_options options = {.grain = survey.grain, .max_chunk = survey.max_chunk};
    const int status = survey.max_chunk
                           ? bobbin_for_with(world.pool, survey.count, visit, &survey, &options)
                           : bobbin_for(world.pool, survey.count, survey.grain, visit, &survey);
    bool sound = !survey.broken;
    for (size_t i = 0; i < survey.count; i++)
        sound &= survey.visits[i] == 1;
    free(survey.visits);
    free(survey.lanes_in_use);
    return status ? bobbin_fail(status) : bobbin_ok_int(sound);
}

TEST(parallel_for_calls_of_no_item_one_item_and_a_few_visit_each_once) {
    static const size_t grains[] = {0, 1, 3, SIZE_MAX};
    FOR_EACH_CALLER(caller) {
        for (size_t count = 0; count <= 8; count++)
            for (size_t i = 0; i < COUNT_OF(grains); i++)
                assert_value(finish(launch(caller, run_survey,
                                           &(struct survey){.count = count, .grain = grains[i]})),
                             true);
    }
}

TEST(parallel_for_calls_of_random_size_and_grain_visit_each_index_once) {
    struct random random = {random_seed()};
    for (size_t round = 40 + scaled(160); round > 0; round--) {
        struct survey plan = {.count =
                                  random_below(&random, (size_t)4 << random_below(&random, 17))};
        plan.grain = random_one_in(&random, 2) ? 0 : random_below(&random, plan.count / 8 + 2);
        assert_value(finish(launch((enum caller)(round % CALLER_KINDS), run_survey, &plan)), true);
    }
}

TEST(no_range_is_longer_than_max_chunk_and_only_the_last_is_shorter_than_the_grain) {
    struct random random = {random_seed()};
    for (size_t round = 100 + scaled(900); round > 0; round--) {
        struct survey plan = {.count = random_below(&random, 3000),
                              .grain = random_below(&random, 80)};
        plan.max_chunk = (plan.grain ? plan.grain : 1) +
                         random_below(&random, (size_t)1 << random_below(&random, 13));
        assert_value(finish(launch((enum caller)(round % CALLER_KINDS), run_survey, &plan)), true);
    }
}

enum { SLOW_ITEM = 70000 };

static int meet_the_neighbour(void *arrivals, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    if (begin <= SLOW_ITEM && end > SLOW_ITEM)
        release_workers();
    if (end > SLOW_ITEM) {
        latch_raise(arrivals);
        latch_wait(arrivals, 2);
    }
    return 0;
}

/* Only the last item is left for the workers. With many thieves and spare threads, one might find
 * no free lane, and leave it to the caller. */
TEST(with_a_max_chunk_two_slow_neighbours_among_cheap_items_run_at_the_same_time) {
    struct latch arrivals = {0};
    hold_workers();
    assert_ok(bobbin_for_with(world.pool, SLOW_ITEM + 2, meet_the_neighbour, &arrivals,
                              &(bobbin_for_options){.max_chunk = 1}));
    assert_int_equal(latch_count(&arrivals), 2);
}

/* Item 2 returns once three items have begun. The others wait for all four. */
static int wait_for_the_others(void *begun, size_t begin, size_t end, unsigned lane) {
    (void)end;
    (void)lane;
    latch_raise(begun);
    latch_wait(begun, begin == 2 ? 3 : 4);
    return 0;
}

/* The three threads have all three lanes. A worker runs item 2, and if the other has stolen item 3,
 * it then sleeps. Only the spare thread that takes its place can run item 1. */
TEST(a_worker_that_sleeps_in_a_join_leaves_its_lane_to_a_spare_thread) {
    use_workers(2);
    for (int round = 0; round < 50; round++) {
        struct latch begun = {0};
        assert_ok(bobbin_for_with(world.pool, 4, wait_for_the_others, &begun,
                                  &(bobbin_for_options){.max_chunk = 1}));
        assert_int_equal(latch_count(&begun), 4);
    }
}

static void run_an_inner_loop(void *arg) {
    struct survey *outer = arg;
    struct survey inner = {.count = outer->count / 2,
                           .on_item = outer->count > 8 ? run_an_inner_loop : NULL};
    if (run_survey(&inner).value.i != 1)
        outer->broken = true;
}

TEST(nested_parallel_for_calls_visit_each_index_once_and_their_lanes_never_clash) {
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, run_survey,
                                   &(struct survey){.count = 32, .on_item = run_an_inner_loop})),
                     true);
    }
}

static void await_a_blocking_job(void *unused) {
    (void)unused;
    bobbin_await(bobbin_submit(world.pool, return_number, NULL, WITH(.blocking = true)));
}

TEST(lanes_never_clash_while_spare_threads_replace_bodies_that_wait) {
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, run_survey,
                                   &(struct survey){
                                       .count = 100, .grain = 1, .on_item = await_a_blocking_job})),
                     true);
    }
}

TEST(many_callers_run_parallel_for_calls_at_once) {
    struct survey plan = {.count = 1000 + scaled(200000)};
    bobbin_task callers[4 * CALLER_KINDS];
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        callers[i] = launch((enum caller)(i % CALLER_KINDS), run_survey, &plan);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        assert_value(finish(callers[i]), true);
}

static uint64_t scramble(size_t index) {
    return random_next(&(struct random){index});
}

/* Only ranges that cover the items exactly once make this sum telescope to its two ends. */
static int add_boundaries(void *sum, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    atomic_fetch_add((_Atomic uint64_t *)sum, scramble(end) - scramble(begin));
    return begin >= end;
}

TEST(a_parallel_for_of_more_than_four_billion_items_covers_each_once) {
    static const size_t plans[][2] = {
#if SIZE_MAX > UINT32_MAX
        {((size_t)1 << 32) + 12345, 0},
        {((size_t)5 << 32) + 1, 1 << 20},
#endif
        {SIZE_MAX, SIZE_MAX / 1000}
    };
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        _Atomic uint64_t sum = 0;
        assert_ok(bobbin_for(world.pool, plans[i][0], plans[i][1], add_boundaries, &sum));
        assert_int_equal(sum, scramble(plans[i][0]) - scramble(0));
    }
}

static int meet_another_item(void *arrivals, size_t begin, size_t end, unsigned lane) {
    (void)begin, (void)end, (void)lane;
    latch_raise(arrivals);
    latch_wait(arrivals, 2);
    return 0;
}

static bobbin_result run_two_items_that_meet(void *unused) {
    (void)unused;
    struct latch arrivals = {0};
    return bobbin_fail(bobbin_for(world.pool, 2, 1, meet_another_item, &arrivals));
}

TEST(two_long_items_run_at_the_same_time) {
    use_workers(2);
    FOR_EACH_CALLER(caller) {
        settle();
        assert_ok(finish(launch(caller, run_two_items_that_meet, NULL)).status);
    }
}

TEST(the_caller_takes_part_and_needs_no_worker) {
    hold_workers();
    assert_value(run_survey(&(struct survey){.count = 10000}), true);
    release_workers();
}

static int refuse_the_loop_thread(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused, (void)begin, (void)end, (void)lane;
    return on_test_thread();
}

static bobbin_result loop_off_the_loop_thread(void *count) {
    return bobbin_fail(
        bobbin_for(world.pool, (size_t)number_of(count), 0, refuse_the_loop_thread, NULL));
}

TEST(a_coroutine_suspends_for_its_parallel_for_and_runs_none_of_it) {
    hold_workers();
    bobbin_task one = start(loop_off_the_loop_thread, number(1));
    bobbin_task many = start(loop_off_the_loop_thread, number(1000));
    ticks(3);
    assert_pending(one);
    assert_pending(many);
    release_workers();
    assert_ok(finish(one).status);
    assert_ok(finish(many).status);
}

/* With this many items, a parallel for that does not stop runs until the test times out. */
#define ENDLESS (SIZE_MAX > UINT32_MAX ? SIZE_MAX >> 14 : SIZE_MAX)

static int work_slowly(void *began, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    latch_raise(began);
    for (size_t i = begin; i < end && i - begin < 1000; i++)
        nap();
    return 0;
}

static int fail_at_the_start(void *calls, size_t begin, size_t end, unsigned lane) {
    return begin == 0 ? 9 : work_slowly(calls, begin, end, lane);
}

static bobbin_result loop_that_fails(void *calls) {
    return bobbin_fail(bobbin_for(world.pool, ENDLESS, 1, fail_at_the_start, calls));
}

TEST(a_non_zero_return_stops_the_parallel_for_and_becomes_its_status) {
    struct latch calls = {0};
    FOR_EACH_CALLER(caller) {
        assert_status(finish(launch(caller, loop_that_fails, &calls)).status, 9);
    }
    assert_ends(bobbin_submit_for(world.pool, ENDLESS, 1, fail_at_the_start, &calls, NULL), 9);
}

static bobbin_result loop_for_ever(void *began) {
    return bobbin_fail(bobbin_for(world.pool, ENDLESS, 1, work_slowly, began));
}

TEST(a_cancel_stops_a_running_parallel_for) {
    for (enum caller caller = AS_JOB; caller <= CALLER_KINDS; caller++) {
        struct latch began = {0};
        bobbin_task task = caller < CALLER_KINDS ? launch(caller, loop_for_ever, &began)
                                                 : bobbin_submit_for(world.pool, ENDLESS, 1,
                                                                     work_slowly, &began, NULL);
        latch_wait(&began, 1);
        bobbin_cancel(task);
        assert_ends(task, BOBBIN_CANCELLED);
    }
}

static int tell_range(void *word, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    tell("%s%zu-%zu", (const char *)word, begin, end);
    return 0;
}

static bobbin_result cancel_self_then_loop(void *word) {
    bobbin_cancel(bobbin_self());
    return bobbin_fail(bobbin_for(world.pool, 1, 0, tell_range, word));
}

TEST(a_cancelled_job_runs_no_part_of_a_new_parallel_for) {
    assert_ends(submit(cancel_self_then_loop, "ran"), BOBBIN_CANCELLED);
    assert_story("");
}

TEST(a_submitted_parallel_for_is_a_task_with_the_usual_options) {
    char word[] = "copy";
    bobbin_task event = promise(), owner = group();
    bobbin_release(bobbin_submit_for(
        world.pool, 5, 5, tell_range, word,
        WITH(AFTER(event), .group = owner, .copy = sizeof word, .drop_arg = tell_word_callback)));
    word[0] = 'X';
    settle();
    assert_story("");
    end_promise(event, BOBBIN_OK);
    assert_ends(owner, BOBBIN_OK);
    assert_story("copy0-5 copy");
    assert_ends(bobbin_submit_for(world.pool, 0, 0, tell_range, "empty",
                                  WITH(.drop_arg = tell_word_callback)),
                BOBBIN_OK);
    assert_story("empty");
}

TEST(a_parallel_for_needs_a_pool_and_a_body) {
    assert_misuse(bobbin_for(world.pool, 1, 0, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_submit_for(world.pool, 1, 0, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(
        bobbin_submit_for(world.pool, 1, 0, tell_range, "ran", WITH(.reserved[1] = 1)),
        BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_for(NULL, 1, 0, tell_range, "ran") == BOBBIN_INVALID);
    assert_misuse_task_on_stderr(bobbin_submit_for(NULL, 1, 0, tell_range, "ran", NULL));
    assert_story("");
}

TEST(the_options_of_a_parallel_for_may_be_null_but_not_contradictory) {
    const bobbin_for_options crossed = {.grain = 5, .max_chunk = 4}, newer = {.reserved[3] = 1};
    assert_misuse(bobbin_for_with(world.pool, 9, tell_range, "ran", &crossed), BOBBIN_INVALID);
    assert_misuse(bobbin_for_with(world.pool, 9, tell_range, "ran", &newer), BOBBIN_INVALID);
    assert_misuse(bobbin_for_with(world.pool, 9, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_ok(bobbin_for_with(world.pool, 1, tell_range, "ran", NULL));
    assert_story("ran0-1");
}

static int add_lengths(void *sum, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    atomic_fetch_add((atomic_size_t *)sum, end - begin);
    return 0;
}

TEST(a_short_parallel_for_repeated_often_covers_each_item_and_may_still_grow) {
    for (size_t round = 1; round <= 3000; round++) {
        const size_t count = round % 1000 ? 16 : 1000000;
        atomic_size_t sum = 0;
        assert_ok(bobbin_for(world.pool, count, 0, add_lengths, &sum));
        assert_int_equal(sum, count);
    }
}
