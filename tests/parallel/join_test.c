/* Fork and join compared with serial code, from every kind of caller. */
#include "support/test.h"

/* A lopsided tree whose shape follows from its seed, hashed in an order that matters. */
struct tree {
    uint64_t seed, size, hash;
    bool serial;
};

static void hash_tree(void *arg) {
    struct tree *tree = arg;
    struct random random = {tree->seed};
    if (tree->size == 1) {
        tree->hash = random_next(&random);
        return;
    }
    const uint64_t left_size = 1 + random_below(&random, (size_t)tree->size - 1);
    struct tree left = {random_next(&random), left_size, 0, tree->serial};
    struct tree right = {random_next(&random), tree->size - left_size, 0, tree->serial};
    if (tree->serial) {
        hash_tree(&left);
        hash_tree(&right);
    } else {
        bobbin_join(world.pool, hash_tree, &left, hash_tree, &right);
    }
    tree->hash = 31 * left.hash + right.hash;
}

static bobbin_result matches_serial_code(void *seed) {
    struct tree forked = {(uint64_t)number_of(seed), 500 + scaled(50000), 0, false},
                expected = forked;
    expected.serial = true;
    hash_tree(&forked);
    hash_tree(&expected);
    return bobbin_ok_int(forked.hash == expected.hash);
}

TEST(a_tree_of_joins_matches_serial_code_under_many_callers_at_once) {
    struct random random = {random_seed()};
    bobbin_task callers[3 * CALLER_KINDS];
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        callers[i] = launch((enum caller)(i % CALLER_KINDS), matches_serial_code,
                            number((int64_t)random_next(&random)));
    assert_value(matches_serial_code(number(0)), true);
    for (size_t i = 0; i < COUNT_OF(callers); i++)
        assert_value(finish(callers[i]), true);
}

/* In a user's program, the halves of a join must not wait for each other. Here a second worker is
 * known to be free, so a half that never begins shows that its fork was never published. */
static void meet_the_other_leaf(void *arrivals) {
    latch_raise(arrivals);
    latch_wait(arrivals, 2);
}

static bobbin_result join_leaves_that_meet(void *workers_asleep) {
    struct latch arrivals = {0};
    if (!workers_asleep)
        bobbin_release(submit(return_number, NULL));
    bobbin_join(world.pool, meet_the_other_leaf, &arrivals, meet_the_other_leaf, &arrivals);
    return bobbin_ok_int(latch_count(&arrivals));
}

TEST(a_fork_is_never_hidden_whether_the_workers_are_awake_or_asleep) {
    use_workers(2);
    for (size_t round = 4 + scaled(100); round > 0; round--)
        FOR_EACH_CALLER(caller) {
            if (round % 2)
                settle();
            assert_value(finish(launch(caller, join_leaves_that_meet, number(round % 2))), 2);
        }
}

static void open_the_gate_then_meet(void *gate) {
    latch_raise(&((struct gate *)gate)->opened);
    latch_wait(&((struct gate *)gate)->entered, 2);
}

static void enter_the_gate(void *gate) {
    latch_raise(&((struct gate *)gate)->entered);
}

static bobbin_result fork_while_the_other_worker_is_busy(void *gate) {
    bobbin_join(world.pool, open_the_gate_then_meet, gate, enter_the_gate, gate);
    return bobbin_ok();
}

TEST(a_worker_that_comes_free_finds_a_fork_whose_owner_is_in_a_long_leaf) {
    use_workers(2);
    for (size_t round = 4 + scaled(200); round > 0; round--) {
        struct gate gate = {0};
        bobbin_task other = submit(pass_gate, &gate);
        latch_wait(&gate.entered, 1);
        assert_ok(await_unaided(submit(fork_while_the_other_worker_is_busy, &gate)).status);
        assert_ends(other, BOBBIN_OK);
    }
}

static void join_tiny_halves(void *depth) {
    void *less = number(number_of(depth) - 1);
    if (number_of(depth) > 0)
        bobbin_join(world.pool, join_tiny_halves, less, join_tiny_halves, less);
}

/* Below many forks, and after many tiny joins, the thread would leave out the leaves' fork. */
static void descend_to_leaves_that_meet(void *depth) {
    if (number_of(depth) > 0) {
        bobbin_join(world.pool, descend_to_leaves_that_meet, number(number_of(depth) - 1),
                    join_tiny_halves, number(0));
        return;
    }
    join_tiny_halves(number(12));
    settle();
    join_leaves_that_meet(number(true));
}

