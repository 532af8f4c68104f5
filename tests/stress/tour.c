/* The frame of the tour: the pool, the loop, the inspection calls and the final accounts. */
#include "stress/tour.h"

#include "stress/holdings.h"
#include "stress/profiler.h"
#include "support/counting_allocator.h"
#include "support/scale.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORKERS = 2, THREAD_STACK = 1 << 20 };

static struct tour the_tour;
static atomic_uint refusals, reports;
static atomic_int threads;

_Noreturn void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    abort();
}

bool status_is_granted(int status, const char *file, int line) {
    if (status == BOBBIN_OK)
        return true;
    if (status != BOBBIN_NO_MEMORY)
        check_failed(file, line, bobbin_strerror(status));
    atomic_fetch_add_explicit(&refusals, 1, memory_order_relaxed);
    return false;
}

int status_of_making(const void *object) {
    if (object)
        return BOBBIN_OK;
    return errno == ENOMEM || errno == EAGAIN ? BOBBIN_NO_MEMORY : BOBBIN_INVALID;
}

bobbin_result tour_finish(const struct tour *tour, bobbin_task task) {
    return tour->tourist == ON_LOOP_THREAD ? bobbin_loop_run(tour->loop, task) : bobbin_await(task);
}

bobbin_result ticket_run(void *ticket) {
    ((struct ticket *)ticket)->runs++;
    return bobbin_ok();
}

bobbin_result ticket_follow(void *ticket, bobbin_result previous) {
    GRANTED(previous.status);
    return ticket_run(ticket);
}

void ticket_drop(void *ticket) {
    ((struct ticket *)ticket)->drops++;
}

static void reported(void *unused, int status, const char *message) {
    (void)unused;
    if (status != BOBBIN_NO_MEMORY || strlen(message) < sizeof "out of memory")
        check_failed("a report with status", status, message);
    atomic_fetch_add_explicit(&reports, 1, memory_order_relaxed);
}

static void thread_starts(void *unused) {
    (void)unused;
    atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed);
}

static void thread_stops(void *unused) {
    (void)unused;
    atomic_fetch_sub_explicit(&threads, 1, memory_order_relaxed);
}

static void hung(int signal_number) {
    (void)signal_number;
    bobbin_dump(the_tour.pool, stderr); /* NOLINT(bugprone-signal-handler): it is lost anyway. */
    abort();
}

static bobbin_result see_everything(void *ticket) {
    bobbin_zone_begin(COUNTED_ZONE);
    tour_tasks(&the_tour);
    bobbin_zone_begin(COUNTED_ZONE);
    tour_coroutines(&the_tour);
    bobbin_zone_end();
    tour_shared(&the_tour);
    bobbin_zone_end();
    return ticket_run(ticket);
}

static void send_tourist(void) {
    struct ticket ticket = {0};
    const bobbin_options options = {.name = "tourist", .drop_arg = ticket_drop};
    if (the_tour.tourist == ON_LOOP_THREAD) {
        see_everything(&ticket);
        return;
    }
    const bobbin_task task = the_tour.tourist == IN_JOB
                                 ? bobbin_submit(the_tour.pool, see_everything, &ticket, &options)
                                 : bobbin_start(the_tour.loop, see_everything, &ticket, &options);
    const int status = bobbin_loop_run(the_tour.loop, task).status;
    CHECK_TICKET(ticket, status);
}

/* These are left for the destroying calls to end. */
static void leave_loose_ends(struct ticket tickets[3]) {
    const bobbin_options late = {.delay = 1e6, .drop_arg = ticket_drop};
    bobbin_submit(the_tour.pool, ticket_run, &tickets[0], &late);
    bobbin_post(the_tour.loop, ticket_run, &tickets[1], &late);
    bobbin_then(bobbin_promise(the_tour.pool, NULL), the_tour.pool, ticket_follow, &tickets[2],
                &late);
}

static void tour_with_loop(FILE *sink, struct ticket loose_ends[3]) {
    const int descriptor = bobbin_loop_fd(the_tour.loop);
    GRANTED(descriptor < 0 ? descriptor : BOBBIN_OK);
    const bool is_tracing = GRANTED(bobbin_trace_start(the_tour.pool));
    struct profiler profiler;
    profiler_install(&profiler, the_tour.pool);
    send_tourist();
    leave_loose_ends(loose_ends);
    profiler_remove(&profiler, the_tour.pool);
    /* A zone is lost without a word if its thread is new to the pool and there is no memory. */
    const size_t fewest = refusals || reports ? 0 : the_tour.tourist == ON_LOOP_THREAD ? 1 : 2;
    CHECK(profiler.counted_zones >= fewest && profiler.counted_zones <= 2);
    GRANTED(bobbin_dump(the_tour.pool, sink));
    if (is_tracing)
        GRANTED(bobbin_trace_stop(the_tour.pool, sink));
    bobbin_loop_destroy(the_tour.loop);
}

bool tour_take(enum tourist tourist, void (*once_created)(void)) {
    signal(SIGALRM, hung);
    alarm((unsigned)setting("BOBBIN_TEST_TIMEOUT", 60));
    const struct holdings before = holdings_now();
    struct ticket loose_ends[3] = {0};
    the_tour.tourist = tourist;
    struct allocator_counts heap = {0};
    const bobbin_allocator allocator = counting_allocator(&heap);
    the_tour.pool = bobbin_pool_create(&(bobbin_pool_options){.workers = WORKERS,
                                                              .stack_size = THREAD_STACK,
                                                              .allocator = &allocator,
                                                              .on_error = reported,
                                                              .on_thread_start = thread_starts,
                                                              .on_thread_stop = thread_stops});
    if (MADE(the_tour.pool)) {
        the_tour.loop = bobbin_loop_create(
            the_tour.pool, &(bobbin_loop_options){.frame_rate = 1e5, .fixed_step = 1e-4});
        if (MADE(the_tour.loop)) {
            if (once_created)
                once_created();
            tour_with_loop(stdout, loose_ends);
        }
        bobbin_pool_destroy(the_tour.pool);
    }
    for (size_t i = 0; the_tour.loop && i < sizeof loose_ends / sizeof *loose_ends; i++)
        CHECK(loose_ends[i].runs == 0 && loose_ends[i].drops == 1);
    const struct holdings after = holdings_now();
    CHECK(after.blocks == before.blocks + the_tour.generator_stacks);
    /* A slab is larger than this, and a leaked stack would leak a block too. */
    const long most_per_stack = 512L * 1024;
    CHECK(after.mapped_bytes - before.mapped_bytes <= the_tour.generator_stacks * most_per_stack);
    CHECK(after.descriptors == before.descriptors);
    CHECK(heap.bytes == 0 && threads == 0);
    return !refusals && !reports;
}
