/* soak SECONDS [SEED]: plays random scenarios from several threads on one pool and one loop. It
 * fails on a wrong count, a report, a stall, a task left over, or memory that grows. */
#include "stress/soak.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { ACTORS = 4, WORKERS = 3, PLAYS_PER_THREAD = 500, STALL_SECONDS = 120 };

static struct scene stage;
static uint64_t seed;
static atomic_bool is_over;

static struct actor {
    struct scene scene;
    const struct scenario *_Atomic scenario;
    atomic_uint_fast64_t plays;
} actors[ACTORS];

_Noreturn void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "soak: %s:%d: %s (seed %" PRIu64 ")\n", file, line, what, seed);
    for (size_t i = 0; i < ACTORS; i++)
        fprintf(stderr, "actor %zu: %s\n", i,
                actors[i].scenario ? actors[i].scenario->name : "none");
    static atomic_flag has_dumped = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_dumped))
        bobbin_dump(stage.pool, stderr);
    abort();
}

static void reported(void *unused, int status, const char *message) {
    (void)unused;
    check_failed("a report with status", status, message);
}

static bobbin_result play(void *argument) {
    struct actor *actor = argument;
    actor->scenario->play(&actor->scene);
    return bobbin_ok();
}

static void *act_for_a_while(void *argument) {
    struct actor *actor = argument;
    for (size_t left = PLAYS_PER_THREAD; left && !is_over; left--, actor->plays++) {
        const size_t pick = roll(&actor->scene, task_scenario_count + shared_scenario_count);
        actor->scenario = pick < task_scenario_count
                              ? &task_scenarios[pick]
                              : &shared_scenarios[pick - task_scenario_count];
        const bobbin_options options = {.name = actor->scenario->name};
        const size_t where = roll(&actor->scene, 3);
        const bobbin_result result =
            where == 0 ? play(actor)
                       : bobbin_await(where == 1 ? bobbin_submit(stage.pool, play, actor, &options)
                                                 : bobbin_post(stage.loop, play, actor, &options));
        CHECK(result.status == BOBBIN_OK);
    }
    return NULL;
}

/* Each actor is a succession of threads, so that threads keep coming and going. */
static bobbin_result act(void *actor) {
    while (!is_over) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, act_for_a_while, actor) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    return bobbin_ok();
}

/* 0 without glibc; the soak then checks everything but growth. */
static double heap_mib(void) {
    size_t bytes = 0;
#if defined(__GLIBC__)
    const struct mallinfo2 heap = mallinfo2();
    bytes = heap.uordblks + heap.hblkhd;
#endif
    return (double)bytes / (1 << 20);
}

/* Records and stacks. A stack counts in full, so this varies more than the heap does. */
static double mapped_mib(void) {
    return (double)bobbin_pool_stats(stage.pool).mapped_bytes / (1 << 20);
}

static void sleep_a_second(void) {
    struct timespec left = {1, 0};
    while (nanosleep(&left, &left)) {
    }
}

/* Queues keep the size of their largest burst, and each thread's meets that in its own time. So the
 * heap may creep towards that bound, but a leak of even a byte a job would pass it. */
static bobbin_result watch(void *argument) {
    const long seconds = *(const long *)argument;
    uint64_t plays[ACTORS] = {0};
    long moved_at[ACTORS] = {0};
    double halfway_mib = 0;
    double most_mapped_mib = 0; /* in the first half */
    for (long second = 1; second <= seconds; second++) {
        sleep_a_second();
        for (size_t i = 0; i < ACTORS; i++) {
            moved_at[i] = plays[i] == actors[i].plays ? moved_at[i] : second;
            plays[i] = actors[i].plays;
            if (second - moved_at[i] >=
                (seconds / 2 < STALL_SECONDS ? seconds / 2 + 5 : STALL_SECONDS))
                check_failed("stalled actor", (int)i, "no progress");
        }
        if (second <= (seconds + 1) / 2 && mapped_mib() > most_mapped_mib)
            most_mapped_mib = mapped_mib();
        if (second == (seconds + 1) / 2)
            halfway_mib = heap_mib();
        if (second % (seconds / 12 + 1) == 0 || second == seconds)
            printf("%5ld s %14" PRIu64 " jobs %7.1f MiB, %7.1f mapped\n", second,
                   bobbin_pool_stats(stage.pool).jobs_run, heap_mib(), mapped_mib());
    }
    CHECK(heap_mib() < 1.25 * halfway_mib + 24);
    CHECK(mapped_mib() < 2 * most_mapped_mib + 256);
    is_over = true;
    return bobbin_ok();
}

int main(int argc, char **argv) {
    char *end = NULL;
    long seconds = argc > 1 ? strtol(argv[1], &end, 10) : 0;
    if (seconds <= 0 || *end || argc > 3) {
        fputs("usage: soak SECONDS [SEED]\n", stderr);
        return 2;
    }
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : (uint64_t)time(NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("soak: %ld s, seed %" PRIu64 "\n", seconds, seed);
    stage.pool =
        bobbin_pool_create(&(bobbin_pool_options){.workers = WORKERS, .on_error = reported});
    stage.loop =
        bobbin_loop_create(stage.pool, &(bobbin_loop_options){.frame_rate = 2000,
                                                              .frame_budget = seed % 2 ? 5e-5 : 0});
    const bobbin_options options = {.group = bobbin_group(stage.pool, NULL), .blocking = true};
    for (size_t i = 0; i < ACTORS; i++) {
        actors[i].scene = (struct scene){stage.pool, stage.loop, seed * ACTORS + i};
        bobbin_release(bobbin_submit(stage.pool, act, &actors[i], &options));
    }
    bobbin_release(bobbin_submit(stage.pool, watch, &seconds, &options));
    const bobbin_task ending[] = {
        options.group,
        bobbin_promise(stage.pool,
                       &(bobbin_options){.timeout = (double)seconds * 1.1 + STALL_SECONDS})};
    bobbin_close(options.group);
    CHECK(bobbin_loop_run(stage.loop, bobbin_any(ending, 2)).value.i == 0);
    bobbin_release(ending[1]);
    CHECK(bobbin_await(options.group).status == BOBBIN_OK);
    bobbin_loop_destroy(stage.loop);
    for (int tries = 0; bobbin_pool_stats(stage.pool).live_tasks; sleep_a_second())
        CHECK(++tries < 10);
    printf("soak: passed, %" PRIu64 " jobs\n", bobbin_pool_stats(stage.pool).jobs_run);
    bobbin_pool_destroy(stage.pool);
    return 0;
}
