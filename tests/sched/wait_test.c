/* What a waiting thread runs, what it never runs, and which thread replaces it. */
#include "support/test.h"

#include "sched/registry.h"
#include "task/pool_state.h"

#include <time.h>

static bobbin_result await_a_deeper_job(void *depth) {
    if (number_of(depth) == 0)
        return bobbin_ok();
    return then_add(number(1),
                    bobbin_await(submit(await_a_deeper_job, number(number_of(depth) - 1))));
}

TEST(with_one_worker_jobs_can_await_jobs_two_hundred_deep) {
    use_workers(1);
    assert_value(await_unaided(submit(await_a_deeper_job, number(200))), 200);
}

TEST(a_chain_of_a_hundred_thousand_awaits_overflows_no_stack) {
    const int64_t depth = 2000 + (int64_t)scaled(98000);
    /* With no cap in the way, since how often a thief splits the chain is up to chance. */
    use_pool((bobbin_pool_options){.spare_threads = 100000});
    assert_gives(submit(await_a_deeper_job, number(depth)), depth);
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, await_a_deeper_job, number(depth))), depth);
    }
}

struct waiting_jobs {
    bobbin_task event;
    struct latch arrived;
};

static bobbin_result await_the_event(void *arg) {
    struct waiting_jobs *waiting = arg;
    latch_raise(&waiting->arrived);
    return bobbin_await(bobbin_retain(waiting->event));
}

static void run_waiting_jobs(unsigned size) {
    struct waiting_jobs waiting = {promise(), {0}};
    bobbin_task jobs = group();
    for (unsigned i = 0; i < size; i++)
        assert_ok(bobbin_spawn(jobs, await_the_event, &waiting));
    latch_wait(&waiting.arrived, size);
    assert_ok(bobbin_spawn(jobs, resolve_argument, &waiting.event));
    bobbin_close(jobs);
    assert_ok(await_unaided(jobs).status);
    bobbin_release(waiting.event);
}

TEST(with_one_worker_a_thousand_jobs_can_await_a_promise_that_a_later_job_resolves) {
    use_workers(1);
    const unsigned size = (unsigned)scaled(1000);
    run_waiting_jobs(size);
    if (size > 256)
        assert_report(ANY_STATUS, "spare");
}

TEST(the_cap_on_spare_threads_is_soft_and_passing_it_is_reported_once) {
    use_pool((bobbin_pool_options){.workers = 1, .spare_threads = 4});
    run_waiting_jobs(3);
    assert_no_reports();
    run_waiting_jobs(12);
    run_waiting_jobs(16);
    assert_report(ANY_STATUS, "spare");
}

TEST(idle_spare_threads_retire) {
    use_workers(1);
    run_waiting_jobs(6);
    assert_true(bobbin_pool_stats(world.pool).threads >= 1);
    testing_clock_freeze();
    while (bobbin_pool_stats(world.pool).threads > 1) {
        testing_clock_advance(60);
        nap();
    }
    assert_value(await_unaided(submit(return_number, number(1))), 1);
}

static atomic_uint running_now, most_at_once;

static bobbin_result count_running_jobs(void *unused) {
    (void)unused;
    const unsigned running = atomic_fetch_add(&running_now, 1) + 1;
    if (running > most_at_once)
        most_at_once = running;
    nap();
    atomic_fetch_sub(&running_now, 1);
    return bobbin_ok();
}

TEST(once_the_waits_are_over_no_more_jobs_run_at_once_than_there_are_workers) {
    use_workers(2);
    run_waiting_jobs(8);
    bobbin_task jobs = group();
    for (int i = 0; i < 200; i++)
        assert_ok(bobbin_spawn(jobs, count_running_jobs, NULL));
    bobbin_close(jobs);
    assert_ok(await_unaided(jobs).status);
    assert_in_range(most_at_once, 1, 2);
}

static pthread_mutex_t contested = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holding_the_mutex;

