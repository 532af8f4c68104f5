/* Coroutines and generators whose stop returns from the wait. */
#include "support/test.h"

#define RETURNING(...) WITH(.stop_returns = true, __VA_ARGS__)

static bobbin_task start_returning(bobbin_fn fn, void *arg) {
    return bobbin_start(world.loop, fn, arg, WITH(.stop_returns = true));
}

/* Things that a wait can be stuck on. The guard is held, and only `full` has an item. */
static struct obstacles {
    bobbin_task promise;
    bobbin_guard *guard;
    bobbin_channel *empty, *full;
} obstacles;

static void make_obstacles(void) {
    obstacles = (struct obstacles){promise(), bobbin_guard_create(world.pool, NULL, 1),
                                   bobbin_channel_create(world.pool, 1, 1),
                                   bobbin_channel_create(world.pool, 1, 1)};
    assert_non_null(bobbin_lock(obstacles.guard));
    assert_ok(bobbin_send(obstacles.full, "x"));
}

static void free_obstacles(void) {
    end_promise(obstacles.promise, BOBBIN_OK);
    assert_ok(bobbin_unlock(obstacles.guard));
    bobbin_guard_destroy(obstacles.guard);
    bobbin_channel_destroy(obstacles.empty);
    bobbin_channel_destroy(obstacles.full);
}

static int run_range_until_cancelled(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused, (void)begin, (void)end, (void)lane;
    return run_until_cancelled(NULL).status;
}

enum { WAIT_KINDS = 15 };

static int wait_of_kind(int64_t kind) {
    switch (kind) {
    case 0:
        return bobbin_yield();
    case 1:
        return bobbin_wait_frames(100);
    case 2:
        return bobbin_wait_seconds(100);
    case 3:
        return bobbin_wait_real_seconds(100);
    case 4:
        return bobbin_wait_fixed_update();
    case 5:
        return bobbin_wait_end_of_frame();
    case 6:
        return bobbin_wait_until(flag_is_set, &(bool){false});
    case 7:
        return bobbin_await(bobbin_retain(obstacles.promise)).status;
    case 8:
        return bobbin_await_checked(obstacles.promise, NULL);
    case 9:
        return !bobbin_wait_for(obstacles.promise, 100) && bobbin_stopping() ? BOBBIN_CANCELLED : 1;
    case 10:
        return bobbin_lock(obstacles.guard) ? 1 : BOBBIN_CANCELLED;
    case 11:
        return bobbin_receive(obstacles.empty, &(char){0});
    case 12:
        return bobbin_send(obstacles.full, "y");
    case 13:
        return bobbin_for(world.pool, 1000, 1, run_range_until_cancelled, NULL);
    default:
        bobbin_yield();
        return bobbin_yield_if_over_budget();
    }
}

static bobbin_result wait_twice(void *kind) {
    tell_status(wait_of_kind(number_of(kind)));
    tell_status(wait_of_kind(number_of(kind)));
    return bobbin_ok_int(number_of(kind));
}

TEST(every_wait_returns_cancelled_at_the_stop_and_again_afterwards) {
    make_obstacles();
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        const bobbin_task task = start_returning(wait_twice, number(kind));
        bobbin_cancel(task);
        assert_gives(task, kind);
        assert_story("cancelled cancelled");
    }
    free_obstacles();
}

TEST(the_destroy_of_a_loop_returns_from_every_wait) {
    make_obstacles();
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        use_loop((bobbin_loop_options){.frame_budget = 10});
        const bobbin_task task = start_returning(wait_twice, number(kind));
        destroy_loop();
        assert_gives(task, kind);
        assert_story("cancelled cancelled");
    }
    free_obstacles();
}

static bobbin_result cancel_self_then_wait_twice(void *kind) {
    bobbin_cancel(bobbin_self());
    return wait_twice(kind);
}

