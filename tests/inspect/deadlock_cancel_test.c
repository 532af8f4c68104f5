/* Whether a timeout or a cancel is a way out of a cycle, given the shields in between. */
#include "inspect/cycles.h"
#include "job/launch.h"

#define LONG_TIME 1e6

TEST(a_game_timeout_is_a_way_out_while_its_loop_is_ticked) {
    search_for_deadlock_after(SOON);
    struct pair pair;
    post_pair(&pair, WITH(.timeout = LONG_TIME, .game_timeout = true));
    assert_search_finds_nothing();
    destroy_loop();
}

TEST(the_timeout_of_a_parent_in_another_pool_is_a_way_out) {
    search_for_deadlock_after(SOON);
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    const bobbin_task parent = bobbin_group(other, WITH(.timeout = LONG_TIME));
    struct pair pair;
    post_pair(&pair, WITH(.group = parent));
    assert_search_finds_nothing();
    destroy_loop();
    bobbin_await(parent);
    bobbin_pool_destroy(other);
}

/* ---- The children of a coroutine ---- */

struct family {
    bool starts_shielded, waits_shielded;
    bobbin_task awaited; /* by the parent; if none, the first child */
    struct pair children;
};

static bobbin_result start_pair_and_wait(void *argument) {
    struct family *family = argument;
    bobbin_shield(family->starts_shielded);
    post_pair(&family->children, WITH(.name = "child"));
    bobbin_shield(family->waits_shielded);
    bobbin_wait_for(family->awaited.record ? family->awaited : family->children.tasks[0], INFINITY);
    bobbin_shield(false);
    return bobbin_ok();
}

TEST(a_cycle_of_shielded_children_is_reported_if_their_parents_timeout_cannot_stop_it) {
    search_for_deadlock_after(SOON);
    struct family family = {.starts_shielded = true, .waits_shielded = true};
    bobbin_start(world.loop, start_pair_and_wait, &family, WITH(.timeout = LONG_TIME));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"child\"");
    destroy_loop();
}

TEST(a_cycle_of_shielded_children_is_reported_if_their_parents_cancel_cannot_stop_it) {
    search_for_deadlock_after(SOON);
    const bobbin_task level = group();
    struct family family = {.starts_shielded = true, .waits_shielded = true};
    bobbin_start(world.loop, start_pair_and_wait, &family, WITH(.group = level));
    bobbin_cancel(level);
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"child\"");
    destroy_loop();
}

TEST(a_parents_timeout_is_a_way_out_for_the_children_that_it_will_reach) {
    search_for_deadlock_after(SOON);
    const bobbin_task event = promise();
    struct family families[] = {
        {.starts_shielded = true, .waits_shielded = false},
        {.starts_shielded = false, .waits_shielded = false, .awaited = event},
        {.starts_shielded = false, .waits_shielded = true},
        {.starts_shielded = true, .waits_shielded = true, .awaited = event}};
    for (size_t index = 0; index < COUNT_OF(families); index++)
        bobbin_start(world.loop, start_pair_and_wait, &families[index], WITH(.timeout = LONG_TIME));
    assert_search_finds_nothing();
    destroy_loop();
    bobbin_release(event);
}

/* No wait begins when the parent returns, and with it goes the timeout. */
TEST(a_cycle_of_children_is_reported_once_their_parent_returns_and_its_timeout_is_gone) {
    search_for_deadlock_after(SOON);
    struct family family = {.awaited = promise()};
    bobbin_start(world.loop, start_pair_and_wait, &family, WITH(.timeout = LONG_TIME));
    assert_search_finds_nothing();
    wait_for_searches_to_end();
    bobbin_resolve(family.awaited, bobbin_ok());
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"child\"");
    destroy_loop();
    bobbin_release(family.awaited);
}

static bobbin_result post_shielded_pair(void *pair) {
    bobbin_shield(true);
    post_pair(pair, WITH(.name = "shielded"));
    return bobbin_ok();
}

TEST(a_groups_timeout_is_no_way_out_for_what_a_shielded_job_has_started) {
    search_for_deadlock_after(SOON);
    struct pair pair;
    const bobbin_task level = bobbin_group(world.pool, WITH(.timeout = LONG_TIME));
    assert_ends(bobbin_submit(world.pool, post_shielded_pair, &pair, WITH(.group = level)),
                BOBBIN_OK);
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"shielded\"");
    destroy_loop();
    bobbin_release(level);
}