static bobbin_result want_the_mutex(void *unused) {
    (void)unused;
    if (holding_the_mutex)
        return bobbin_fail(EDEADLK);
    pthread_mutex_lock(&contested);
    pthread_mutex_unlock(&contested);
    return bobbin_ok();
}

static bobbin_result await_with_the_mutex_held(void *blocking) {
    pthread_mutex_lock(&contested);
    holding_the_mutex = true;
    bobbin_release(submit(want_the_mutex, NULL));
    bobbin_task child =
        bobbin_submit(world.pool, count_running_jobs, NULL, WITH(.blocking = number_of(blocking)));
    bobbin_release(submit(want_the_mutex, NULL));
    const bobbin_result result = bobbin_await(child);
    holding_the_mutex = false;
    pthread_mutex_unlock(&contested);
    return result;
}

TEST(a_job_that_waits_with_a_mutex_held_never_runs_the_jobs_that_want_it) {
    for (int64_t round = 0; round < 40; round++) {
        if (round == 20)
            use_workers(1);
        bobbin_task jobs = group();
        assert_ok(bobbin_spawn(jobs, await_with_the_mutex_held, number(round % 2)));
        assert_ends(jobs, BOBBIN_OK);
    }
}

TEST(a_short_wait_is_not_delayed_by_a_long_job_that_is_queued) {
    struct gate long_job = {0};
    hold_workers();
    bobbin_task before = submit(pass_gate, &long_job), short_job = submit(return_number, number(1));
    bobbin_task after = submit(pass_gate, &long_job);

    assert_gives(short_job, 1);
    assert_ends(launch(AS_THREAD, count_running_jobs, NULL), BOBBIN_OK);

    assert_int_equal(latch_count(&long_job.entered), 0);
    latch_raise(&long_job.opened);
    release_workers();
    assert_ends(before, BOBBIN_OK);
    assert_ends(after, BOBBIN_OK);
}

TEST(a_waiter_runs_the_job_its_after_tasks_and_a_groups_members_but_nothing_else) {
    hold_workers();
    bobbin_task owner = group();
    assert_ok(bobbin_spawn(owner, tell_word, "member"));
    bobbin_task unrelated = submit(tell_word, "unrelated"), first = submit(tell_word, "first");
    assert_ok(bobbin_spawn(owner, tell_word, "member"));

    assert_ends(
        bobbin_submit(world.pool, tell_word, "second", WITH(AFTER(first), .take_after = true)),
        BOBBIN_OK);
    assert_ends(owner, BOBBIN_OK);

    assert_story("first second member member");
    release_workers();
    assert_ends(unrelated, BOBBIN_OK);
}

static bobbin_result fill_half_a_megabyte(void *depth) {
    volatile char block[512 << 10];
    for (size_t i = sizeof block; i > 0; i -= 1024)
        block[i - 1] = 1;
    if (number_of(depth) == 0)
        return bobbin_ok();
    return then_add(number(block[1023]), fill_half_a_megabyte(number(number_of(depth) - 1)));
}

TEST(pool_threads_get_the_stack_size_that_was_asked_for) {
    use_pool((bobbin_pool_options){.stack_size = 24 << 20});
    assert_value(await_unaided(launch(AS_JOB, fill_half_a_megabyte, number(24))), 24);
    assert_value(await_unaided(launch(AS_BLOCKING_JOB, fill_half_a_megabyte, number(24))), 24);
}

struct late_member {
    bobbin_task group;
    struct latch began, ran;
};

static bobbin_result spawn_a_member_and_stay(void *arg) {
    struct late_member *late = arg;
    latch_raise(&late->began);
    settle();
    bobbin_spawn(late->group, raise_latch, &late->ran);
    latch_wait(&late->ran, 1);
    return bobbin_ok();
}

TEST(a_waiter_that_fell_asleep_runs_a_member_that_comes_while_every_worker_is_busy) {
    use_workers(1);
    struct late_member late = {.group = group()};
    assert_ok(bobbin_spawn(late.group, spawn_a_member_and_stay, &late));
    latch_wait(&late.began, 1);
    assert_ends(late.group, BOBBIN_OK);
    assert_int_equal(latch_count(&late.ran), 1);
}