TEST(a_coroutine_that_is_cancelled_while_it_runs_is_stopped_at_its_next_wait) {
    make_obstacles();
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        assert_gives(start_returning(cancel_self_then_wait_twice, number(kind)), kind);
        assert_story("cancelled cancelled");
    }
    free_obstacles();
}

static bobbin_result borrow_until_cancelled(void *started) {
    const bobbin_result result = run_until_cancelled(started);
    tell("job");
    return result;
}

static bobbin_result try_the_guard(void *guard) {
    const bool is_free = bobbin_try_lock(guard) != NULL;
    return bobbin_ok_int(is_free && bobbin_unlock(guard) == BOBBIN_OK);
}

static struct latch job_started;

static bobbin_result hold_guard_and_children(void *guard) {
    bobbin_defer(tell_word_callback, "deferred");
    bobbin_release(submit(borrow_until_cancelled, &job_started));
    bobbin_lock(guard);
    const int status = bobbin_wait_seconds(100);
    tell("returned");
    tell("free%d", (int)try_the_guard(guard).value.i);
    tell_status(bobbin_unlock(guard));
    return bobbin_fail(status);
}

TEST(guards_are_unlocked_and_descendants_have_ended_before_the_wait_returns) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task task = start_returning(hold_guard_and_children, guard);
    latch_wait(&job_started, 1);
    bobbin_cancel(task);
    assert_ends(task, BOBBIN_CANCELLED);
    assert_story("job returned free1 ok deferred");
    bobbin_guard_destroy(guard);
}

static bobbin_result return_status_of_yields(void *unused) {
    (void)unused;
    int status;
    while ((status = bobbin_yield()) == BOBBIN_OK) {
    }
    return bobbin_fail(status);
}

TEST(a_stop_returns_within_a_tick_and_a_timeout_keeps_its_status) {
    const bobbin_task stopped = start_returning(return_status_of_yields, NULL);
    ticks(2);
    bobbin_cancel(stopped);
    tick();
    assert_true(bobbin_done(stopped));
    assert_ends(stopped, BOBBIN_CANCELLED);
    const bobbin_task late =
        bobbin_start(world.loop, return_status_of_yields, NULL, RETURNING(.timeout = 1e-3));
    assert_status(finish(late).status, BOBBIN_TIMED_OUT);
}

TEST(a_body_whose_delay_is_stopped_never_starts) {
    const bobbin_task task = bobbin_start(world.loop, tell_word, "body", RETURNING(.delay = 5));
    bobbin_cancel(task);
    assert_ends(task, BOBBIN_CANCELLED);
    assert_story("");
}

static bobbin_result yield_for_ever(void *unused) {
    (void)unused;
    bobbin_defer(tell_word_callback, "deferred");
    while (bobbin_yield() != 1) {
    }
    return bobbin_ok();
}

static bobbin_result await_ended_task_for_ever(void *unused) {
    (void)unused;
    bobbin_defer(tell_word_callback, "deferred");
    bobbin_yield();
    while (bobbin_await(NO_TASK).status != 1) {
    }
    return bobbin_ok();
}

static bobbin_result shield_and_yield_for_ever(void *unused) {
    bobbin_shield(true);
    return yield_for_ever(unused);
}

TEST(a_body_that_ignores_its_stop_is_reported_and_ended_in_its_wait) {
    const bobbin_fn bodies[] = {yield_for_ever, await_ended_task_for_ever,
                                shield_and_yield_for_ever};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        use_loop((bobbin_loop_options){0});
        const bobbin_task task =
            bobbin_start(world.loop, bodies[i], NULL, RETURNING(.name = "deaf"));
        destroy_loop();
        assert_report(BOBBIN_INVALID, "deaf: it keeps waiting");
        assert_ends(task, BOBBIN_CANCELLED);
        assert_story("deferred");
    }
}

