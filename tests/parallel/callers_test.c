/* A callback of any parallel call behaves as if the caller had run it, on whichever thread. */
#include "parallel/algorithms.h"
#include "task/store.h"

#include <fenv.h>

static void assert_trial(enum caller caller, bobbin_fn fn, struct trial *trial, int status) {
    assert_status(finish(launch(caller, fn, trial)).status, status);
    if (trial->has_failed)
        fail_msg("algorithm %d, called as %d", trial->algorithm, caller);
}

static bool is_join(enum algorithm algorithm) {
    return algorithm == BY_JOIN || algorithm == BY_DEEP_JOIN;
}

/* ---- The floating-point mode ---- */

static void expect_rounding_down(struct trial *trial) {
    if (fegetround() != FE_DOWNWARD)
        trial->has_failed = true;
}

static bobbin_result run_rounding_down(void *trial) {
    fesetround(FE_DOWNWARD);
    const int status = trial_run(trial);
    expect_rounding_down(trial);
    fesetround(FE_TONEAREST);
    return bobbin_fail(status);
}

static bobbin_result meet_and_give_rounding(void *arrivals) {
    latch_raise(arrivals);
    latch_wait(arrivals, 2);
    return bobbin_ok_int(fegetround());
}

static void assert_both_workers_round_to_nearest(void) {
    struct latch arrivals = {0};
    const bobbin_task other = submit(meet_and_give_rounding, &arrivals);
    assert_value(await_unaided(submit(meet_and_give_rounding, &arrivals)), FE_TONEAREST);
    assert_gives(other, FE_TONEAREST);
}

TEST(callbacks_run_in_their_callers_floating_point_mode_and_workers_keep_their_own) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        FOR_EACH_CALLER(caller) {
            struct trial trial = {algorithm, expect_rounding_down, .needs_two_threads = true};
            assert_trial(caller, run_rounding_down, &trial, BOBBIN_OK);
        }
        assert_both_workers_round_to_nearest();
    }
}

static int fail_unless_rounding_down(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused, (void)begin, (void)end, (void)lane;
    return fegetround() != FE_DOWNWARD;
}

TEST(a_submitted_parallel_for_runs_in_the_mode_of_its_submitter) {
    use_workers(2);
    fesetround(FE_DOWNWARD);
    const bobbin_task task =
        bobbin_submit_for(world.pool, 9, 1, fail_unless_rounding_down, NULL, NULL);
    fesetround(FE_TONEAREST);
    assert_ok(await_unaided(task).status);
    assert_both_workers_round_to_nearest();
}

/* ---- Parents ---- */

static void start_a_follower(struct trial *trial) {
    bobbin_release(
        bobbin_submit(world.pool, return_number, NULL, WITH(AFTER(*(bobbin_task *)trial->data))));
}

TEST(a_task_that_a_callback_starts_has_the_callers_parent_and_does_not_hold_up_the_call) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        bobbin_task event = promise(), owner = group();
        struct trial trial = {algorithm, start_a_follower, .needs_two_threads = true,
                              .data = &event};
        assert_ok(await_unaided(
                      bobbin_submit(world.pool, trial_run_as_task, &trial, WITH(.group = owner)))
                      .status);
        bobbin_close(owner);
        assert_pending(owner);
        end_promise(event, BOBBIN_OK);
        assert_ends(owner, BOBBIN_OK);
    }
}

static void expect_self(struct trial *trial) {
    if (bobbin_self().record != trial->data)
        trial->has_failed = true;
}

static bobbin_result run_noting_self(void *arg) {
    struct trial *trial = arg;
    trial->data = bobbin_self().record;
    return trial_run_as_task(trial);
}

TEST(a_callback_is_part_of_the_calling_task) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        for (enum caller caller = AS_THREAD; caller < AS_COROUTINE; caller++)
            assert_trial(caller, run_noting_self,
                         &(struct trial){algorithm, expect_self, .needs_two_threads = true},
                         BOBBIN_OK);
    }
}

/* ---- Cancellation and shields ---- */

static void cancel_the_caller(struct trial *trial) {
    bobbin_cancel(*(bobbin_task *)trial->data);
}

static bobbin_result run_knowing_self(void *arg) {
    struct trial *trial = arg;
    bobbin_task self = bobbin_self();
    trial->data = &self;
    return trial_run_as_task(trial);
}

