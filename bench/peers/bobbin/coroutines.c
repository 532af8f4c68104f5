/* Bobbin's coroutines and generators, on their default guarded stacks. */
#include "catalog/number.h"
#include "peers/bobbin/runs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME_SECONDS (1.0 / 64)
#define BUDGET_SECONDS 0.002
enum {
    KIB_NEEDED_A_COROUTINE = 8,
    FRAMES_TO_SETTLE = 640,
    SECONDS_TO_SETTLE = 5,
    STEP_NS = 1000,
    STEPS_EACH = 3
};

static bobbin_loop *loop;
static uint64_t steps;
static bool stopping;

void open_loop(void) {
    loop = bobbin_loop_create(pool, NULL);
    require(loop != NULL, "cannot create the loop");
}

void open_budgeted_loop(void) {
    loop = bobbin_loop_create(pool, &(bobbin_loop_options){.frame_budget = BUDGET_SECONDS});
    require(loop != NULL, "cannot create the loop");
}

void close_loop(void) {
    bobbin_loop_destroy(loop);
}

static uint64_t take_steps(void) {
    const uint64_t taken = steps;
    steps = 0;
    return taken;
}

/* A field of a file under /proc, which gives sizes in KiB. */
static double kib_in(const char *path, const char *field) {
    FILE *file = fopen(path, "r");
    if (!file)
        skip("there is no /proc");
    char line[256];
    double kib = -1;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, field, strlen(field)) == 0)
            kib = strtod(line + strlen(field), NULL);
    fclose(file);
    if (kib < 0)
        skip("/proc does not give the memory in use");
    return kib;
}

static void skip_without_memory(void) {
    if (kib_in("/proc/meminfo", "MemAvailable:") < (double)trial.size * KIB_NEEDED_A_COROUTINE)
        skip("too little memory is free");
}

static void skip_without_stack(bobbin_task coroutine) {
    if (bobbin_peek(coroutine).status == BOBBIN_NO_MEMORY)
        skip("no room for that many guarded stacks (before Linux 6.13, raise vm.max_map_count)");
}

static void start_all(bobbin_fn body) {
    skip_without_memory();
    for (size_t i = 0; i < trial.size; i++) {
        const bobbin_task task = bobbin_start(loop, body, NULL, NULL);
        skip_without_stack(task);
        bobbin_release(task);
    }
    require(bobbin_loop_count(loop) == trial.size, "some coroutines are not alive");
}

static bobbin_result keep_yielding(void *unused) {
    (void)unused;
    while (!stopping) {
        bobbin_yield();
        steps++;
    }
    return bobbin_ok();
}

void start_yielders(void) {
    open_loop();
    start_all(keep_yielding);
}

uint64_t run_tick(void) {
    require_ok(bobbin_loop_tick(loop, FRAME_SECONDS));
    return take_steps();
}

static bobbin_result sleep_for_years(void *unused) {
    (void)unused;
    bobbin_wait_seconds(1e9);
    give_up("a sleeping coroutine woke");
}

void start_sleepers(void) {
    open_loop();
    start_all(sleep_for_years);
}

uint64_t run_idle_ticks(void) {
    const uint64_t first = bobbin_loop_time(loop).frame;
    for (int i = 0; i < TICKS_A_RUN; i++)
        require_ok(bobbin_loop_tick(loop, FRAME_SECONDS));
    return bobbin_loop_time(loop).frame - first;
}

static bobbin_result step_once(void *unused) {
    (void)unused;
    steps++;
    return bobbin_ok();
}

uint64_t run_start(void) {
    for (size_t i = 0; i < trial.size; i++)
        await_ok(bobbin_start(loop, step_once, NULL, NULL));
    return take_steps();
}

static bobbin_result step_next_frame(void *unused) {
    bobbin_yield();
    return step_once(unused);
}

/* The first burst maps the stacks, and is not timed. */
void warm_stacks(void) {
    open_loop();
    start_all(step_next_frame);
    run_tick();
}

uint64_t run_burst(void) {
    for (size_t i = 0; i < trial.size; i++)
        bobbin_release(bobbin_start(loop, step_next_frame, NULL, NULL));
    return run_tick();
}

static void count_stop(void *unused) {
    (void)unused;
    tally_add(1);
}

