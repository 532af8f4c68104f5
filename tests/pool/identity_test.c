/* bobbin_this_thread and bobbin_pool_set_active_workers. */
#include "support/test.h"

#include <limits.h>

enum { WORKERS = 3, MOST_INDICES = 64 };

static struct {
    atomic_uint users[MOST_INDICES], starts[BOBBIN_THREAD_SERVICE + 1], stops, faults;
} seen;
static _Thread_local bobbin_thread at_start;

static bool is_as_at_start(bobbin_thread thread) {
    return thread.kind == at_start.kind && thread.index == at_start.index;
}

static void note_start(void *unused) {
    (void)unused;
    at_start = bobbin_this_thread(NULL);
    seen.faults += seen.users[at_start.index]++ != 0;
    seen.faults += (at_start.kind == BOBBIN_THREAD_WORKER) != (at_start.index < WORKERS);
    seen.starts[at_start.kind]++;
}

static void note_stop(void *unused) {
    (void)unused;
    seen.faults += !is_as_at_start(bobbin_this_thread(NULL));
    seen.users[at_start.index]--;
    seen.stops += at_start.kind == BOBBIN_THREAD_WORKER;
}

static void use_noting_pool(void) {
    destroy_pool();
    memset(&seen, 0, sizeof seen);
    use_pool((bobbin_pool_options){
        .workers = WORKERS, .on_thread_start = note_start, .on_thread_stop = note_stop});
}

static bobbin_result return_kind(void *unused) {
    (void)unused;
    const bobbin_thread thread = bobbin_this_thread(world.pool);
    seen.faults += !is_as_at_start(thread) || !is_as_at_start(bobbin_this_thread(NULL));
    return bobbin_ok_int(thread.kind);
}

/* Every worker waits, so a spare thread runs the job that ends the waits. */
static void run_a_job_on_a_spare(void) {
    bobbin_task event = promise();
    const bobbin_task waiters = group();
    const uint64_t jobs_run = bobbin_pool_stats(world.pool).jobs_run;
    for (int index = 0; index < WORKERS; index++) {
        bobbin_retain(event);
        assert_ok(bobbin_spawn(waiters, await_argument, &event));
    }
    WAIT_UNTIL(bobbin_pool_stats(world.pool).jobs_run == jobs_run + WORKERS);
    assert_ok(await_unaided(submit(return_kind, NULL)).status);
    WAIT_UNTIL(seen.starts[BOBBIN_THREAD_SPARE] > 0);
    end_promise(event, BOBBIN_OK);
    assert_ends(waiters, BOBBIN_OK);
}

TEST(each_kind_of_thread_knows_its_kind_and_has_its_own_index_from_start_to_stop) {
    use_noting_pool();
    assert_int_equal(seen.starts[BOBBIN_THREAD_WORKER], WORKERS);
    assert_value(await_unaided(submit(return_kind, NULL)), BOBBIN_THREAD_WORKER);
    assert_value(await_unaided(launch(AS_BLOCKING_JOB, return_kind, NULL)), BOBBIN_THREAD_BLOCKING);
    assert_ok(
        await_unaided(bobbin_submit(world.pool, return_kind, NULL, WITH(.delay = 1e-4))).status);
    assert_true(seen.starts[BOBBIN_THREAD_SERVICE] > 0);
    run_a_job_on_a_spare();
    const bobbin_thread own = bobbin_this_thread(world.pool);
    assert_int_equal(own.kind, BOBBIN_THREAD_EXTERNAL);
    assert_int_equal(seen.users[own.index], 0);
    destroy_pool();
    assert_int_equal(seen.faults + seen.starts[BOBBIN_THREAD_EXTERNAL], 0);
}

TEST(spare_threads_retire_and_workers_never_do) {
    use_noting_pool();
    run_a_job_on_a_spare();
    WAIT_UNTIL(bobbin_pool_stats(world.pool).threads == WORKERS);
    assert_int_equal(seen.stops, 0);
    assert_value(await_unaided(submit(return_kind, NULL)), BOBBIN_THREAD_WORKER);
}

struct late_start {
    struct latch began, workers_stopped;
    atomic_bool workers_have_started;
    bobbin_thread thread;
};

static void start_once_the_workers_have_gone(void *arg) {
    struct late_start *late = arg;
    if (!late->workers_have_started)
        return;
    latch_raise(&late->began);
    latch_wait(&late->workers_stopped, WORKERS);
    settle();
    late->thread = bobbin_this_thread(NULL);
}

static void count_stop(void *arg) {
    struct late_start *late = arg;
    latch_raise(&late->workers_stopped);
}

TEST(a_thread_that_starts_during_the_destroy_does_not_get_a_workers_index) {
    struct late_start late = {0};
    use_pool((bobbin_pool_options){.workers = WORKERS,
                                   .on_thread_start = start_once_the_workers_have_gone,
                                   .on_thread_stop = count_stop,
                                   .user = &late});
    late.workers_have_started = true;
    bobbin_release(bobbin_promise(world.pool, WITH(.timeout = 1e6))); /* wakes the timer thread */
    latch_wait(&late.began, 1);
    destroy_pool();
    assert_int_equal(late.thread.kind, BOBBIN_THREAD_SERVICE);
    assert_in_range(late.thread.index, WORKERS, MOST_INDICES);
}

