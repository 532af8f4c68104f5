/* Reports of cycles of waits. A report takes about a second to come. Each test ends its cycle
 * afterwards, by a cancel or by destroying the pool. */
#include "support/test.h"

static struct latch holders;

struct two_guards {
    bobbin_guard *first, *second;
};

static bobbin_guard *named_guard(const char *name) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_guard_set_name(guard, name);
    return guard;
}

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

static void tick_until_report(void) {
    while (!report_is_waiting()) {
        tick();
        nap();
    }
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
    bobbin_task owner = bobbin_group(world.pool, WITH(.name = "level"));
    bobbin_task outside = bobbin_submit(world.pool, return_pointer, "ended",
                                        WITH(AFTER(owner), .drop_arg = tell_word_callback));
    bobbin_release(
        bobbin_submit(world.pool, return_pointer, "ended",
                      WITH(.group = owner, AFTER(outside), .drop_arg = tell_word_callback)));
    bobbin_release(owner);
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

static bobbin_task *start_pair(bobbin_task pair[2], bobbin_task handles[2],
                               const bobbin_options *options) {
    pair[0] = bobbin_post(world.loop, await_argument, &handles[1], options);
    pair[1] = bobbin_post(world.loop, await_argument, &handles[0], NULL);
    handles[0] = bobbin_retain(pair[0]);
    handles[1] = bobbin_retain(pair[1]);
    return pair;
}

/* The one true cycle shows that a check has seen the others, which began with it. */
TEST(no_cycle_is_reported_that_a_timeout_a_race_or_a_promise_will_break) {
    bobbin_task pairs[5][2], handles[5][2];
    bobbin_task timed_group = bobbin_group(world.pool, WITH(.timeout = 1e6)), way_out = promise();
    start_pair(pairs[0], handles[0], WITH(.timeout = 1e6));
    start_pair(pairs[1], handles[1], WITH(.group = timed_group));
    bobbin_task race =
        bobbin_race((bobbin_task[]){start_pair(pairs[2], handles[2], NULL)[0], way_out}, 2);
    start_pair(pairs[3], handles[3], NULL);
    bobbin_release(handles[3][0]);
    handles[3][0] = bobbin_any((bobbin_task[]){pairs[3][0], way_out}, 2);
    start_pair(pairs[4], handles[4], WITH(.name = "true"));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"true\"");

    /* A second check reports the new cycle, and not the old one again. */
    bobbin_task later[2], later_handles[2];
    start_pair(later, later_handles, WITH(.name = "later"));
    tick_until_report();
    assert_report(BOBBIN_DEADLOCK, "coroutine \"later\"");
    destroy_loop();
    bobbin_release(race);
    bobbin_release(timed_group);
    bobbin_release(way_out);
}

static void note_cancel(void *latch) {
    latch_raise(latch);
}

TEST(a_cancel_callback_that_has_returned_does_not_hide_a_cycle) {
    use_workers(2);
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
