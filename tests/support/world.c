/* Builds, drives and takes down the world. All of it but frame, on_test_thread and the
 * shorthands belongs to the test's own thread. */
#include "coroutine/delivery.h"
#include "support/test.h"
#include "task/pool_state.h"

enum { MOST_PLAIN_THREADS = 256 };

struct world world;

static struct plain_thread {
    pthread_t id;
    bobbin_fn fn;
    void *arg;
    bobbin_task outcome;
} threads[MOST_PLAIN_THREADS];
static size_t thread_count;

static struct gate worker_gate;
static bobbin_task worker_holders;

static void join_threads(void) {
    while (thread_count > 0)
        pthread_join(threads[--thread_count].id, NULL);
}

bobbin_pool *make_pool(bobbin_pool_options options) {
    if (!options.workers)
        options.workers = test_workers();
    options.on_error = reports_catch;
    bobbin_pool *pool = bobbin_pool_create(&options);
    assert_non_null(pool);
    return pool;
}

void destroy_loop(void) {
    if (world.loop)
        bobbin_loop_destroy(world.loop);
    world.loop = NULL;
}

void destroy_pool(void) {
    destroy_loop();
    join_threads();
    if (world.pool)
        bobbin_pool_destroy(world.pool);
    watchdog_watch(NULL);
    world.pool = NULL;
}

void use_loop(bobbin_loop_options options) {
    destroy_loop();
    world.loop = bobbin_loop_create(world.pool, &options);
    assert_non_null(world.loop);
}

void use_pool(bobbin_pool_options options) {
    destroy_pool();
    world.pool = make_pool(options);
    watchdog_watch(world.pool);
    use_loop((bobbin_loop_options){0});
}

void use_workers(unsigned workers) {
    use_pool((bobbin_pool_options){.workers = workers});
}

void search_for_deadlock_after(double seconds) {
    world.pool->scheduler.long_waits.long_seconds = seconds;
}

void never_search_for_deadlock(void) {
    search_for_deadlock_after(86400);
}

void world_begin(void) {
    world.thread = pthread_self();
    world.thread_stack_size = 0;
    story_clear();
    use_workers(test_workers());
}

void world_end(void) {
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        testing_fail(kind, 0, false);
    destroy_pool();
    testing_clock_resume();
    testing_start_counters_at(0);
}

bobbin_task submit(bobbin_fn fn, void *arg) {
    return bobbin_submit(world.pool, fn, arg, NULL);
}

bobbin_task start(bobbin_fn fn, void *arg) {
    return bobbin_start(world.loop, fn, arg, NULL);
}

bobbin_task promise(void) {
    return bobbin_promise(world.pool, NULL);
}

bobbin_task group(void) {
    return bobbin_group(world.pool, NULL);
}

bobbin_task then(bobbin_task previous, bobbin_then_fn fn, void *arg) {
    return bobbin_then(previous, world.pool, fn, arg, NULL);
}

void end_promise(bobbin_task task, int status) {
    assert_ok(bobbin_resolve(task, bobbin_fail(status)));
    assert_ends(task, status);
}

void tick(void) {
    assert_ok(bobbin_loop_tick(world.loop, DT));
}

void ticks(unsigned count) {
    while (count-- > 0)
        tick();
}

uint64_t frame(void) {
    return bobbin_loop_time(world.loop).frame;
}

bool on_test_thread(void) {
    return pthread_equal(pthread_self(), world.thread);
}

bobbin_result finish(bobbin_task task) {
    while (!bobbin_done(task)) {
        tick();
        if (!bobbin_done(task))
            nap();
    }
    return bobbin_await(task);
}

bobbin_result await_unaided(bobbin_task task) {
    WAIT_UNTIL(bobbin_done(task));
    return bobbin_await(task);
}

void wait_for_no_tasks(void) {
    for (; bobbin_pool_stats(world.pool).live_tasks; nap())
        if (world.loop && loop_has_mail(world.loop))
            assert_ok(bobbin_loop_poll(world.loop));
}

uint64_t pool_bytes(void) {
    const bobbin_stats stats = bobbin_pool_stats(world.pool);
    return stats.heap_bytes + stats.mapped_bytes;
}

void hold_workers(void) {
    const unsigned workers = bobbin_pool_workers(world.pool);
    worker_gate = (struct gate){0};
    worker_holders = group();
    for (unsigned i = 0; i < workers; i++)
        assert_ok(bobbin_spawn(worker_holders, pass_gate, &worker_gate));
    latch_wait(&worker_gate.entered, workers);
}

void release_workers(void) {
    latch_raise(&worker_gate.opened);
    assert_ends(worker_holders, BOBBIN_OK);
}

pthread_t start_thread(void *(*run)(void *arg), void *arg, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (stack_size)
        assert_int_equal(pthread_attr_setstacksize(&attributes, stack_size), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run, arg), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void *run_plain_thread(void *arg) {
    const struct plain_thread *thread = arg;
    bobbin_resolve(thread->outcome, thread->fn(thread->arg));
    bobbin_release(thread->outcome);
    return NULL;
}

bobbin_task launch(enum caller caller, bobbin_fn fn, void *arg) {
    if (caller == AS_COROUTINE)
        return start(fn, arg);
    if (caller != AS_THREAD)
        return bobbin_submit(world.pool, fn, arg, WITH(.blocking = caller == AS_BLOCKING_JOB));

    if (thread_count == MOST_PLAIN_THREADS) /* no test has so many running at once */
        join_threads();
    const bobbin_task outcome = promise();
    struct plain_thread *thread = &threads[thread_count++];
    *thread = (struct plain_thread){.fn = fn, .arg = arg, .outcome = bobbin_retain(outcome)};
    thread->id = start_thread(run_plain_thread, thread, world.thread_stack_size);
    return outcome;
}

void forbid_allocation(void) {
    testing_fail(FAULT_ALLOCATION, 1, true);
    testing_fail(FAULT_MAPPING, 1, true);
}

uint64_t allocations_refused(void) {
    return testing_failures(FAULT_ALLOCATION) + testing_failures(FAULT_MAPPING);
}
