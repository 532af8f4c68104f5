/* Reports of cycles of waits. Each test ends its cycle afterwards, by a cancel or by destroying the
 * pool. */
#include "inspect/cycles.h"
#include "inspect/wait_scan.h"
#include "support/held_lock.h"
#include "task/permit.h"

static struct latch holders;

struct two_guards {
    bobbin_guard *first, *second;
};

static bobbin_result lock_both(void *arg) {
    const struct two_guards *guards = arg;
    bobbin_lock(guards->first);
    latch_raise(&holders);
    if (on_test_thread())
        bobbin_yield();
    else
        latch_wait(&holders, 2);
    if (bobbin_lock(guards->second))
        bobbin_unlock(guards->second);
    bobbin_unlock(guards->first);
    return bobbin_ok();
}

TEST(two_coroutines_with_two_guards_are_reported_by_name_and_go_on_waiting) {
    struct two_guards ab = {named_guard("mesh"), named_guard("audio")}, ba = {ab.second, ab.first};
    bobbin_task a = bobbin_start(world.loop, lock_both, &ab, WITH(.name = "a"));
    bobbin_task b = bobbin_start(world.loop, lock_both, &ba, WITH(.name = "b"));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "guard \"mesh\"");
    assert_pending(a);
    bobbin_cancel(a);
    assert_status(finish(a).status, BOBBIN_CANCELLED);
    assert_ok(finish(b).status);
    bobbin_guard_destroy(ab.first);
    bobbin_guard_destroy(ab.second);
}

TEST(two_jobs_with_two_guards_are_reported_and_the_pools_destroy_ends_them) {
    use_workers(2);
    search_for_deadlock_after(SOON);
    holders = (struct latch){0};
    struct two_guards ab = {named_guard("mesh"), named_guard("audio")}, ba = {ab.second, ab.first};
    bobbin_release(bobbin_submit(world.pool, lock_both, &ab, WITH(.name = "a")));
    bobbin_release(bobbin_submit(world.pool, lock_both, &ba, WITH(.name = "b")));
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "guard \"audio\", which is held by job \"b\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: breaking a cycle");
    bobbin_guard_destroy(ab.first);
    bobbin_guard_destroy(ab.second);
}

static bobbin_result await_job_of_same_limit(void *limit) {
    const bobbin_task inner =
        bobbin_submit(world.pool, tell_word, "ran", WITH(.name = "inner", .limit = limit));
    tell_status(bobbin_await(inner).status);
    return bobbin_ok();
}

TEST(a_task_that_awaits_one_which_needs_its_permit_is_reported_once_none_can_come_free) {
    search_for_deadlock_after(SOON);
    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    bobbin_release(bobbin_submit(world.pool, await_job_of_same_limit, limit,
                                 WITH(.name = "outer", .limit = limit)));
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "a permit, which is held by job \"outer\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "job \"inner\"");
    assert_story("cancelled");
    bobbin_limit_destroy(limit);
}

TEST(the_pools_destroy_ends_tasks_that_only_follow_each_other) {
    search_for_deadlock_after(SOON);
    bobbin_task owner = bobbin_group(world.pool, WITH(.name = "level"));
    bobbin_task outside = bobbin_submit(world.pool, return_pointer, "ended",
                                        WITH(AFTER(owner), .drop_arg = tell_word_callback));
    bobbin_release(
        bobbin_submit(world.pool, return_pointer, "ended",
                      WITH(.group = owner, AFTER(outside), .drop_arg = tell_word_callback)));
    bobbin_release(owner);
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "a cycle of waits will never end");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "group \"level\"");
    assert_story("ended ended");
}

static bobbin_task late_handle;
static struct latch late_handle_is_set;

static bobbin_result await_late_handle(void *unused) {
    (void)unused;
    latch_wait(&late_handle_is_set, 1);
    bobbin_result result;
    if (bobbin_await_checked(late_handle, &result) != BOBBIN_OK)
        bobbin_release(late_handle);
    return bobbin_ok();
}

static bobbin_result await_checked_argument(void *task) {
    bobbin_result result;
    if (bobbin_await_checked(*(bobbin_task *)task, &result) != BOBBIN_OK)
        bobbin_release(*(bobbin_task *)task);
    return bobbin_ok();
}

TEST(the_pools_destroy_ends_jobs_that_await_each_other) {
    bobbin_task first = bobbin_submit(world.pool, await_late_handle, NULL, WITH(.blocking = true));
    late_handle = bobbin_submit(world.pool, await_checked_argument, &first, WITH(.blocking = true));
    latch_raise(&late_handle_is_set);
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "awaits job of function 0x");
}

static bobbin_result hold_for_ever(void *guard) {
    bobbin_lock(guard);
    return wait_for_ever(NULL);
}

static bobbin_result lock_and_unlock(void *guard) {
    latch_raise(&holders);
    bobbin_lock(guard);
    return bobbin_fail(bobbin_unlock(guard));
}

static bobbin_result cancel_after_report(void *task) {
    WAIT_UNTIL(report_is_waiting());
    return cancel_argument(task);
}