TEST(a_deep_join_after_many_tiny_ones_still_forks_if_a_worker_is_idle) {
    use_workers(1);
    for (size_t round = 4 + scaled(50); round > 0; round--)
        descend_to_leaves_that_meet(number(20));
    hold_workers();
    join_tiny_halves(number(16));
    release_workers();
    use_workers(1);
    assert_value(join_leaves_that_meet(NULL), 2);
}

static atomic_size_t spine_leaves;

static void count_leaf(void *unused) {
    (void)unused;
    count_run(&spine_leaves);
}

static void descend_the_spine(void *depth) {
    if (number_of(depth) > 0)
        bobbin_join(world.pool, descend_the_spine, number(number_of(depth) - 1), count_leaf, NULL);
}

static bobbin_result run_a_spine(void *depth) {
    spine_leaves = 0;
    descend_the_spine(depth);
    return bobbin_ok_int((int64_t)spine_leaves);
}

TEST(joins_nest_five_thousand_deep) {
    world.thread_stack_size = (size_t)8 << 20; /* the frames take more than 1 MiB */
    use_pool((bobbin_pool_options){.stack_size = world.thread_stack_size});
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, run_a_spine, number(5000))), 5000);
    }
}

static int join_for_each_item(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused, (void)lane;
    for (size_t i = begin; i < end; i++)
        descend_the_spine(number(3));
    return 0;
}

static void loop_in_a_leaf(void *unused) {
    bobbin_for(world.pool, 100, 0, join_for_each_item, unused);
}

static void await_in_a_leaf(void *unused) {
    (void)unused;
    bobbin_await(bobbin_submit(world.pool, count_run, &spine_leaves, WITH(.blocking = true)));
}

static bobbin_result mix_joins_parallel_for_calls_and_awaits(void *unused) {
    spine_leaves = 0;
    bobbin_join(world.pool, loop_in_a_leaf, unused, await_in_a_leaf, unused);
    bobbin_join(world.pool, await_in_a_leaf, unused, loop_in_a_leaf, unused);
    return bobbin_ok_int((int64_t)spine_leaves);
}

TEST(joins_parallel_for_calls_and_awaits_nest_in_each_other) {
    for (int round = 0; round < 10; round++)
        FOR_EACH_CALLER(caller) {
            assert_value(finish(launch(caller, mix_joins_parallel_for_calls_and_awaits, NULL)),
                         602);
        }
}

static void tell_thread(void *unused) {
    (void)unused;
    tell(on_test_thread() ? "here" : "there");
}

static bobbin_result join_and_tell_threads(void *cancel_first) {
    if (cancel_first)
        bobbin_cancel(bobbin_self());
    bobbin_join(world.pool, tell_thread, NULL, tell_thread, NULL);
    return bobbin_ok();
}

TEST(a_plain_thread_runs_both_sides_if_it_must_but_a_coroutine_suspends) {
    hold_workers();
    join_and_tell_threads(NULL);
    bobbin_task coroutine = start(join_and_tell_threads, NULL);
    ticks(2);
    assert_story("here here");
    release_workers();
    assert_ok(finish(coroutine).status);
    assert_story("there there");
}

TEST(both_sides_run_even_in_a_cancelled_job) {
    assert_ok(await_unaided(submit(join_and_tell_threads, number(true))).status);
    assert_story("there there");
}

TEST(both_sides_run_before_a_coroutine_stopped_in_its_join_unwinds) {
    hold_workers();
    bobbin_task coroutine = start(join_and_tell_threads, NULL);
    bobbin_cancel(coroutine);
    release_workers();
    assert_status(finish(coroutine).status, BOBBIN_CANCELLED);
    assert_story("there there");
}

static void meet_then_wait_for_a_cancel(void *arrivals) {
    meet_the_other_leaf(arrivals);
    run_until_cancelled(NULL);
}

static bobbin_result join_until_cancelled(void *arrivals) {
    bobbin_join(world.pool, meet_then_wait_for_a_cancel, arrivals, meet_then_wait_for_a_cancel,
                arrivals);
    return bobbin_ok_int(1);
}

TEST(a_stolen_side_sees_the_cancel_of_the_job_that_forked_it) {
    use_workers(2);
    struct latch arrivals = {0};
    bobbin_task job = submit(join_until_cancelled, &arrivals);
    latch_wait(&arrivals, 2);
    bobbin_cancel(job);
    assert_gives(job, 1);
}

TEST(a_join_needs_both_sides) {
    assert_misuse_void(bobbin_join(world.pool, NULL, NULL, count_leaf, NULL), BOBBIN_INVALID);
    assert_misuse_void(bobbin_join(world.pool, count_leaf, NULL, NULL, NULL), BOBBIN_INVALID);
}
