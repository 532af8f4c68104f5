/* Graphs that are built once and run often. */
#include "parallel/scarce.h"
#include "support/test.h"

#include <fenv.h>

static bobbin_graph *new_graph(void) {
    bobbin_graph *graph = bobbin_graph_create(world.pool);
    assert_non_null(graph);
    return graph;
}

static int add_word(bobbin_graph *graph, char *word) {
    return bobbin_graph_add(graph, word, tell_word, word);
}

static bobbin_result run_and_await(void *graph) {
    return bobbin_await(bobbin_graph_run(graph, NULL));
}

/* ---- Random graphs, compared with serial code ---- */

enum { MOST_NODES = 120, MOST_INPUTS = 4 };

struct node {
    struct node *inputs[MOST_INPUTS];
    size_t input_count;
    int status;
    /* Plain, so that the thread sanitizer checks the order of the nodes. */
    unsigned runs;
    uint64_t value, expected;
};

static uint64_t combine_inputs(const struct node *node, bool expected) {
    uint64_t value = 1;
    for (size_t i = 0; i < node->input_count; i++)
        value = 31 * value + (expected ? node->inputs[i]->expected : node->inputs[i]->value);
    return value | 1;
}

static bobbin_result compute(void *arg) {
    struct node *node = arg;
    node->runs++;
    node->value = combine_inputs(node, false);
    return bobbin_fail(node->status);
}

static int compute_as_loop(void *node, size_t begin, size_t end, unsigned lane) {
    (void)end, (void)lane;
    return begin == 0 ? compute(node).status : BOBBIN_OK;
}

/* Inputs come later in the array, so the order of adding is not an order in which nodes can run. */
static bobbin_graph *random_graph(struct random *random, struct node *nodes, size_t count) {
    static const size_t one_item = 1;
    bobbin_graph *graph = new_graph();
    for (size_t i = 0; i < count; i++)
        assert_int_equal(
            random_one_in(random, 8)
                ? bobbin_graph_add_for(graph, NULL, &one_item, 0, compute_as_loop, &nodes[i])
                : bobbin_graph_add(graph, NULL, compute, &nodes[i]),
            i);
    for (size_t i = 0; i < count; i++) {
        nodes[i].input_count = i + 1 < count ? random_below(random, MOST_INPUTS + 1) : 0;
        for (size_t input = 0; input < nodes[i].input_count; input++) {
            const size_t before = i + 1 + random_below(random, count - i - 1);
            nodes[i].inputs[input] = &nodes[before];
            assert_ok(bobbin_graph_order(graph, (int)before, (int)i));
        }
    }
    return graph;
}

/* Chooses the nodes that fail, and returns the run's result. A skipped node expects 0. */
static bobbin_result plan_run(struct random *random, struct node *nodes, size_t count, bool fails) {
    bobbin_result result = bobbin_ok();
    for (size_t i = count; i-- > 0;) {
        struct node *node = &nodes[i];
        node->status = fails && random_one_in(random, 20) ? 1 + (int)i : BOBBIN_OK;
        node->runs = 0;
        node->value = 0;
        node->expected = combine_inputs(node, true);
        for (size_t input = 0; input < node->input_count; input++)
            if (node->inputs[input]->status || !node->inputs[input]->expected)
                node->expected = 0;
        if (node->expected && node->status) {
            result = bobbin_ok_int((int64_t)i);
            result.status = node->status;
        }
    }
    return result;
}

TEST(each_node_runs_once_after_its_inputs_and_a_failure_skips_only_what_depends_on_it) {
    struct random random = {random_seed()};
    for (size_t round = 0; round < 20 + scaled(300); round++) {
        struct node nodes[MOST_NODES];
        const size_t count = round < 3 ? round : random_below(&random, MOST_NODES);
        bobbin_graph *graph = random_graph(&random, nodes, count);
        for (unsigned run = 0; run < 2 * CALLER_KINDS; run++) {
            const bobbin_result expected =
                plan_run(&random, nodes, count, random_one_in(&random, 2));
            const bobbin_result result =
                finish(launch((enum caller)(run / 2), run_and_await, graph));
            assert_status(result.status, expected.status);
            assert_int_equal(result.value.i, expected.value.i);
            for (size_t i = 0; i < count; i++)
                assert_true(nodes[i].value == nodes[i].expected &&
                            nodes[i].runs == (nodes[i].expected != 0));
        }
        bobbin_graph_destroy(graph);
    }
}

/* ---- Size and memory ---- */

enum shape { CHAIN, FAN, SHAPES };