TEST(the_cap_on_spare_threads_holds_while_any_pool_thread_is_running) {
    use_pool((bobbin_pool_options){.workers = 2, .spare_threads = 1});
    never_search_for_deadlock();
    struct gate gate = {0};
    bobbin_task running = submit(pass_gate, &gate);
    latch_wait(&gate.entered, 1);
    bobbin_task waiters[3];
    for (size_t index = 0; index < COUNT_OF(waiters); index++) {
        bobbin_retain(running);
        waiters[index] = submit(await_argument, &running);
    }
    WAIT_UNTIL(bobbin_pool_stats(world.pool).jobs_run == 3);
    settle();
    assert_int_equal(bobbin_pool_stats(world.pool).threads, 3);
    assert_int_equal(bobbin_pool_stats(world.pool).jobs_run, 3);

    latch_raise(&gate.opened);
    for (size_t index = 0; index < COUNT_OF(waiters); index++)
        assert_ok(await_unaided(waiters[index]).status);
    bobbin_release(running);
}

static unsigned listed_thread_states(void) {
    unsigned listed = 0;
    struct listed_walk walk = {0};
    while (registry_next(&world.pool->scheduler, &walk))
        listed++;
    return listed;
}

static bobbin_result leave_a_job_and_await(void *waiting) {
    bobbin_release(submit(return_number, NULL));
    return await_the_event(waiting);
}

/* Whether the process used under 1% of a CPU for a fifth of a second. */
static bool process_is_still(void) {
    struct timespec before = {0}, after = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &before);
    nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &after);
    return after.tv_sec == before.tv_sec && after.tv_nsec - before.tv_nsec < 2000000;
}

/* If the waiters polled, this would meet the watchdog. */
TEST(jobs_that_all_wait_past_the_cap_use_no_cpu_and_are_not_searched) {
    enum { JOBS = 100 };
    use_pool((bobbin_pool_options){.workers = 1, .spare_threads = 2});
    struct waiting_jobs waiting = {promise(), {0}};
    const bobbin_task jobs = group();
    for (unsigned index = 0; index < JOBS; index++)
        assert_ok(bobbin_spawn(jobs, leave_a_job_and_await, &waiting));
    latch_wait(&waiting.arrived, JOBS);
    assert_report(ANY_STATUS, "spare");
    WAIT_UNTIL(listed_thread_states() <= 4);
    WAIT_UNTIL(process_is_still());

    assert_ok(bobbin_spawn(jobs, resolve_argument, &waiting.event));
    bobbin_close(jobs);
    assert_ok(await_unaided(jobs).status);
    bobbin_release(waiting.event);
}

static bobbin_result await_a_deep_group(void *depth) {
    const bobbin_task jobs = group();
    bobbin_spawn(jobs, fill_half_a_megabyte, number(5));
    if (number_of(depth) > 0)
        bobbin_spawn(jobs, await_a_deep_group, number(number_of(depth) - 1));
    return bobbin_await(jobs);
}

static void *help_from_a_small_stack(void *status) {
    *(int *)status = await_a_deep_group(number(3)).status |
                     bobbin_await(submit(fill_half_a_megabyte, number(5))).status;
    return NULL;
}

TEST(a_thread_with_a_small_stack_runs_what_it_awaits_and_those_jobs_get_their_promised_stack) {
    use_pool((bobbin_pool_options){.stack_size = (size_t)8 << 20});
    hold_workers();
    for (int round = 0; round < 2; round++) {
        pthread_attr_t attributes;
        pthread_t thread;
        int status = BOBBIN_PENDING;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, (size_t)1 << 20);
        assert_int_equal(pthread_create(&thread, &attributes, help_from_a_small_stack, &status), 0);
        pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
        assert_ok(status);
    }
    release_workers();
}
