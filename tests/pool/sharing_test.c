/* One pool under many threads and many jobs, and several pools together. */
#include "support/test.h"

TEST(ten_million_released_jobs_use_the_memory_of_those_alive) {
    const size_t count = scaled(10000000), most_alive = 20000;
    const uint64_t before = pool_bytes();
    atomic_size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 1024 == 0)
            WAIT_UNTIL(i - runs < most_alive);
        bobbin_release(submit(count_run, &runs));
    }
    wait_for_no_tasks();
    assert_int_equal(runs, count);
    assert_in_range(pool_bytes(), 0, before + (64 << 20));
}

TEST(jobs_that_their_waiter_ran_leave_nothing_behind_in_the_queues) {
    hold_workers();
    const uint64_t before = pool_bytes();
    for (size_t i = scaled(2000000); i > 0; i--)
        assert_gives(submit(return_number, number(1)), 1);
    assert_in_range(pool_bytes(), 0, before + (256 << 10));
    release_workers();
}

enum { JOBS_A_THREAD = 50 };
static atomic_size_t foreign_runs;

static void *submit_and_exit(void *last) {
    for (int i = 1; i < JOBS_A_THREAD; i++)
        bobbin_release(submit(count_run, &foreign_runs));
    *(bobbin_task *)last = submit(count_run, &foreign_runs);
    return NULL;
}

TEST(jobs_outlive_the_foreign_threads_that_submitted_them) {
    enum { THREADS = 16 };
    const size_t waves = 2 + scaled(60);
    for (size_t wave = 0; wave < waves; wave++) {
        pthread_t threads[THREADS];
        bobbin_task last[THREADS];
        if (wave % 2)
            hold_workers();
        for (size_t i = 0; i < THREADS; i++)
            assert_int_equal(pthread_create(&threads[i], NULL, submit_and_exit, &last[i]), 0);
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        if (wave % 2)
            release_workers();
        for (size_t i = 0; i < THREADS; i++)
            assert_ends(last[i], BOBBIN_OK);
    }
    wait_for_no_tasks();
    assert_int_equal(foreign_runs, waves * THREADS * JOBS_A_THREAD);
}

struct survivor {
    bobbin_pool *pool;
    struct gate gate;
};

static bobbin_result outlive_a_pool(void *arg) {
    struct survivor *survivor = arg;
    bobbin_await(bobbin_submit(survivor->pool, return_number, NULL, NULL));
    pass_gate(&survivor->gate);
    return bobbin_await(bobbin_submit(survivor->pool, return_number, number(2), NULL));
}

TEST(a_thread_that_outlives_one_pool_can_use_the_next) {
    struct survivor survivor = {.pool = make_pool((bobbin_pool_options){0})};
    bobbin_task thread = launch(AS_THREAD, outlive_a_pool, &survivor);
    latch_wait(&survivor.gate.entered, 1);
    bobbin_pool_destroy(survivor.pool);
    survivor.pool = make_pool((bobbin_pool_options){0});
    latch_raise(&survivor.gate.opened);
    assert_gives(thread, 2);
    bobbin_pool_destroy(survivor.pool);
}

static bobbin_pool *pools[3];

static void make_pools(void) {
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        pools[i] = make_pool((bobbin_pool_options){.workers = 1});
}

static void destroy_pools(void) {
    for (size_t i = 0; i < COUNT_OF(pools); i++)
        bobbin_pool_destroy(pools[i]);
}

static bobbin_result hop_between_pools(void *hops) {
    const int64_t left = number_of(hops);
    if (left == 0)
        return bobbin_ok();
    bobbin_pool *next = pools[(size_t)left % COUNT_OF(pools)];
    return then_add(number(1),
                    bobbin_await(bobbin_submit(next, hop_between_pools, number(left - 1), NULL)));
}

TEST(jobs_of_several_pools_await_each_other) {
    make_pools();
    bobbin_task callers[CALLER_KINDS];
    FOR_EACH_CALLER(caller) {
        callers[caller] = launch(caller, hop_between_pools, number(30));
    }
    FOR_EACH_CALLER(caller) {
        assert_value(finish(callers[caller]), 30);
    }
    destroy_pools();
}