static bobbin_result return_index_in(void *pool) {
    const bobbin_thread thread = bobbin_this_thread(pool);
    return thread.kind == BOBBIN_THREAD_EXTERNAL ? bobbin_ok_int(thread.index) : bobbin_fail(1);
}

static void *note_index(void *index) {
    *(unsigned *)index = bobbin_this_thread(world.pool).index;
    return NULL;
}

TEST(an_external_thread_gets_the_lowest_free_index_in_each_pool) {
    use_workers(2);
    assert_int_equal(bobbin_this_thread(NULL).index, UINT_MAX);
    assert_int_equal(bobbin_this_thread(world.pool).index, 2);
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        unsigned index = 0;
        assert_int_equal(pthread_create(&thread, NULL, note_index, &index), 0);
        pthread_join(thread, NULL);
        assert_int_equal(index, 3);
    }
    hold_workers();
    assert_gives(submit(return_index_in, NULL), 2);
    release_workers();

    bobbin_pool *others[6];
    for (unsigned index = 0; index < COUNT_OF(others); index++)
        others[index] = make_pool((bobbin_pool_options){.workers = 1 + index});
    for (unsigned index = 0; index < 2 * COUNT_OF(others); index++)
        assert_value(return_index_in(others[index % COUNT_OF(others)]),
                     1 + (int64_t)(index % COUNT_OF(others)));
    assert_value(await_unaided(submit(return_index_in, others[0])), 2);
    for (unsigned index = 0; index < COUNT_OF(others); index++)
        bobbin_pool_destroy(others[index]);
}

static void assert_runs_at_once(unsigned expected) {
    struct gate gate = {0};
    const bobbin_task jobs = group();
    for (int index = 0; index < 2 * WORKERS; index++)
        assert_ok(bobbin_spawn(jobs, pass_gate, &gate));
    latch_wait(&gate.entered, expected);
    settle();
    assert_int_equal(latch_count(&gate.entered), expected);
    latch_raise(&gate.opened);
    bobbin_close(jobs);
    assert_ok(await_unaided(jobs).status);
}

TEST(the_pool_runs_as_many_jobs_at_once_as_it_has_active_workers) {
    use_workers(WORKERS);
    static const unsigned counts[] = {1, WORKERS, 2, 1};
    for (size_t index = 0; index < COUNT_OF(counts); index++) {
        settle();
        assert_ok(bobbin_pool_set_active_workers(world.pool, counts[index]));
        assert_runs_at_once(counts[index]);
        assert_int_equal(bobbin_pool_workers(world.pool), WORKERS);
    }
}

TEST(more_active_workers_start_the_jobs_that_are_queued) {
    struct gate gate = {0};
    use_workers(WORKERS);
    assert_ok(bobbin_pool_set_active_workers(world.pool, 1));
    const bobbin_task jobs = group();
    for (int index = 0; index < WORKERS; index++)
        assert_ok(bobbin_spawn(jobs, pass_gate, &gate));
    latch_wait(&gate.entered, 1);
    assert_ok(bobbin_pool_set_active_workers(world.pool, WORKERS));
    latch_wait(&gate.entered, WORKERS);
    latch_raise(&gate.opened);
    assert_ends(jobs, BOBBIN_OK);
}

struct stocked {
    struct gate gate;
    struct latch runs;
};

static bobbin_result fill_own_deque(void *arg) {
    struct stocked *stocked = arg;
    latch_raise(&stocked->gate.entered);
    latch_wait(&stocked->gate.entered, WORKERS);
    for (int index = 0; index < 100; index++)
        bobbin_release(submit(raise_latch, &stocked->runs));
    return pass_gate(&stocked->gate);
}

TEST(fewer_active_workers_strand_no_job_in_the_queues_of_those_that_stop) {
    struct stocked stocked = {0};
    use_workers(WORKERS);
    for (int index = 0; index < WORKERS; index++)
        bobbin_release(submit(fill_own_deque, &stocked));
    latch_wait(&stocked.gate.entered, 2 * WORKERS);
    assert_ok(bobbin_pool_set_active_workers(world.pool, 1));
    latch_raise(&stocked.gate.opened);
    latch_wait(&stocked.runs, 100 * WORKERS);
    destroy_pool();
}

TEST(a_number_of_active_workers_out_of_range_is_refused_and_changes_nothing) {
    use_workers(WORKERS);
    assert_status(bobbin_pool_set_active_workers(world.pool, 0), BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "bobbin_pool_set_active_workers");
    assert_status(bobbin_pool_set_active_workers(world.pool, WORKERS + 1), BOBBIN_INVALID);
    assert_report(BOBBIN_INVALID, "from 1 to");
    assert_runs_at_once(WORKERS);
}
