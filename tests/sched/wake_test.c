/* Sleeping and waking: every job runs, and no idle worker uses CPU time. */
#include "support/test.h"

#include <time.h>

static int64_t nanoseconds_on(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void spin_for(int64_t nanoseconds) {
    const int64_t end = nanoseconds_on(CLOCK_MONOTONIC) + nanoseconds;
    while (nanoseconds_on(CLOCK_MONOTONIC) < end)
        continue;
}

/* Most jobs arrive as the worker finds its queue empty. One in BOBBIN_TEST_AIM_EVERY is held back
 * for a pause that homes in on the instant of parking; to aim them all takes a minute. */
TEST(a_job_submitted_as_the_last_worker_goes_to_sleep_always_runs) {
    use_workers(1);
    const uint64_t count = scaled(1000000), aim_every = setting("BOBBIN_TEST_AIM_EVERY", 64);
    struct latch runs = {0};
    int64_t pause = 30000;
    for (unsigned round = 0; round < count; round++) {
        if (round % aim_every == 0) {
            const uint64_t sleeps = bobbin_pool_stats(world.pool).sleeps;
            spin_for(pause);
            const bool too_late = bobbin_pool_stats(world.pool).sleeps != sleeps;
            pause += too_late || pause > 200000 ? -pause / 50 : pause / 50 + 1;
        }
        bobbin_release(submit(raise_latch, &runs));
        for (unsigned looks = 0; looks < 2000 && latch_count(&runs) == round; looks++)
            continue;
        latch_wait(&runs, round + 1);
        watchdog_feed();
    }
    assert_int_equal(latch_count(&runs), count);
}

static bobbin_result submit_then_compute(void *unused) {
    (void)unused;
    struct latch child_ran = {0};
    bobbin_task child = submit(raise_latch, &child_ran);
    latch_wait(&child_ran, 1);
    return bobbin_await(child);
}

TEST(an_idle_worker_takes_what_a_busy_job_submitted) {
    use_workers(2);
    for (size_t round = 10 + scaled(500); round > 0; round--) {
        if (round % 2)
            settle();
        assert_ok(await_unaided(submit(submit_then_compute, NULL)).status);
    }
}

static bobbin_result meet_the_others(void *arrivals) {
    latch_raise(arrivals);
    latch_wait(arrivals, bobbin_pool_workers(world.pool));
    return bobbin_ok();
}

static bobbin_result fill_every_worker(void *arrivals) {
    for (unsigned i = 1; i < bobbin_pool_workers(world.pool); i++)
        bobbin_release(submit(meet_the_others, arrivals));
    return meet_the_others(arrivals);
}

TEST(a_burst_wakes_as_many_workers_as_it_has_jobs) {
    use_workers(8);
    for (size_t round = 5 + scaled(100); round > 0; round--) {
        struct latch arrivals = {0};
        settle();
        bobbin_task jobs = group();
        assert_ok(bobbin_spawn(jobs, fill_every_worker, &arrivals));
        bobbin_close(jobs);
        assert_ok(await_unaided(jobs).status);
    }
}

enum { IDLE_WORKERS = 3 };
static struct {
    intptr_t clocks[2 * IDLE_WORKERS];
    atomic_uint claimed;
    struct latch known;
} idle_workers;

static void note_cpu_clock(void *unused) {
    (void)unused;
    idle_workers.clocks[atomic_fetch_add(&idle_workers.claimed, 1)] = own_cpu_clock();
    latch_raise(&idle_workers.known);
}

static int64_t cpu_time_of_idle_workers(void) {
    int64_t total = 0;
    for (size_t i = 0; i < IDLE_WORKERS; i++)
        total += cpu_clock_ns(idle_workers.clocks[i]);
    return total;
}

/* A pool that spins or polls never has a still quarter of a second, and meets the watchdog. */
TEST(an_idle_pool_uses_no_cpu_and_makes_no_wake_ups) {
    use_pool((bobbin_pool_options){.workers = IDLE_WORKERS, .on_thread_start = note_cpu_clock});
    hold_workers();
    latch_wait(&idle_workers.known, IDLE_WORKERS);
    release_workers();

    bobbin_stats before;
    int64_t cpu_time;
    do {
        settle();
        before = bobbin_pool_stats(world.pool);
        cpu_time = cpu_time_of_idle_workers();
        nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
    } while (cpu_time_of_idle_workers() != cpu_time);

    const bobbin_stats after = bobbin_pool_stats(world.pool);
    assert_int_equal(after.wakes, before.wakes);
    assert_int_equal(after.sleeps, before.sleeps);
    assert_int_equal(after.failed_steals, before.failed_steals);
    assert_int_equal(after.threads, IDLE_WORKERS);
}