/* What a C++ destructor does with a task that is not its coroutine's child. */
static bobbin_result cancel_and_await_after_stop(void *other) {
    tell_status(bobbin_wait_seconds(100));
    bobbin_cancel(*(bobbin_task *)other);
    bobbin_result result = bobbin_ok();
    tell_status(bobbin_await_checked(*(bobbin_task *)other, &result));
    return result;
}

TEST(after_the_stop_an_await_of_a_cancelled_task_completes_even_in_the_destroy) {
    for (int destroys = 0; destroys < 2; destroys++) {
        struct latch started = {0};
        bobbin_task job = submit(borrow_until_cancelled, &started);
        latch_wait(&started, 1);
        const bobbin_task task = start_returning(cancel_and_await_after_stop, &job);
        if (destroys)
            destroy_loop();
        bobbin_cancel(task);
        assert_ends(task, BOBBIN_CANCELLED);
        assert_story("cancelled job ok");
    }
}

TEST(after_the_stop_an_await_of_an_ended_task_gives_its_result) {
    bobbin_task ended = start(return_number, number(5));
    const bobbin_task task = start_returning(cancel_and_await_after_stop, &ended);
    bobbin_cancel(task);
    assert_gives(task, 5);
    assert_story("cancelled ok");
}

TEST(a_thread_is_told_if_a_returning_body_awaits_a_coroutine_that_needs_frames) {
    bobbin_task shielded = start(wait_for_ever_shielded, NULL);
    const bobbin_task task = start_returning(cancel_and_await_after_stop, &shielded);
    bobbin_cancel(task);
    assert_misuse(bobbin_await(task).status, BOBBIN_DEADLOCK);
    destroy_loop();
    assert_ends(task, BOBBIN_CANCELLED);
    assert_story("cancelled ok");
}

static bobbin_result await_other_after_stop(void *other) {
    bobbin_yield();
    bobbin_await(bobbin_retain(*(bobbin_task *)other));
    return bobbin_ok_int(1);
}

static bobbin_result start_child_that_awaits_me(void *unused) {
    bobbin_task self = bobbin_self();
    bobbin_release(start_returning(await_other_after_stop, &self));
    return wait_for_ever(unused);
}

TEST(awaits_after_a_stop_that_would_form_a_cycle_do_not_hang_the_destroy) {
    bobbin_task pair[2];
    pair[0] = start_returning(await_other_after_stop, &pair[1]);
    pair[1] = start_returning(await_other_after_stop, &pair[0]);
    const bobbin_task parent = start(start_child_that_awaits_me, NULL);
    destroy_loop();
    assert_gives(pair[0], 1);
    assert_gives(pair[1], 1);
    assert_ends(parent, BOBBIN_CANCELLED);
}

static bobbin_result save_after_stop(void *unused) {
    (void)unused;
    tell_status(bobbin_wait_seconds(100));
    bobbin_shield(true);
    tell_status(bobbin_yield());
    const bobbin_result saved = bobbin_await(submit(return_cancelled, NULL));
    bobbin_shield(false);
    tell_status(bobbin_yield());
    return saved;
}

TEST(under_a_shield_a_body_may_wait_as_usual_after_its_stop) {
    const bobbin_task task = start_returning(save_after_stop, NULL);
    bobbin_cancel(task);
    assert_value(finish(task), 0);
    assert_story("cancelled ok cancelled");
}

static bobbin_result lock_after_stop(void *guard) {
    bobbin_yield();
    bobbin_shield(true);
    const bool locked = bobbin_lock(guard) != NULL;
    return bobbin_ok_int(locked && bobbin_unlock(guard) == BOBBIN_OK);
}

TEST(in_the_destroy_a_shield_still_allows_a_wait_that_completes_at_once) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    const bobbin_task task = start_returning(lock_after_stop, guard);
    destroy_loop();
    assert_gives(task, 1);
    bobbin_guard_destroy(guard);
}

static bobbin_result await_late_wake(void *subject) {
    return bobbin_await(bobbin_retain(*(bobbin_task *)subject));
}