static bobbin_result work_until_stopped(void *unused) {
    require_ok(bobbin_defer(count_stop, unused));
    do {
        spin_for(STEP_NS);
        steps++;
    } while (bobbin_yield() == BOBBIN_OK);
    give_up("a yield failed");
}

static double timed_tick(void) {
    const uint64_t start = nanoseconds_now();
    require_ok(bobbin_loop_tick(loop, FRAME_SECONDS));
    const double taken = (double)(nanoseconds_now() - start);
    if (taken > trial.metrics[TICK_WORST])
        trial.metrics[TICK_WORST] = taken;
    return taken;
}

/* Every tick is timed: those that start the coroutines, resume them, unwind them after a
 * cancellation, and give back their stacks. The median is of those with coroutines alive. */
uint64_t run_budgeted_ticks(void) {
    skip_without_memory();
    const bobbin_options options = {.group = bobbin_group(pool, NULL)};
    for (size_t i = 0; i < trial.size; i++)
        bobbin_release(bobbin_post(loop, work_until_stopped, NULL, &options));

    const size_t most_ticks = (STEPS_EACH + 1) * trial.size;
    double *ticks = allocate(most_ticks, sizeof *ticks);
    size_t count = 0;
    while (bobbin_loop_count(loop) > 0) {
        require(count < most_ticks, "a tick made no progress");
        ticks[count++] = timed_tick();
        if (steps >= STEPS_EACH * trial.size) {
            take_steps();
            bobbin_cancel(options.group);
        }
    }
    trial.metrics[TICK_MEDIAN] = quantile(ticks, count, 0.5);
    free(ticks);
    for (int i = 0; i < FRAMES_TO_SETTLE; i++)
        timed_tick();
    bobbin_close(options.group);
    skip_without_stack(options.group);
    bobbin_release(options.group);
    return 0;
}

static bobbin_result make_result(void *index) {
    return bobbin_ok_int((intptr_t)index + 1);
}

static bobbin_result take_result(void *unused, bobbin_result result) {
    (void)unused;
    tally_add(result.status == BOBBIN_OK ? (uint64_t)result.value.i : 0);
    return bobbin_ok();
}

uint64_t run_round_trip(void) {
    const bobbin_options options = {.group = bobbin_group(pool, NULL)};
    for (size_t i = 0; i < trial.size; i++) {
        const bobbin_task job = bobbin_submit(pool, make_result, (void *)i, NULL);
        bobbin_release(bobbin_then_on_loop(job, loop, take_result, NULL, &options));
    }
    bobbin_close(options.group);
    require_ok(bobbin_loop_run(loop, options.group).status);
    return 0;
}

/* Page tables count too: stacks that lie far apart need many. */
static double kib_in_use(void) {
    return kib_in("/proc/self/status", "VmRSS:") + kib_in("/proc/self/status", "VmPTE:");
}

uint64_t run_live_coroutines(void) {
    const double before = kib_in_use();
    start_all(keep_yielding);
    const double taken = kib_in_use() - before;
    stopping = true;
    require_ok(bobbin_loop_tick(loop, FRAME_SECONDS));
    require(bobbin_loop_count(loop) == 0, "some coroutines did not end");
    /* Stacks go back by age in real time. A smoke run has too few for any to go back. */
    if (trial.size == trial.workload->size)
        sleep_until(nanoseconds_now() + SECONDS_TO_SETTLE * UINT64_C(1000000000));
    trial.metrics[MEMORY_EACH] = taken / (double)trial.size;
    trial.metrics[MEMORY_KEPT] = taken > 0 ? 100 * (kib_in_use() - before) / taken : 0;
    return take_steps();
}

static bobbin_generator *generator;

static bobbin_result generate_ones(void *unused) {
    (void)unused;
    while (bobbin_generator_yield((bobbin_value){.i = 1}) == BOBBIN_OK) {
    }
    return bobbin_ok();
}

void start_generator(void) {
    generator = bobbin_generator_create(generate_ones, NULL, 0);
    require(generator != NULL, "cannot create the generator");
}

void stop_generator(void) {
    bobbin_generator_destroy(generator);
}

uint64_t run_generator(void) {
    uint64_t sum = 0;
    bobbin_value value;
    for (size_t i = 0; i < trial.size && bobbin_generator_next(generator, &value); i++)
        sum += (uint64_t)value.i;
    return sum;
}