static bobbin_graph *counting_graph(enum shape shape, int count, atomic_size_t *runs) {
    bobbin_graph *graph = new_graph();
    for (int i = 0; i < count; i++) {
        assert_int_equal(bobbin_graph_add(graph, NULL, count_run, runs), i);
        if (i > 0)
            assert_ok(bobbin_graph_order(graph, shape == CHAIN ? i - 1 : 0, i));
    }
    return graph;
}

TEST(a_million_nodes_run_in_a_chain_and_side_by_side) {
    for (enum shape shape = CHAIN; shape < SHAPES; shape++) {
        atomic_size_t runs = 0;
        bobbin_graph *graph = counting_graph(shape, (int)scaled(1000000), &runs);
        assert_ok(run_and_await(graph).status);
        assert_ok(await_unaided(bobbin_graph_run(graph, NULL)).status);
        assert_int_equal(runs, 2 * scaled(1000000));
        bobbin_graph_destroy(graph);
    }
}

TEST(a_warm_run_allocates_nothing_and_the_awaiting_thread_needs_no_worker) {
    atomic_size_t runs = 0;
    bobbin_graph *graph = counting_graph(FAN, 500, &runs);
    hold_workers();
    assert_ok(run_and_await(graph).status);
    forbid_allocation();
    for (int round = 0; round < 100; round++)
        assert_ok(run_and_await(graph).status);
    assert_int_equal(allocations_refused(), 0);
    assert_int_equal(runs, 101 * 500);
    restore_memory();
    release_workers();
    bobbin_graph_destroy(graph);
}

TEST(a_graph_short_of_memory_runs_all_of_its_nodes_or_none) {
    enum { NODES = 3000 };
    size_t refused = 0, completed = 0;
    for (uint64_t nth = 1; nth <= 40; nth++) {
        use_pool_that_may_lack_memory();
        atomic_size_t runs = 0;
        bobbin_graph *graph = new_graph();
        testing_fail(FAULT_ALLOCATION, nth, true);
        for (int i = 0; i < NODES; i++) {
            const int node = bobbin_graph_add(graph, i < 2 ? "named" : NULL, count_run, &runs);
            if (node > 0)
                bobbin_graph_order(graph, 0, node);
        }
        const int status = run_and_await(graph).status;
        testing_fail(FAULT_ALLOCATION, 0, false);
        assert_status(status, runs ? BOBBIN_OK : BOBBIN_NO_MEMORY);
        assert_true(runs == 0 || runs == NODES);
        *(status ? &refused : &completed) += 1;
        bobbin_graph_destroy(graph);
    }
    assert_true(refused > 0 && completed > 0);
}

/* ---- A run is a task ---- */

static bobbin_result meet(void *arrivals) {
    latch_raise(arrivals);
    latch_wait(arrivals, 2);
    return bobbin_fail(fegetround() != FE_UPWARD);
}

TEST(independent_nodes_run_at_the_same_time_in_their_callers_floating_point_mode) {
    use_workers(2);
    struct latch arrivals = {0};
    bobbin_graph *graph = new_graph();
    bobbin_graph_add(graph, NULL, meet, &arrivals);
    bobbin_graph_add(graph, NULL, meet, &arrivals);
    fesetround(FE_UPWARD);
    const bobbin_task run = bobbin_graph_run(graph, NULL);
    fesetround(FE_TONEAREST);
    assert_ok(await_unaided(run).status);
    bobbin_graph_destroy(graph);
}

static bobbin_result set_count(void *count) {
    *(size_t *)count += 1000;
    return bobbin_ok();
}

static int count_items(void *items, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    *(atomic_size_t *)items += end - begin;
    return BOBBIN_OK;
}

TEST(a_loop_node_reads_its_count_when_it_starts) {
    size_t count = 0;
    atomic_size_t items = 0;
    bobbin_graph *graph = new_graph();
    const int loop = bobbin_graph_add_for(graph, "loop", &count, 0, count_items, &items);
    assert_ok(bobbin_graph_order(graph, bobbin_graph_add(graph, "count", set_count, &count), loop));
    assert_ok(run_and_await(graph).status);
    assert_ok(run_and_await(graph).status);
    assert_int_equal(items, 1000 + 2000);
    bobbin_graph_destroy(graph);
}

static bobbin_result succeed_once_cancelled(void *began) {
    if (latch_count(began) == 0)
        run_until_cancelled(began);
    bobbin_shield(true);
    return bobbin_ok();
}