TEST(a_loop_thread_that_awaits_a_job_whose_guard_a_coroutine_holds_is_reported) {
    holders = (struct latch){0};
    bobbin_guard *guard = named_guard("scene");
    bobbin_task holder = bobbin_start(world.loop, hold_for_ever, guard, WITH(.name = "holder"));
    bobbin_task rescuer = launch(AS_THREAD, cancel_after_report, &holder);
    bobbin_task job = submit(lock_and_unlock, guard);
    latch_wait(&holders, 1);
    assert_ends(job, BOBBIN_OK);
    assert_report(BOBBIN_DEADLOCK, "needs its loop, whose thread is blocked as thread ");
    assert_ends(rescuer, BOBBIN_OK);
    assert_ends(holder, BOBBIN_CANCELLED);
    bobbin_guard_destroy(guard);
}

TEST(no_cycle_is_reported_that_a_timeout_a_race_or_a_promise_will_break) {
    search_for_deadlock_after(SOON);
    struct pair pairs[4];
    bobbin_task timed_group = bobbin_group(world.pool, WITH(.timeout = 1e6)), way_out = promise();
    post_pair(&pairs[0], WITH(.timeout = 1e6));
    post_pair(&pairs[1], WITH(.group = timed_group));
    post_pair(&pairs[2], NULL);
    bobbin_task race = bobbin_race((bobbin_task[]){pairs[2].tasks[0], way_out}, 2);
    post_pair(&pairs[3], NULL);
    bobbin_release(pairs[3].awaited[0]);
    pairs[3].awaited[0] = bobbin_any((bobbin_task[]){pairs[3].tasks[0], way_out}, 2);
    assert_search_finds_nothing();
    destroy_loop();
    bobbin_release(race);
    bobbin_release(timed_group);
    bobbin_release(way_out);
}

TEST(a_later_search_reports_a_new_cycle_and_not_the_old_one_again) {
    search_for_deadlock_after(SOON);
    struct pair old;
    post_pair(&old, WITH(.name = "old"));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"old\"");
    assert_search_finds_nothing();
    destroy_loop();
}

static void ignore_wake(void *unused) {
    (void)unused;
}

TEST(a_cycle_on_a_loop_that_its_host_does_not_call_again_is_reported) {
    search_for_deadlock_after(SOON);
    use_loop((bobbin_loop_options){.on_wake = ignore_wake});
    struct pair pair;
    post_pair(&pair, WITH(.name = "hosted"));
    assert_ok(bobbin_loop_poll(world.loop));
    assert_true(bobbin_loop_timeout(world.loop) < 0);
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "coroutine \"hosted\"");
    destroy_loop();
}

#ifndef _WIN32
TEST(a_cycle_that_is_older_than_its_loops_descriptor_is_reported) {
    search_for_deadlock_after(SOON);
    struct pair pair;
    post_pair(&pair, WITH(.name = "hosted"));
    assert_ok(bobbin_loop_poll(world.loop));
    assert_true(bobbin_loop_fd(world.loop) >= 0);
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "coroutine \"hosted\"");
    destroy_loop();
}
#endif

TEST(a_hosted_loops_wait_for_a_promise_starts_no_search) {
    use_loop((bobbin_loop_options){.on_wake = ignore_wake});
    bobbin_task event = promise();
    bobbin_release(start(await_argument, &event));
    assert_false(search_thread_exists());
    destroy_loop();
}

TEST(a_cycle_of_dependencies_that_nothing_awaits_is_reported) {
    search_for_deadlock_after(SOON);
    const bobbin_task first = bobbin_group(world.pool, WITH(.name = "first"));
    const bobbin_task inner = bobbin_group(world.pool, WITH(.group = first));
    const bobbin_task last = then(bobbin_all(&first, 1), then_add, NULL);
    assert_false(search_thread_exists());
    bobbin_release(
        bobbin_submit(world.pool, return_number, NULL, WITH(.group = inner, AFTER(last))));
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "group \"first\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: breaking a cycle");
}

TEST(groups_whose_members_follow_earlier_groups_start_no_search) {
    const bobbin_task start_signal = promise();
    bobbin_task before = bobbin_retain(start_signal);
    for (int phase = 0; phase < 10; phase++) {
        const bobbin_task members = group();
        bobbin_release(
            bobbin_submit(world.pool, return_number, NULL, WITH(.group = members, AFTER(before))));
        bobbin_close(members);
        bobbin_release(before);
        before = members;
    }
    assert_false(search_thread_exists());
    end_promise(start_signal, BOBBIN_OK);
    assert_ends(before, BOBBIN_OK);
}

static void note_cancel(void *latch) {
    latch_raise(latch);
}