/* ---- Cancels that leave a cycle, or complete one ---- */

static bobbin_result start_follower_and_wait(void *follower) {
    *(bobbin_task *)follower = bobbin_submit(world.pool, return_number, NULL,
                                             WITH(.name = "follower", AFTER(bobbin_self())));
    return wait_for_ever(NULL);
}

/* The stop waits for the child, which ends only after its input. No public call ends this cycle. */
TEST(a_stopped_coroutine_whose_child_follows_it_is_reported) {
    search_for_deadlock_after(SOON);
    bobbin_task follower;
    const bobbin_task parent = start(start_follower_and_wait, &follower);
    bobbin_cancel(parent);
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "job \"follower\"");
    task_skip_despite_input(follower, parent.record);
    assert_status(finish(parent).status, BOBBIN_CANCELLED);
    assert_ends(follower, BOBBIN_CANCELLED);
}

struct awaiting_jobs {
    bobbin_task jobs[2];
    struct latch are_known, have_begun;
    struct gate callback;
};

static struct awaiting_jobs awaiting;

static bobbin_result await_other_job(void *index) {
    latch_raise(&awaiting.have_begun);
    latch_wait(&awaiting.are_known, 1);
    bobbin_await_checked(bobbin_retain(awaiting.jobs[1 - number_of(index)]), NULL);
    return bobbin_ok();
}

static void pass_gate_in_callback(void *gate) {
    pass_gate(gate);
}

/* The first job has a timeout. They await each other once `are_known` is raised. */
static void submit_unstarted_awaits(void) {
    awaiting = (struct awaiting_jobs){0};
    for (int index = 0; index < 2; index++)
        awaiting.jobs[index] = bobbin_submit(
            world.pool, await_other_job, number(index),
            WITH(.name = "awaiting", .blocking = true, .timeout = index ? 0 : LONG_TIME));
    latch_wait(&awaiting.have_begun, 2);
}

/* The first job also has a cancel callback, which might do anything. */
static void submit_awaiting_jobs(void) {
    submit_unstarted_awaits();
    assert_ok(bobbin_on_cancel(awaiting.jobs[0], pass_gate_in_callback, &awaiting.callback));
    latch_raise(&awaiting.are_known);
}

static void assert_awaiting_jobs_are_reported(void) {
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "job \"awaiting\" awaits job \"awaiting\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: breaking a cycle");
}

TEST(a_cycle_is_reported_once_the_cancel_callback_that_might_have_ended_it_is_removed) {
    search_for_deadlock_after(SOON);
    submit_awaiting_jobs();
    assert_search_finds_nothing();
    wait_for_searches_to_end();
    assert_ok(bobbin_off_cancel(awaiting.jobs[0], pass_gate_in_callback, &awaiting.callback));
    assert_awaiting_jobs_are_reported();
}

TEST(a_cycle_is_reported_once_the_cancel_callback_that_might_have_ended_it_has_returned) {
    search_for_deadlock_after(SOON);
    submit_awaiting_jobs();
    const bobbin_task canceller = launch(AS_THREAD, cancel_argument, &awaiting.jobs[0]);
    latch_wait(&awaiting.callback.entered, 1);
    assert_search_finds_nothing();
    wait_for_searches_to_end();
    latch_raise(&awaiting.callback.opened);
    assert_ends(canceller, BOBBIN_OK);
    assert_awaiting_jobs_are_reported();
}

static bobbin_result add_gate_callback(void *unused) {
    (void)unused;
    return bobbin_fail(
        bobbin_on_cancel(awaiting.jobs[0], pass_gate_in_callback, &awaiting.callback));
}

TEST(a_cycle_is_reported_once_a_callback_that_was_added_after_the_cancel_has_returned) {
    search_for_deadlock_after(SOON);
    submit_unstarted_awaits();
    bobbin_cancel(awaiting.jobs[0]);
    const bobbin_task adder = launch(AS_THREAD, add_gate_callback, NULL);
    latch_wait(&awaiting.callback.entered, 1);
    latch_raise(&awaiting.are_known);
    assert_search_finds_nothing();
    wait_for_searches_to_end();
    latch_raise(&awaiting.callback.opened);
    assert_ends(adder, BOBBIN_OK);
    assert_awaiting_jobs_are_reported();
}
