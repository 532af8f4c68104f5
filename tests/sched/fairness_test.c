/* Who runs first, and that nobody starves: priorities and order of arrival. */
#include "support/test.h"

static atomic_int_fast64_t next_rank;

static bobbin_result take_next_rank(void *unused) {
    (void)unused;
    return bobbin_ok_int(atomic_fetch_add(&next_rank, 1));
}

enum { BACKLOG = 500 };
static bobbin_task backlog[BACKLOG];

/* A backlog of the first priority, with one job of the second in its middle. */
static bobbin_result queue_a_backlog(void *priorities) {
    const bobbin_priority *usual_and_odd = priorities;
    next_rank = 0;
    for (size_t i = 0; i < BACKLOG; i++)
        backlog[i] = bobbin_submit(world.pool, take_next_rank, NULL,
                                   WITH(.priority = usual_and_odd[i == BACKLOG / 2]));
    return bobbin_ok();
}

static void assert_the_odd_one_is_first(void) {
    for (size_t i = 0; i < BACKLOG; i++) {
        const int64_t rank = await_unaided(backlog[i]).value.i;
        if (i == BACKLOG / 2)
            assert_in_range(rank, 0, 1);
    }
}

TEST(higher_work_overtakes_a_backlog_within_one_job) {
    bobbin_priority pairs[][2] = {
        {BOBBIN_NORMAL, BOBBIN_HIGH}, {BOBBIN_LOW, BOBBIN_HIGH}, {BOBBIN_LOW, BOBBIN_NORMAL}};
    use_workers(1);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        hold_workers();
        queue_a_backlog(pairs[i]);
        release_workers();
        assert_the_odd_one_is_first();

        assert_ok(await_unaided(submit(queue_a_backlog, pairs[i])).status);
        assert_the_odd_one_is_first();
    }
}

static bobbin_result queue_a_backlog_then_pass(void *gate) {
    queue_a_backlog((bobbin_priority[]){BOBBIN_NORMAL, BOBBIN_NORMAL});
    return pass_gate(gate);
}

TEST(high_work_from_another_thread_overtakes_a_workers_own_backlog) {
    use_workers(1);
    struct gate gate = {0};
    bobbin_task maker = submit(queue_a_backlog_then_pass, &gate);
    latch_wait(&gate.entered, 1);
    bobbin_task urgent =
        bobbin_submit(world.pool, take_next_rank, NULL, WITH(.priority = BOBBIN_HIGH));
    latch_raise(&gate.opened);

    assert_in_range(await_unaided(urgent).value.i, 0, 1);
    for (size_t i = 0; i < BACKLOG; i++)
        bobbin_release(backlog[i]);
    assert_ends(maker, BOBBIN_OK);
}

static bobbin_result resubmit_for_ever(void *priority) {
    bobbin_release(bobbin_submit(world.pool, resubmit_for_ever, priority,
                                 WITH(.priority = (bobbin_priority)number_of(priority))));
    return take_next_rank(NULL);
}

static bobbin_result queue_low_work_under_a_flood(void *low_ran) {
    bobbin_release(bobbin_submit(world.pool, raise_latch, low_ran, WITH(.priority = BOBBIN_LOW)));
    return resubmit_for_ever(number(BOBBIN_HIGH));
}

TEST(a_job_that_resubmits_itself_for_ever_starves_no_job_from_another_thread) {
    use_workers(1);
    for (int64_t flood = BOBBIN_NORMAL; flood <= BOBBIN_LOW; flood++) {
        bobbin_task endless = group();
        next_rank = 0;
        assert_ok(bobbin_spawn(endless, resubmit_for_ever, number(flood)));
        WAIT_UNTIL(next_rank > 100);
        for (bobbin_priority priority = BOBBIN_NORMAL; priority <= BOBBIN_LOW; priority++)
            assert_value(await_unaided(bobbin_submit(world.pool, return_number, number(1),
                                                     WITH(.priority = priority))),
                         1);
        bobbin_cancel(endless);
        assert_ends(endless, BOBBIN_CANCELLED);
    }
}

TEST(a_workers_own_low_work_advances_under_a_flood_of_high_work) {
    use_workers(1);
    struct latch low_ran = {0};
    bobbin_task endless = group();
    assert_ok(bobbin_spawn(endless, queue_low_work_under_a_flood, &low_ran));
    latch_wait(&low_ran, 1);
    bobbin_cancel(endless);
    assert_ends(endless, BOBBIN_CANCELLED);
}

TEST(jobs_from_another_thread_start_in_about_the_order_submitted) {
    use_workers(1);
    hold_workers();
    queue_a_backlog((bobbin_priority[]){BOBBIN_NORMAL, BOBBIN_NORMAL});
    release_workers();
    for (int64_t i = 0; i < BACKLOG; i++)
        assert_in_range(llabs(await_unaided(backlog[i]).value.i - i), 0, 64);
}
