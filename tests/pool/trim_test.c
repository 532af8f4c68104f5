/* After a burst, records and stacks go back to the system by age. */
#include "support/test.h"
#include "task/pool_state.h"

enum { RECORDS = 30000, COROUTINES = 300, MIB = 1 << 20 };

static bobbin_task tasks[RECORDS];

static uint64_t mapped_bytes(void) {
    return bobbin_pool_stats(world.pool).mapped_bytes;
}

/* From now on only the test trims. */
static void take_over_trimming(void) {
    trimmer_stop_scheduling(&world.pool->trimmer);
}

static void trim(unsigned times) {
    while (times--)
        trimmer_run(&world.pool->trimmer);
}

static void make_promises(void) {
    for (size_t i = 0; i < RECORDS; i++)
        tasks[i] = promise();
}

/* Ends all but every `kept`th; all for 0. */
static void end_promises(size_t kept) {
    for (size_t i = 0; i < RECORDS; i++)
        if (!kept || i % kept)
            end_promise(tasks[i], BOBBIN_OK);
}

static bobbin_result wait_a_frame(void *unused) {
    (void)unused;
    bobbin_yield();
    return bobbin_ok();
}

static void burst(void) {
    make_promises();
    end_promises(0);
    for (size_t i = 0; i < COROUTINES; i++)
        bobbin_release(start(wait_a_frame, NULL));
    ticks(2);
}

/* What is left is mostly the mappings that hold the few stacks that the loop keeps warm. */
TEST(an_idle_pool_gives_a_bursts_memory_back_by_itself_and_then_stops_trimming) {
    burst();
    const uint64_t peak = mapped_bytes();
    WAIT_UNTIL(mapped_bytes() < peak / 2);
    WAIT_UNTIL(!load_relaxed(&world.pool->scheduler.trim_due_ms));
}

TEST(bursts_that_repeat_between_trims_stay_warm) {
    take_over_trimming();
    burst();
    testing_fail(FAULT_MAPPING, 1, true);
    const uint64_t warm = mapped_bytes();
    for (int round = 0; round < 3; round++) {
        trim(TRIM_GENERATIONS - 1);
        assert_true(mapped_bytes() >= warm);
        burst();
    }
    assert_int_equal(testing_failures(FAULT_MAPPING), 0);
}

TEST(light_use_does_not_keep_a_bursts_records) {
    take_over_trimming();
    make_promises();
    assert_true(mapped_bytes() > UINT64_C(5) * MIB);
    end_promises(0);
    for (int round = 0; round < TRIM_GENERATIONS; round++) {
        for (size_t i = 0; i < RECORDS; i++)
            end_promise(promise(), BOBBIN_OK);
        trim(1);
    }
    assert_true(mapped_bytes() < MIB);
}

TEST(a_handle_stays_stale_when_its_record_is_purged_and_when_it_is_reused) {
    take_over_trimming();
    make_promises();
    bobbin_task stale[100];
    for (size_t i = 0; i < COUNT_OF(stale); i++)
        stale[i] = tasks[i * (RECORDS / COUNT_OF(stale))];
    end_promises(0);
    trim(TRIM_GENERATIONS);
    assert_true(mapped_bytes() < MIB);
    for (int is_reused = 0; is_reused < 2; is_reused++) {
        for (size_t i = 0; i < COUNT_OF(stale); i++) {
            assert_status(bobbin_peek(stale[i]).status, BOBBIN_STALE);
            assert_report(BOBBIN_STALE, "bobbin_peek");
        }
        if (!is_reused)
            make_promises();
    }
    end_promises(0);
}

TEST(tasks_that_survive_a_burst_keep_their_records_and_the_gaps_are_reused) {
    enum { KEPT = 1000 };
    take_over_trimming();
    make_promises();
    const uint64_t peak = mapped_bytes();
    end_promises(KEPT);
    trim(TRIM_GENERATIONS);
    assert_true(mapped_bytes() < peak / 3);
    assert_int_equal(bobbin_pool_stats(world.pool).live_tasks, RECORDS / KEPT);
    for (size_t i = 0; i < RECORDS; i += KEPT) {
        assert_pending(tasks[i]);
        end_promise(tasks[i], BOBBIN_OK);
    }
    testing_fail(FAULT_MAPPING, 1, true);
    make_promises();
    end_promises(0);
    assert_int_equal(testing_failures(FAULT_MAPPING), 0);
}

struct slow_request {
    struct trimmer trimmer;
    unsigned schedules;
};

/* The first call stands for a thread that is preempted here until its polls are over. */
static void request_again_while_scheduling(void *argument) {
    struct slow_request *scene = argument;
    if (scene->schedules++)
        return;
    while (trimmer_poll(&scene->trimmer)) {
    }
    trimmer_request(&scene->trimmer);
}

TEST(a_request_is_not_lost_to_an_earlier_one_that_has_not_returned) {
    struct thread_set threads = {.takes_turns = true}; /* so a poll starts no thread */
    struct slow_request scene = {.schedules = 0};
    trimmer_init(&scene.trimmer, &threads, request_again_while_scheduling, &scene);
    trimmer_request(&scene.trimmer);
    assert_int_equal(scene.schedules, 2);
    trimmer_destroy(&scene.trimmer);
}