TEST(a_cancel_or_a_timeout_starts_no_more_nodes_and_leaves_the_graph_reusable) {
    testing_clock_freeze();
    for (int times_out = 0; times_out <= 1; times_out++) {
        struct latch began = {0};
        bobbin_graph *graph = new_graph();
        const int first = bobbin_graph_add(graph, NULL, succeed_once_cancelled, &began);
        assert_ok(bobbin_graph_order(graph, first, add_word(graph, "second")));
        const bobbin_task run = bobbin_graph_run(graph, WITH(.timeout = 5));
        latch_wait(&began, 1);
        if (times_out)
            testing_clock_advance(6);
        else
            bobbin_cancel(run);
        assert_ends(run, times_out ? BOBBIN_TIMED_OUT : BOBBIN_CANCELLED);
        assert_story("");
        assert_ok(run_and_await(graph).status);
        assert_story("second");
        bobbin_graph_destroy(graph);
    }
}

static void tell_and_destroy(void *graph) {
    tell("dropped");
    bobbin_graph_destroy(graph);
}

TEST(a_run_takes_the_usual_options_and_keeps_the_graph_until_it_ends) {
    bobbin_graph *graph = new_graph();
    add_word(graph, "ran");
    bobbin_task event = promise(), owner = group();
    bobbin_task run = bobbin_graph_run(graph, WITH(AFTER(event)));
    assert_misuse_task(bobbin_graph_run(graph, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_add(graph, NULL, tell_word, "late"), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_order(graph, 0, 0), BOBBIN_INVALID);
    assert_misuse_void(bobbin_graph_destroy(graph), BOBBIN_INVALID);
    end_promise(event, 7);
    assert_ends(run, 7);
    assert_story("");
    bobbin_release(bobbin_graph_run(graph, WITH(.group = owner, .drop_arg = tell_and_destroy)));
    assert_ends(owner, BOBBIN_OK);
    assert_story("ran dropped");
}

TEST(the_nodes_of_a_run_have_its_priority) {
    use_workers(1);
    bobbin_graph *graph = new_graph();
    add_word(graph, "high");
    add_word(graph, "high");
    hold_workers();
    const bobbin_task normal = submit(tell_word, "normal");
    const bobbin_task run = bobbin_graph_run(graph, WITH(.priority = BOBBIN_HIGH));
    release_workers();
    assert_ok(await_unaided(run).status);
    assert_ok(await_unaided(normal).status);
    assert_story("high high normal");
    bobbin_graph_destroy(graph);
}

static bobbin_result submit_an_urgent_job(void *unused) {
    (void)unused;
    bobbin_release(bobbin_submit(world.pool, tell_word, "urgent", WITH(.priority = BOBBIN_HIGH)));
    return bobbin_ok();
}

static bobbin_result settle_and_tell(void *word) {
    settle();
    return tell_word(word);
}

TEST(a_run_gives_way_to_a_more_urgent_job_between_its_nodes) {
    use_workers(1);
    bobbin_graph *graph = new_graph();
    const int first = bobbin_graph_add(graph, NULL, submit_an_urgent_job, NULL);
    bobbin_graph_order(graph, first, bobbin_graph_add(graph, NULL, settle_and_tell, "second"));
    assert_ok(await_unaided(bobbin_graph_run(graph, NULL)).status);
    assert_story("urgent second");
    bobbin_graph_destroy(graph);
}

static bobbin_result start_a_follower(void *event) {
    bobbin_release(
        bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(*(bobbin_task *)event))));
    return bobbin_ok();
}

TEST(a_task_that_a_node_starts_has_the_runs_parent) {
    bobbin_task event = promise(), owner = group();
    bobbin_graph *graph = new_graph();
    bobbin_graph_add(graph, NULL, start_a_follower, &event);
    assert_ends(bobbin_graph_run(graph, WITH(.group = owner)), BOBBIN_OK);
    bobbin_close(owner);
    assert_pending(owner);
    end_promise(event, BOBBIN_OK);
    assert_ends(owner, BOBBIN_OK);
    bobbin_graph_destroy(graph);
}

TEST(a_node_can_run_another_graph_on_one_worker) {
    use_workers(1);
    atomic_size_t runs = 0;
    bobbin_graph *outer = new_graph(), *inner[8];
    for (size_t i = 0; i < COUNT_OF(inner); i++)
        bobbin_graph_add(outer, NULL, run_and_await, inner[i] = counting_graph(FAN, 50, &runs));
    for (int round = 0; round < 50; round++)
        assert_ok(run_and_await(outer).status);
    assert_int_equal(runs, 50 * 8 * 50);
    for (size_t i = 0; i < COUNT_OF(inner); i++)
        bobbin_graph_destroy(inner[i]);
    bobbin_graph_destroy(outer);
}