TEST(a_stop_does_not_return_while_a_wake_is_on_its_way) {
    struct hold_up hold;
    prepare_late_wake(&hold);
    const bobbin_task task = start_returning(await_late_wake, &hold.subject);
    begin_late_wake(&hold);
    bobbin_cancel(task);
    tick();
    assert_pending(task);
    end_hold_up(&hold);
    assert_ends(task, BOBBIN_CANCELLED);
}

/* ---- bobbin_cancel_and_wait ---- */

static bobbin_result end_task_while_holding_guard(void *other) {
    bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_lock(guard);
    tell_status(bobbin_cancel_and_wait(*(bobbin_task *)other));
    tell("stopping%d", bobbin_stopping());
    tell_status(bobbin_unlock(guard));
    bobbin_guard_destroy(guard);
    tell_status(bobbin_yield());
    return bobbin_fail(BOBBIN_CANCELLED);
}

static bobbin_result open_gate(void *gate) {
    latch_raise(&((struct gate *)gate)->opened);
    return bobbin_ok();
}

TEST(no_stop_interrupts_cancel_and_wait_and_it_needs_no_frame) {
    for (int returns = 0; returns < 2; returns++) {
        struct gate gate = {0};
        bobbin_task job = submit(pass_gate, &gate);
        latch_wait(&gate.entered, 1);
        const bobbin_task task = bobbin_start(world.loop, end_task_while_holding_guard, &job,
                                              WITH(.stop_returns = returns));
        bobbin_cancel(task);
        ticks(2);
        assert_story("");
        const bobbin_task opener = launch(AS_THREAD, open_gate, &gate);
        assert_ends(task, BOBBIN_CANCELLED);
        assert_story(returns ? "ok stopping0 ok cancelled" : "ok stopping0 ok");
        assert_gives(job, 1);
        assert_ends(opener, BOBBIN_OK);
    }
}

static bobbin_result end_task(void *other) {
    return bobbin_fail(bobbin_cancel_and_wait(*(bobbin_task *)other));
}

TEST(cancel_and_wait_borrows_the_task_under_every_kind_of_caller) {
    FOR_EACH_CALLER(caller) {
        bobbin_task victim = start(wait_for_ever, NULL);
        assert_ok(finish(launch(caller, end_task, &victim)).status);
        assert_true(bobbin_done(victim));
        assert_ends(victim, BOBBIN_CANCELLED);
    }
}

TEST(a_threads_await_does_not_resume_an_uncancelled_coroutine_from_cancel_and_wait) {
    bobbin_task victim = start(wait_for_ever, NULL);
    const bobbin_task ender = start(end_task, &victim);
    assert_ends(bobbin_retain(victim), BOBBIN_CANCELLED);
    assert_pending(ender);
    assert_ok(finish(ender).status);
    bobbin_release(victim);
}

static bobbin_result have_child_end_me(void *unused) {
    (void)unused;
    bobbin_task self = bobbin_self();
    return bobbin_ok_int(bobbin_await(start(end_task, &self)).status);
}

TEST(cancel_and_wait_refuses_the_callers_own_parent_and_leaves_it_running) {
    assert_gives(start(have_child_end_me, NULL), BOBBIN_DEADLOCK);
    assert_report(BOBBIN_DEADLOCK, "bobbin_cancel_and_wait");
}

static void end_task_in_drop(void *other) {
    tell_status(end_task(other).status);
}

static bobbin_result run_drop_that_ends(void *other) {
    bobbin_release(
        bobbin_start(world.loop, return_pointer, other, WITH(.drop_arg = end_task_in_drop)));
    return bobbin_ok();
}