TEST(a_cancel_stops_every_call_but_a_join) {
    FOR_EACH_ALGORITHM(algorithm) {
        for (enum caller caller = AS_JOB; caller < AS_COROUTINE; caller++)
            assert_trial(caller, run_knowing_self,
                         &(struct trial){algorithm, .probe = cancel_the_caller},
                         is_join(algorithm) ? BOBBIN_OK : BOBBIN_CANCELLED);
    }
}

/* A shield ends with its callback, except among the comparisons of one serial step of a sort. */
static void expect_shield_then_flip_it(struct trial *trial, bool is_on) {
    if (bobbin_shield(trial->algorithm == BY_SORT ? is_on : !is_on) != is_on)
        trial->has_failed = true;
}

static void cancel_and_drop_the_shield(struct trial *trial) {
    cancel_the_caller(trial);
    expect_shield_then_flip_it(trial, true);
}

static bobbin_result run_shielded(void *arg) {
    struct trial *trial = arg;
    bobbin_shield(true);
    const bobbin_result result = run_knowing_self(trial);
    expect_shield_then_flip_it(trial, true);
    return result;
}

TEST(a_shielded_call_runs_to_its_end_and_every_callback_begins_shielded) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        for (enum caller caller = AS_JOB; caller < CALLER_KINDS; caller++)
            assert_trial(
                caller, run_shielded,
                &(struct trial){algorithm, cancel_and_drop_the_shield, .needs_two_threads = true},
                BOBBIN_OK);
    }
}

static void raise_the_shield(struct trial *trial) {
    expect_shield_then_flip_it(trial, false);
}

static bobbin_result run_then_probe(void *arg) {
    struct trial *trial = arg;
    const int status = trial_run(trial);
    trial->probe(trial);
    return bobbin_fail(status);
}

TEST(a_shield_that_a_callback_leaves_on_covers_only_that_callback) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        FOR_EACH_CALLER(caller) {
            assert_trial(caller, run_then_probe,
                         &(struct trial){algorithm, raise_the_shield, .needs_two_threads = true},
                         BOBBIN_OK);
        }
    }
}

static void wait_to_be_cancelled(struct trial *trial) {
    run_until_cancelled(trial->data);
}

static bobbin_result run_then_overwrite_the_trial(void *arg) {
    struct trial trial = *(const struct trial *)arg;
    const int status = trial_run(&trial);
    trial.probe = NULL;
    return bobbin_ok_int(status);
}

TEST(a_stop_returns_to_a_coroutine_only_after_its_callbacks_have) {
    FOR_EACH_ALGORITHM(algorithm) {
        struct latch began = {0};
        struct trial trial = {algorithm, wait_to_be_cancelled, .data = &began};
        const bobbin_task task = bobbin_start(world.loop, run_then_overwrite_the_trial, &trial,
                                              WITH(.stop_returns = true));
        latch_wait(&began, 1);
        bobbin_cancel(task);
        assert_value(finish(task), is_join(algorithm) ? BOBBIN_OK : BOBBIN_CANCELLED);
    }
}

/* ---- Priorities ---- */

static void expect_low_priority(struct trial *trial) {
    if (thread_state_priority(&task_thread_in(world.pool)->base) != PRIORITY_LOW)
        trial->has_failed = true;
}

TEST(callbacks_have_the_priority_of_the_calling_job_or_coroutine) {
    use_workers(2);
    const bobbin_options low = {.priority = BOBBIN_LOW};
    FOR_EACH_ALGORITHM(algorithm) {
        struct trial in_job = {algorithm, expect_low_priority, .needs_two_threads = true},
                     in_coroutine = in_job;
        assert_ok(finish(bobbin_submit(world.pool, trial_run_as_task, &in_job, &low)).status);
        assert_ok(finish(bobbin_start(world.loop, trial_run_as_task, &in_coroutine, &low)).status);
        assert_false(in_job.has_failed || in_coroutine.has_failed);
    }
}

struct overtaking {
    atomic_bool is_submitted;
    struct latch began;
    atomic_size_t callbacks_after;
};

/* A thread gives way for a limited time, so this waits while the urgent job's thread starts. */
static void submit_an_urgent_job(struct trial *trial) {
    struct overtaking *overtaking = trial->data;
    if (!atomic_exchange(&overtaking->is_submitted, true))
        bobbin_release(bobbin_submit(world.pool, raise_latch, &overtaking->began,
                                     WITH(.priority = BOBBIN_HIGH)));
    else if (overtaking->callbacks_after == 0)
        settle();
    overtaking->callbacks_after += latch_count(&overtaking->began);
}