TEST(a_cancel_callback_that_has_returned_does_not_hide_a_cycle) {
    use_workers(2);
    search_for_deadlock_after(SOON);
    holders = (struct latch){0};
    struct latch cancels = {0};
    struct two_guards ab = {named_guard("mesh"), named_guard("audio")}, ba = {ab.second, ab.first};
    const bobbin_task a = bobbin_submit(world.pool, lock_both, &ab, WITH(.name = "a"));
    assert_ok(bobbin_on_cancel(a, note_cancel, &cancels));
    latch_wait(&holders, 1);
    bobbin_cancel(a);
    latch_wait(&cancels, 1);
    bobbin_release(a);
    bobbin_release(bobbin_submit(world.pool, lock_both, &ba, WITH(.name = "b")));
    WAIT_UNTIL(report_is_waiting());
    assert_report(BOBBIN_DEADLOCK, "which is held by job \"b\"");
    destroy_pool();
    assert_report(BOBBIN_DEADLOCK, "bobbin_pool_destroy: breaking a cycle");
    bobbin_guard_destroy(ab.first);
    bobbin_guard_destroy(ab.second);
}

static void count_cycle(void *count, int status, const char *message) {
    if (strstr(message, "will never end: coroutine of function 0x") &&
        !strstr(message, "true cycle"))
        ++*(atomic_size_t *)count;
    else
        reports_catch(NULL, status, message);
}

/* Neighbouring records pair up from the outside in, so the sums of their addresses are all equal.
 */
TEST(each_of_many_cycles_is_reported_once) {
    enum { CYCLES = 300, TASKS = 2 * CYCLES };
    static atomic_size_t reported;
    static bobbin_task tasks[TASKS];
    world.pool->scheduler.reporter = (struct reporter){.on_error = count_cycle, .user = &reported};
    search_for_deadlock_after(SOON);
    for (size_t index = 0; index < TASKS; index++)
        tasks[index] = bobbin_post(world.loop, await_argument, &tasks[TASKS - 1 - index], NULL);
    for (; reported < CYCLES; nap())
        tick();
    assert_search_finds_nothing();
    assert_int_equal(reported, CYCLES);
    destroy_loop();
}

static bobbin_result await_retained(void *task) {
    return bobbin_await(bobbin_retain(*(bobbin_task *)task));
}

TEST(coroutines_that_await_a_promise_are_left_out_of_the_search) {
    bobbin_task event = promise();
    for (int count = 0; count < 1000; count++)
        bobbin_release(bobbin_start(world.loop, await_retained, &event, NULL));
    struct wait_scan scan = {.pool = world.pool};
    wait_scan_run(&scan);
    assert_int_equal(scan.graph.node_count, 0);
    assert_false(scan.has_waits);
    wait_graph_destroy(&scan.graph);
    end_promise(event, BOBBIN_OK);
    destroy_loop();
}

static size_t count_stuck_nodes(uint64_t failing_allocation) {
    testing_fail(FAULT_ALLOCATION, failing_allocation, false);
    struct wait_scan scan = {.pool = world.pool};
    wait_scan_run(&scan);
    wait_graph_solve(&scan.graph);
    size_t stuck = 0;
    for (wait_node_id id = 0; id < scan.graph.node_count; id++)
        stuck += wait_graph_at(&scan.graph, id)->blocker != NO_WAIT_NODE;
    wait_graph_destroy(&scan.graph);
    return stuck;
}

TEST(a_search_that_runs_out_of_memory_concludes_nothing) {
    never_search_for_deadlock();
    static struct pair pairs[200];
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        post_pair(&pairs[index], NULL);
    tick();
    uint64_t nth = 1;
    size_t stuck;
    for (; stuck = count_stuck_nodes(nth), testing_failures(FAULT_ALLOCATION); nth++)
        assert_int_equal(stuck, 0);
    testing_fail(FAULT_ALLOCATION, 0, false);
    assert_true(nth > 10);
    assert_int_equal(stuck, 2 * COUNT_OF(pairs));
    destroy_loop();
}

static bobbin_result release_task(void *task) {
    bobbin_release(*(const bobbin_task *)task);
    return bobbin_ok();
}

/* The permit still points at the first task's record, which the second task reuses. */
TEST(a_permit_that_the_step_thread_has_yet_to_pass_on_is_in_no_cycle) {
    search_for_deadlock_after(SOON);
    bobbin_pool *second_pool = make_pool((bobbin_pool_options){.workers = 1});
    bobbin_task locked = bobbin_promise(second_pool, NULL);
    hold_lock(locked);
    assert_ok(finish(bobbin_post(world.loop, release_task, &locked, NULL)).status);

    bobbin_limit *limit = bobbin_limit_create(world.pool, 1);
    const bobbin_task first =
        bobbin_start(world.loop, wait_frames, number(1), WITH(.limit = limit));
    os_mutex_lock(&limit->lock);
    assert_ok(finish(first).status);
    os_mutex_unlock(&limit->lock);
    const bobbin_task next =
        bobbin_submit(world.pool, return_number, number(2), WITH(.limit = limit));
    assert_ptr_equal(next.record, first.record);
    assert_search_finds_nothing();
    release_lock();
    assert_gives(next, 2);
    bobbin_limit_destroy(limit);
    bobbin_pool_destroy(second_pool);
}