TEST(continuations_combinations_and_groups_span_pools) {
    make_pools();
    bobbin_task owner = group(), first = bobbin_promise(pools[0], NULL);
    bobbin_task second =
        bobbin_then(bobbin_retain(first), pools[1], then_add, number(1), WITH(.group = owner));
    bobbin_task third =
        bobbin_submit(pools[2], return_number, number(3), WITH(AFTER(second), .group = owner));
    bobbin_task all = bobbin_all((bobbin_task[]){first, second, third}, 3);
    bobbin_task stuck = bobbin_promise(pools[2], WITH(.group = owner));

    end_promise(first, BOBBIN_OK);

    assert_ends(all, BOBBIN_OK);
    assert_gives(second, 1);
    assert_gives(third, 3);
    bobbin_cancel(owner);
    assert_ends(stuck, BOBBIN_CANCELLED);
    assert_ends(owner, BOBBIN_CANCELLED);
    destroy_pools();
}

TEST(a_waiter_does_not_follow_an_input_into_a_pool_that_may_be_destroyed) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    struct gate gate = {0};
    hold_workers();
    bobbin_task ended = bobbin_resolved(other, bobbin_ok()), slow = submit(pass_gate, &gate);
    bobbin_task foreign = bobbin_all((bobbin_task[]){ended, slow}, 2);
    bobbin_task own = bobbin_resolved(world.pool, bobbin_ok());
    bobbin_task awaited = bobbin_all((bobbin_task[]){own, foreign}, 2);
    bobbin_task waiter = launch(AS_THREAD, await_argument, &awaited);
    settle();

    bobbin_cancel(foreign);
    bobbin_pool_destroy(other);

    latch_raise(&gate.opened);
    release_workers();
    assert_status(finish(waiter).status, BOBBIN_CANCELLED);
    assert_ends(slow, BOBBIN_OK);
    bobbin_release(own);
}

static int count_items(void *runs, size_t begin, size_t end, unsigned lane) {
    atomic_fetch_add((atomic_size_t *)runs, end - begin);
    return lane > 1;
}

static void loop_on_another_pool(void *runs) {
    if (bobbin_for(pools[1], 1000, 1, count_items, runs) != BOBBIN_OK)
        tell("lane-of-the-wrong-pool");
}

static bobbin_result fork_on_another_pool(void *runs) {
    bobbin_join(pools[0], loop_on_another_pool, runs, loop_on_another_pool, runs);
    return bobbin_ok();
}

TEST(a_job_may_fork_and_loop_on_other_pools) {
    make_pools();
    atomic_size_t runs = 0;
    FOR_EACH_CALLER(caller) {
        assert_ok(finish(launch(caller, fork_on_another_pool, &runs)).status);
    }
    assert_int_equal(runs, 2000 * CALLER_KINDS);
    assert_story("");
    destroy_pools();
}

static bobbin_result use_a_private_pool(void *value) {
    bobbin_pool *pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1});
    const bobbin_result result = bobbin_await(bobbin_submit(pool, return_number, value, NULL));
    bobbin_pool_destroy(pool);
    return result;
}

TEST(any_caller_may_create_and_destroy_a_pool_of_its_own) {
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, use_a_private_pool, number(5))), 5);
    }
}

TEST(a_pool_may_go_once_a_job_of_another_has_woken_from_awaiting_its_task) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    bobbin_task event = bobbin_promise(other, NULL);
    bobbin_retain(event);
    bobbin_task waiter = submit(await_argument, &event);
    settle();
    assert_ok(bobbin_resolve(event, bobbin_ok_int(7)));
    bobbin_release(event);
    assert_value(await_unaided(waiter), 7);
    bobbin_pool_destroy(other);
}

static bobbin_task dropped_with_word(bobbin_pool *pool, const char *word) {
    bobbin_task task = bobbin_promise(pool, WITH(.drop_result = tell_word_callback));
    assert_ok(bobbin_resolve(task, bobbin_ok_ptr((void *)word)));
    return task;
}

TEST(a_destroy_makes_its_drops_and_reports_though_another_pool_borrows_a_task) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    const bobbin_task inputs[] = {promise(), dropped_with_word(other, "dropped")};
    bobbin_resolved(other, bobbin_fail(7));
    bobbin_task all = bobbin_all(inputs, 2);

    bobbin_pool_destroy(other);

    assert_story("dropped");
    assert_true(report_is_waiting());
    assert_report(7, "nobody awaited it");
    end_promise(inputs[0], BOBBIN_OK);
    assert_ends(all, BOBBIN_OK);
}

TEST(a_destroy_puts_off_its_drops_while_another_pool_owns_a_result) {
    bobbin_pool *other = make_pool((bobbin_pool_options){.workers = 1});
    dropped_with_word(other, "held");
    bobbin_task follower = bobbin_then_on_loop(dropped_with_word(other, "taken"), world.loop,
                                               then_tell, "follower", NULL);

    bobbin_pool_destroy(other);

    assert_story("");
    assert_string_equal(finish(follower).value.ptr, "taken");
    assert_story("follower held");
}