TEST(a_call_on_the_only_worker_gives_way_to_a_more_urgent_job_between_its_pieces) {
    use_workers(1);
    for (enum algorithm algorithm = BY_FOR; algorithm < ALGORITHMS; algorithm++) {
        struct overtaking overtaking = {0};
        struct trial trial = {algorithm, submit_an_urgent_job, .data = &overtaking};
        const bobbin_task call = submit(trial_run_as_task, &trial);
        latch_wait(&overtaking.began, 1); /* polling here would hold up settle() */
        assert_ok(await_unaided(call).status);
        assert_true(overtaking.callbacks_after > 0);
    }
}

/* ---- Guards ---- */

static void lock_once_elsewhere(struct trial *trial) {
    _Atomic(bobbin_guard *) *untaken = trial->data;
    bobbin_guard *guard = on_test_thread() ? NULL : atomic_exchange(untaken, NULL);
    if (guard)
        bobbin_lock(guard);
}

TEST(a_guard_that_a_callback_leaves_locked_on_another_thread_is_reported_and_unlocked) {
    use_workers(2);
    FOR_EACH_ALGORITHM(algorithm) {
        bobbin_guard *guard = bobbin_guard_create(world.pool, NULL, 1);
        _Atomic(bobbin_guard *) untaken = guard;
        struct trial trial = {algorithm, lock_once_elsewhere, .needs_two_threads = true,
                              .data = &untaken};
        assert_ends(submit(trial_run_as_task, &trial), BOBBIN_OK);
        assert_report(BOBBIN_INVALID, "guard locked");
        bobbin_guard_destroy(guard);
    }
}

/* ---- Clean-ups ---- */

static void count_on_the_loop_thread(struct trial *trial) {
    ++*(size_t *)trial->data;
    if (!on_test_thread())
        trial->has_failed = true;
}

static void run_in_cleanup(void *arg) {
    struct trial *trial = arg;
    if (trial_run(trial) != BOBBIN_OK)
        trial->has_failed = true;
}

static bobbin_result defer_a_trial_and_stop(void *trial) {
    bobbin_defer(run_in_cleanup, trial);
    bobbin_cancel(bobbin_self());
    return wait_for_ever(NULL);
}

TEST(a_clean_up_runs_every_callback_itself_even_though_its_coroutine_is_cancelled) {
    FOR_EACH_ALGORITHM(algorithm) {
        size_t calls = 0;
        struct trial trial = {algorithm, count_on_the_loop_thread, .data = &calls};
        assert_trial(AS_COROUTINE, defer_a_trial_and_stop, &trial, BOBBIN_CANCELLED);
        assert_true(calls >= 2);
        assert_int_equal(trial.items_read, algorithm == BY_PIPELINE ? 13 : 0);
    }
}

/* ---- A loop thread that waits in the call ---- */

struct request {
    bobbin_task coroutine;
    bool cancels_first;
    atomic_bool is_taken;
    int status;
};

static void await_the_coroutine_once_elsewhere(struct trial *trial) {
    struct request *request = trial->data;
    if (on_test_thread() || latch_count(&trial->arrivals) < 2 ||
        atomic_exchange(&request->is_taken, true))
        return;
    if (request->cancels_first)
        bobbin_cancel(request->coroutine);
    request->status = bobbin_await(request->coroutine).status;
}

static int await_in_a_callback(enum algorithm algorithm, struct request *request) {
    struct trial trial = {algorithm, await_the_coroutine_once_elsewhere, .needs_two_threads = true,
                          .data = request};
    assert_ok(trial_run(&trial));
    return request->status;
}

TEST(a_callback_that_awaits_a_coroutine_of_the_calling_thread_is_told_of_the_deadlock) {
    use_workers(1);
    FOR_EACH_ALGORITHM(algorithm) {
        struct request request = {.coroutine = start(wait_frames, number(1))};
        assert_status(await_in_a_callback(algorithm, &request), BOBBIN_DEADLOCK);
        assert_report(BOBBIN_DEADLOCK, "parallel call");
        assert_ok(finish(request.coroutine).status);
    }
}

TEST(a_callback_can_await_a_stopped_coroutine_of_the_calling_thread) {
    use_workers(1);
    FOR_EACH_ALGORITHM(algorithm) {
        struct request request = {.coroutine = start(wait_for_ever, NULL), .cancels_first = true};
        assert_status(await_in_a_callback(algorithm, &request), BOBBIN_CANCELLED);
    }
}
