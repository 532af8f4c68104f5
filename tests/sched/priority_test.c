/* Forks carry their job's priority, and a pool thread can lend its slot to more urgent work. */
#include "support/test.h"

#include "sched/external.h"
#include "sched/preempt.h"
#include "task/pool_state.h"

static struct thread_state *own_state(void) {
    return thread_state_in(&world.pool->scheduler);
}

static bobbin_task submit_at(bobbin_priority priority, bobbin_fn fn, void *arg) {
    return bobbin_submit(world.pool, fn, arg, WITH(.priority = priority));
}

struct stolen_half {
    struct gate first_half;
    enum priority priority;
};

static void wait_for_the_thief(void *arg) {
    pass_gate(&((struct stolen_half *)arg)->first_half);
}

static void note_priority(void *arg) {
    struct stolen_half *half = arg;
    half->priority = thread_state_priority(own_state());
    tell("fork");
    latch_raise(&half->first_half.opened);
}

static bobbin_result fork_and_be_robbed(void *arg) {
    struct stolen_half *half = arg;
    bobbin_join(world.pool, wait_for_the_thief, half, note_priority, half);
    return bobbin_ok_int(half->priority);
}

TEST(a_stolen_fork_runs_at_the_priority_of_its_job_even_if_a_waiter_ran_that_job) {
    for (bobbin_priority priority = BOBBIN_NORMAL; priority <= BOBBIN_LOW; priority++) {
        struct stolen_half on_worker = {0}, on_waiter = {0};
        use_workers(2);
        assert_value(await_unaided(submit_at(priority, fork_and_be_robbed, &on_worker)), priority);
        assert_gives(submit_at(priority, fork_and_be_robbed, &on_waiter), priority);
        assert_int_equal(thread_state_priority(own_state()), PRIORITY_NORMAL);
        assert_story("fork fork");
    }
}

/* One worker has a fork on offer, and a job is queued, when the other worker becomes free. */
static void assert_thief_takes(bobbin_priority fork, bobbin_priority job, const char *story) {
    struct gate other_worker = {0};
    struct stolen_half half = {0};
    use_workers(2);
    const bobbin_task busy = submit(pass_gate, &other_worker);
    latch_wait(&other_worker.entered, 1);
    const bobbin_task forking = submit_at(fork, fork_and_be_robbed, &half);
    latch_wait(&half.first_half.entered, 1);
    const bobbin_task queued = submit_at(job, tell_word, "job");
    latch_raise(&other_worker.opened);
    assert_ok(await_unaided(queued).status);
    assert_ok(await_unaided(forking).status);
    assert_ok(await_unaided(busy).status);
    assert_story(story);
}

TEST(a_thief_takes_the_more_urgent_of_a_job_and_a_fork) {
    assert_thief_takes(BOBBIN_LOW, BOBBIN_NORMAL, "job fork");
    assert_thief_takes(BOBBIN_NORMAL, BOBBIN_HIGH, "job fork");
    assert_thief_takes(BOBBIN_HIGH, BOBBIN_NORMAL, "fork job");
    assert_thief_takes(BOBBIN_NORMAL, BOBBIN_LOW, "fork job");
}

static _Thread_local bool is_in_pieces;

static bobbin_result tell_where_it_ran(void *unused) {
    (void)unused;
    tell(is_in_pieces ? "on-top" : "other");
    return bobbin_ok();
}

static bobbin_result run_pieces(void *gate) {
    pass_gate(gate);
    is_in_pieces = true;
    /* Each check covers only a few threads. */
    for (int piece = 0; piece < 4; piece++)
        preempt_if_needed(own_state());
    is_in_pieces = false;
    tell("pieces");
    return bobbin_ok();
}

static void assert_order(bobbin_priority running, bobbin_priority queued, const char *story) {
    struct gate gate = {0};
    const bobbin_task pieces = submit_at(running, run_pieces, &gate);
    latch_wait(&gate.entered, 1);
    const bobbin_task other = submit_at(queued, tell_where_it_ran, NULL);
    latch_raise(&gate.opened);
    assert_ok(await_unaided(pieces).status);
    assert_ok(await_unaided(other).status);
    assert_story(story);
}

TEST(a_worker_gives_way_only_to_more_urgent_jobs_which_run_on_another_thread) {
    use_workers(1);
    testing_clock_freeze();
    assert_order(BOBBIN_LOW, BOBBIN_HIGH, "other pieces");
    assert_order(BOBBIN_LOW, BOBBIN_NORMAL, "other pieces");
    assert_order(BOBBIN_NORMAL, BOBBIN_HIGH, "other pieces");
    assert_order(BOBBIN_LOW, BOBBIN_LOW, "pieces other");
    assert_order(BOBBIN_NORMAL, BOBBIN_NORMAL, "pieces other");
    assert_order(BOBBIN_HIGH, BOBBIN_HIGH, "pieces other");
}

TEST(a_preempted_worker_goes_on_if_the_urgent_job_is_blocked) {
    struct gate gate = {0}, blocked = {0};
    use_workers(1);
    testing_clock_freeze();
    const bobbin_task pieces = submit_at(BOBBIN_LOW, run_pieces, &gate);
    latch_wait(&gate.entered, 1);
    const bobbin_task urgent = submit_at(BOBBIN_HIGH, pass_gate, &blocked);
    latch_raise(&gate.opened);
    latch_wait(&blocked.entered, 1);
    assert_pending(pieces);
    testing_clock_resume();
    assert_ok(await_unaided(pieces).status);
    assert_story("pieces");
    latch_raise(&blocked.opened);
    assert_ok(await_unaided(urgent).status);
}

TEST(a_worker_goes_on_if_no_thread_can_start_for_the_urgent_job) {
    use_workers(1);
    testing_fail(FAULT_THREAD, 1, true);
    assert_order(BOBBIN_LOW, BOBBIN_HIGH, "pieces other");
    assert_report(BOBBIN_NO_MEMORY, "cannot start a spare thread");
}