TEST(cancel_and_wait_in_a_drop_unwinds_a_coroutine_unless_another_is_running) {
    bobbin_task victim = start(wait_for_ever, "unwound");
    run_drop_that_ends(&victim);
    assert_story("unwound ok");
    assert_ends(victim, BOBBIN_CANCELLED);

    victim = start(wait_for_ever, NULL);
    assert_ends(start(run_drop_that_ends, &victim), BOBBIN_OK);
    assert_report(BOBBIN_DEADLOCK, "bobbin_cancel_and_wait");
    assert_story("deadlock");
    assert_ends(victim, BOBBIN_CANCELLED);
}

/* ---- Generators ---- */

static bobbin_generator *returning_generator(bobbin_fn fn, void *arg) {
    return bobbin_generator_create_with(fn, arg, &(bobbin_generator_options){.stop_returns = true});
}

static bobbin_result count_until_destroyed(void *unused) {
    (void)unused;
    bobbin_defer(tell_word_callback, "deferred");
    int64_t count = 0;
    while (bobbin_generator_yield((bobbin_value){.i = count}) == BOBBIN_OK)
        count++;
    tell_status(bobbin_generator_yield((bobbin_value){.i = -1}));
    return bobbin_ok_int(count);
}

TEST(destroying_a_generator_early_returns_from_its_yield) {
    bobbin_generator *generator = returning_generator(count_until_destroyed, NULL);
    bobbin_value value;
    for (int i = 0; i < 3; i++)
        assert_true(bobbin_generator_next(generator, &value));
    assert_value(bobbin_generator_destroy(generator), 2);
    assert_int_equal(value.i, 2);
    assert_story("cancelled deferred");
}

TEST(destroying_a_generator_that_has_not_started_runs_nothing) {
    assert_status(bobbin_generator_destroy(returning_generator(tell_word, "body")).status,
                  BOBBIN_CANCELLED);
    assert_story("");
}

static bobbin_result generate_for_ever(void *unused) {
    (void)unused;
    bobbin_defer(tell_word_callback, "deferred");
    while (bobbin_generator_yield((bobbin_value){0}) != 1) {
    }
    return bobbin_ok();
}

TEST(a_generator_that_ignores_its_destroy_is_reported_and_ended_in_its_yield) {
    bobbin_generator *generator = returning_generator(generate_for_ever, NULL);
    assert_true(bobbin_generator_next(generator, NULL));
    assert_misuse_on_stderr(bobbin_generator_destroy(generator).status == BOBBIN_CANCELLED);
    assert_story("deferred");
}

TEST(generator_options_with_a_reserved_word_are_refused) {
    assert_misuse_on_stderr(
        bobbin_generator_create_with(tell_word, NULL,
                                     &(bobbin_generator_options){.reserved = {1}}) == NULL);
}

static bobbin_result wait_while_destroyed(void *unused) {
    (void)unused;
    bobbin_generator_yield((bobbin_value){0});
    return bobbin_fail(bobbin_yield());
}

static bobbin_result step_and_destroy(void *unused) {
    (void)unused;
    bobbin_generator *generator = returning_generator(wait_while_destroyed, NULL);
    bobbin_generator_next(generator, NULL);
    return bobbin_generator_destroy(generator);
}

TEST(a_generator_may_wait_while_it_is_destroyed_only_if_its_coroutines_stop_returns) {
    assert_ok(finish(start_returning(step_and_destroy, NULL)).status);
    assert_ends(start(step_and_destroy, NULL), BOBBIN_WRONG_THREAD);
    assert_report(BOBBIN_WRONG_THREAD, "cannot wait");
}

static bobbin_result drain_yields(void *unused) {
    (void)unused;
    bobbin_generator *generator = bobbin_generator_create(return_status_of_yields, NULL, 0);
    tell("next%d", bobbin_generator_next(generator, NULL));
    return bobbin_generator_destroy(generator);
}

TEST(a_stop_returns_into_the_generator_that_the_coroutine_waits_in) {
    const bobbin_task task = start_returning(drain_yields, NULL);
    bobbin_cancel(task);
    assert_ends(task, BOBBIN_CANCELLED);
    assert_story("next0");
}
