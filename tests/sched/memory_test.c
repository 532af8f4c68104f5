/* The queues' memory follows the jobs that are live. */
#include "support/test.h"

#include "sched/external.h"
#include "task/pool_state.h"

enum { ROUNDS = 20000, LEFT_QUEUED = 50 };

static struct thread_state *own_state(void) {
    return thread_state_in(&world.pool->scheduler);
}

static size_t slots_made(enum priority priority) {
    const struct thread_state *thread = own_state();
    return (size_t)thread->deques[priority].mask + 1 +
           thread->inboxes[priority].segments_made * INBOX_SEGMENT;
}

static bobbin_task left_queued[LEFT_QUEUED];
static atomic_int_fast64_t next_rank;

static bobbin_result take_next_rank(void *unused) {
    (void)unused;
    return bobbin_ok_int(atomic_fetch_add(&next_rank, 1));
}

/* Each round leaves stale entries, and some rounds leave a live one among them. */
static bobbin_result leave_stale_entries(void *priority) {
    const bobbin_options options = {.priority = (bobbin_priority)number_of(priority)};
    const bobbin_options *chosen = options.priority ? &options : NULL;
    for (size_t round = 0; round < ROUNDS; round++) {
        if (round % (ROUNDS / LEFT_QUEUED) == 0)
            left_queued[round / (ROUNDS / LEFT_QUEUED)] =
                bobbin_submit(world.pool, take_next_rank, NULL, chosen);
        const bobbin_task first = bobbin_submit(world.pool, return_number, NULL, chosen);
        const bobbin_task second = bobbin_submit(world.pool, return_number, NULL, chosen);
        if (round % 2)
            bobbin_cancel(first);
        bobbin_await(first);
        bobbin_await(second);
    }
    return bobbin_ok_int((int64_t)slots_made((enum priority)options.priority));
}

TEST(a_job_that_awaits_in_order_or_cancels_does_not_grow_its_deque) {
    use_workers(1);
    for (int64_t priority = BOBBIN_NORMAL; priority <= BOBBIN_LOW; priority++) {
        assert_in_range(await_unaided(submit(leave_stale_entries, number(priority))).value.i, 1,
                        4096);
        for (size_t index = 0; index < LEFT_QUEUED; index++)
            assert_ok(await_unaided(left_queued[index]).status);
    }
}

TEST(a_thread_beside_a_busy_pool_does_not_grow_its_inbox_and_its_jobs_keep_their_order) {
    use_workers(1);
    for (int64_t priority = BOBBIN_NORMAL; priority <= BOBBIN_LOW; priority++) {
        /* Not hold_workers: awaiting its group would move this thread's queued jobs. */
        struct gate gate = {0};
        const bobbin_task busy =
            bobbin_submit(world.pool, pass_gate, &gate, WITH(.priority = BOBBIN_HIGH));
        latch_wait(&gate.entered, 1);
        next_rank = 0;
        assert_in_range(leave_stale_entries(number(priority)).value.i, 1, 4096);
        latch_raise(&gate.opened);
        assert_ok(await_unaided(busy).status);
        for (int64_t index = 0; index < LEFT_QUEUED; index++)
            assert_value(await_unaided(left_queued[index]), index);
    }
}

static void spawn_a_burst_and_see_it_run(size_t count) {
    atomic_size_t runs = 0;
    const bobbin_task jobs = group();
    hold_workers();
    for (size_t index = 0; index < count; index++)
        assert_ok(bobbin_spawn(jobs, count_run, &runs));
    release_workers();
    bobbin_close(jobs);
    assert_ok(await_unaided(jobs).status);
    assert_int_equal(runs, count);
}

TEST(an_inbox_gives_a_bursts_pages_back_without_its_owner_and_can_be_used_again) {
    enum { BURST = 100 * INBOX_SEGMENT };
    const struct inbox *inbox = &own_state()->inboxes[PRIORITY_NORMAL];
    spawn_a_burst_and_see_it_run(BURST);
    const size_t segments = inbox->segments_made;
    assert_true(segments >= BURST / INBOX_SEGMENT);

    WAIT_UNTIL(!inbox_needs_trim(inbox) && !load_relaxed(&world.pool->scheduler.trim_due_ms));

    spawn_a_burst_and_see_it_run(BURST / 2);
    assert_int_equal(inbox->segments_made, segments);
}

static bobbin_result submit_a_burst(void *runs) {
    for (size_t index = 0; index < (size_t)3 * DEQUE_KEPT_SIZE; index++)
        bobbin_release(submit(count_run, runs));
    return bobbin_ok_int((int64_t)own_state()->deques[PRIORITY_NORMAL].mask + 1);
}

static bobbin_result return_deque_size(void *unused) {
    (void)unused;
    return bobbin_ok_int((int64_t)own_state()->deques[PRIORITY_NORMAL].mask + 1);
}

TEST(a_deque_shrinks_after_a_burst_and_can_grow_again) {
    use_workers(1);
    for (int round = 0; round < 2; round++) {
        atomic_size_t runs = 0;
        assert_value(await_unaided(submit(submit_a_burst, &runs)), (int64_t)4 * DEQUE_KEPT_SIZE);
        WAIT_UNTIL(runs == (size_t)3 * DEQUE_KEPT_SIZE);
        WAIT_UNTIL(await_unaided(submit(return_deque_size, NULL)).value.i == DEQUE_KEPT_SIZE);
    }
}
