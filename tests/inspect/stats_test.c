/* A pool's counters. */
#include "support/test.h"

TEST(stats_count_jobs_threads_and_live_tasks) {
    use_workers(3);
    never_search_for_deadlock();
    bobbin_task open = promise();
    for (int i = 0; i < 100; i++)
        assert_ends(submit(return_number, NULL), BOBBIN_OK);
    WAIT_UNTIL(bobbin_pool_stats(world.pool).live_tasks == 1);
    WAIT_UNTIL(bobbin_pool_stats(world.pool).jobs_run >= 100);

    const bobbin_stats stats = bobbin_pool_stats(world.pool);
    assert_int_equal(stats.jobs_run, 100);
    assert_int_equal(stats.threads, 3);
    bobbin_release(open);
    wait_for_no_tasks();
}

static bobbin_result have_a_job_stolen(void *unused) {
    (void)unused;
    return await_unaided(submit(return_number, NULL));
}

TEST(stats_count_sleeps_wakes_and_steals) {
    use_workers(2);
    WAIT_UNTIL(bobbin_pool_stats(world.pool).sleeps >= 2);
    assert_ok(await_unaided(submit(have_a_job_stolen, NULL)).status);
    WAIT_UNTIL(bobbin_pool_stats(world.pool).wakes >= 1);
    assert_true(bobbin_pool_stats(world.pool).steals >= 1);
}

TEST(a_null_pool_has_no_stats) {
    assert_misuse_on_stderr(bobbin_pool_stats(NULL).threads == 0);
}