TEST(destroying_the_pool_ends_a_run_and_the_graph_can_be_freed_afterwards) {
    struct latch began = {0};
    bobbin_graph *graph = new_graph();
    const int first = bobbin_graph_add(graph, NULL, succeed_once_cancelled, &began);
    bobbin_graph_order(graph, first, add_word(graph, "second"));
    bobbin_graph_order(graph, first, add_word(graph, "third"));
    bobbin_release(bobbin_graph_run(graph, NULL));
    latch_wait(&began, 1);
    destroy_pool();
    bobbin_graph_destroy(graph);
    assert_story("");
}

/* ---- Misuse ---- */

TEST(a_cycle_is_reported_by_the_names_of_its_nodes_and_nothing_runs) {
    bobbin_graph *graph = new_graph();
    const int tail = add_word(graph, "tail"), egg = add_word(graph, "egg");
    const int hen = add_word(graph, "hen"), head = add_word(graph, "head");
    const int unnamed = bobbin_graph_add(graph, NULL, tell_word, "chick");
    const int orders[][2] = {{head, egg}, {egg, unnamed}, {unnamed, hen}, {hen, egg}, {hen, tail}};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_ok(bobbin_graph_order(graph, orders[i][0], orders[i][1]));
    for (int round = 0; round < 2; round++) {
        assert_status(run_and_await(graph).status, BOBBIN_DEADLOCK);
        assert_report(BOBBIN_DEADLOCK, "cycle: \"egg\" after \"hen\" after node 4 after \"egg\"");
    }
    assert_story("");
    bobbin_graph_destroy(graph);
}

TEST(a_cycle_of_one_node_or_of_very_many_is_reported) {
    static const int counts[] = {1, 10000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        bobbin_graph *graph = counting_graph(CHAIN, counts[i], NULL);
        assert_ok(bobbin_graph_order(graph, counts[i] - 1, 0));
        assert_status(run_and_await(graph).status, BOBBIN_DEADLOCK);
        assert_report(BOBBIN_DEADLOCK, i ? " and more" : "node 0 after node 0");
        bobbin_graph_destroy(graph);
    }
}

TEST(a_graph_can_grow_between_runs) {
    bobbin_graph *graph = new_graph();
    const int old = add_word(graph, "old");
    assert_ok(run_and_await(graph).status);
    assert_ok(bobbin_graph_order(graph, add_word(graph, "new"), old));
    assert_ok(run_and_await(graph).status);
    assert_story("old new old");
    bobbin_graph_destroy(graph);
}

static bobbin_result await_self(void *unused) {
    (void)unused;
    return bobbin_await(bobbin_self());
}

TEST(a_node_cannot_await_its_own_run_or_return_pending) {
    bobbin_graph *graph = new_graph();
    bobbin_graph_add(graph, NULL, await_self, NULL);
    assert_status(run_and_await(graph).status, BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "itself");
    bobbin_graph_destroy(graph);
    graph = new_graph();
    bobbin_graph_add(graph, "undecided", fail_with, number(BOBBIN_PENDING));
    assert_status(run_and_await(graph).status, BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "undecided");
    bobbin_graph_destroy(graph);
}

TEST(each_misuse_of_a_graph_is_reported_and_an_incomplete_graph_does_not_run) {
    size_t count = 1;
    bobbin_graph *graph = new_graph();
    add_word(graph, "ran");
    assert_misuse_task(bobbin_graph_run(graph, WITH(.blocking = true)), BOBBIN_INVALID);
    assert_misuse_task(bobbin_graph_run(graph, WITH(.copy = 1)), BOBBIN_INVALID);
    assert_misuse_task(bobbin_graph_run(graph, WITH(.reserved[0] = 1)), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_write_dot(graph, NULL), BOBBIN_INVALID);
    assert_ok(run_and_await(graph).status);
    assert_story("ran");
    assert_misuse(bobbin_graph_order(graph, 0, 1), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_order(graph, BOBBIN_NO_MEMORY, 0), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_add(graph, NULL, NULL, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_add_for(graph, NULL, NULL, 0, count_items, NULL), BOBBIN_INVALID);
    assert_misuse(bobbin_graph_add_for(graph, NULL, &count, 0, NULL, NULL), BOBBIN_INVALID);
    assert_misuse_task(bobbin_graph_run(graph, NULL), BOBBIN_INVALID);
    assert_story("");
    bobbin_graph_destroy(graph);
    bobbin_graph_destroy(NULL);
    assert_misuse_on_stderr(bobbin_graph_create(NULL) == NULL);
    assert_misuse_on_stderr(bobbin_graph_add(NULL, NULL, tell_word, NULL) == BOBBIN_INVALID);
    assert_misuse_on_stderr(bobbin_graph_write_dot(NULL, stdout) == BOBBIN_INVALID);
    assert_misuse_task_on_stderr(bobbin_graph_run(NULL, NULL));
}
