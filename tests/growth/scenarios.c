/* Each scenario sets up `n` things that an operation has no business with, and has Callgrind count
 * the instructions of OPERATIONS such operations. All of it runs on this thread, and none of it
 * sleeps or spins, so the counts repeat. check_growth.py compares them. */
#include "stress/check.h"

#include <bobbin.h>
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/callgrind.h>

enum { SMALL = 500, LARGE = 10 * SMALL, OPERATIONS = 50 };
#define WITH(...) (&(const bobbin_options){__VA_ARGS__})

static bobbin_pool *pool;
static bobbin_loop *loop, *other_loop;
static bobbin_channel *channel;
static bobbin_guard *guard;
static bobbin_limit *limit;
static bobbin_task shared, many[LARGE + OPERATIONS];

_Noreturn void check_failed(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s is false\n", file, line, what);
    abort();
}

static void measure(void (*operation)(size_t index)) {
    CALLGRIND_TOGGLE_COLLECT;
    for (size_t index = 0; index < OPERATIONS; index++)
        operation(index);
    CALLGRIND_TOGGLE_COLLECT;
}

static void start_many(size_t n, bobbin_fn body, const bobbin_options *options) {
    for (size_t i = 0; i < n; i++)
        bobbin_release(bobbin_start(i % 2 ? other_loop : loop, body, NULL, options));
}

static void poll_both(void) {
    CHECK(bobbin_loop_poll(loop) == BOBBIN_OK && bobbin_loop_poll(other_loop) == BOBBIN_OK);
}

static bobbin_result sleep_long(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_wait_seconds(1e6));
}

static bobbin_result await_shared(void *unused) {
    (void)unused;
    return bobbin_await(bobbin_retain(shared));
}

static void tick(size_t index) {
    (void)index;
    CHECK(bobbin_loop_tick(loop, 0.01) == BOBBIN_OK);
}

static void a_tick_beside_sleepers(size_t n) {
    start_many(n, sleep_long, NULL);
    measure(tick);
}

static void stop_one_owner(size_t index) {
    (void)index;
    const bobbin_task owner = bobbin_group(pool, NULL);
    bobbin_release(bobbin_start(loop, await_shared, NULL, WITH(.group = owner)));
    bobbin_cancel(owner);
    CHECK(bobbin_await(owner).status == BOBBIN_CANCELLED);
}

static void a_stop_beside_other_awaiters(size_t n) {
    start_many(n, await_shared, NULL);
    measure(stop_one_owner);
}

static void cancel_one_timed_promise(size_t index) {
    const bobbin_task promise =
        bobbin_promise(pool, WITH(.timeout = 1e5 + (double)index, .group = many[0]));
    bobbin_cancel(promise);
    CHECK(bobbin_await(promise).status == BOBBIN_CANCELLED);
}

static void a_timeout_beside_siblings_with_timeouts(size_t n) {
    many[0] = bobbin_group(pool, NULL);
    for (size_t i = 0; i < n; i++)
        bobbin_promise(pool, WITH(.timeout = 1e6, .group = many[0]));
    measure(cancel_one_timed_promise);
}

static bobbin_result receive_one(void *unused) {
    return bobbin_fail(bobbin_receive(channel, unused));
}

static void send_one(size_t index) {
    (void)index;
    CHECK(bobbin_send(channel, NULL) == BOBBIN_OK);
    poll_both();
}

static void a_send_beside_receivers_of_two_loops(size_t n) {
    start_many(n, receive_one, NULL);
    measure(send_one);
}

static bobbin_result hold_until_stopped(void *unused) {
    bobbin_lock(guard);
    return sleep_long(unused);
}

static void stop_one_holder(size_t index) {
    bobbin_cancel(many[index]);
    poll_both();
    CHECK(bobbin_await(many[index]).status == BOBBIN_CANCELLED);
}

static void an_unlock_beside_waiters_of_two_loops(size_t n) {
    for (size_t i = 0; i < n; i++)
        many[i] = bobbin_start(i % 2 ? other_loop : loop, hold_until_stopped, NULL, NULL);
    measure(stop_one_holder);
}

static void a_permit_beside_queued_tasks(size_t n) {
    for (size_t i = 0; i < n; i++)
        many[i] = bobbin_start(loop, sleep_long, NULL, WITH(.limit = limit));
    measure(stop_one_holder);
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void take_off_old_callback(size_t index) {
    CHECK(bobbin_off_cancel(shared, do_nothing, &many[index]) == BOBBIN_OK);
    CHECK(bobbin_on_cancel(shared, do_nothing, &many[index]) == BOBBIN_OK);
    CHECK(bobbin_on_cancel(shared, do_nothing, NULL) == BOBBIN_OK);
}

static void a_cancel_callback_beside_others(size_t n) {
    for (size_t i = 0; i < n; i++) {
        CHECK(bobbin_on_cancel(shared, do_nothing, &many[i]) == BOBBIN_OK);
        CHECK(bobbin_on_cancel(shared, do_nothing, NULL) == BOBBIN_OK);
    }
    measure(take_off_old_callback);
}

static void use_groups(size_t index) {
    (void)index;
    CHECK(bobbin_await(bobbin_group(pool, NULL)).status == BOBBIN_OK);
    CHECK(bobbin_await(bobbin_group(pool, WITH(.detached = true))).status == BOBBIN_OK);
    CHECK(bobbin_await(bobbin_group(pool, WITH(.group = many[0]))).status == BOBBIN_OK);
}

/* The first use of the closed outermost group may walk up to it. */
static bobbin_result measure_use_of_groups(void *unused) {
    (void)unused;
    use_groups(0);
    measure(use_groups);
    return bobbin_ok();
}

static void awaiting_and_joining_groups_below_ancestors(size_t n) {
    for (size_t i = 0; i < n; i++)
        many[i] = bobbin_group(pool, i ? WITH(.group = many[i - 1]) : NULL);
    bobbin_close(many[0]);
    const bobbin_task deep =
        bobbin_start(loop, measure_use_of_groups, NULL, WITH(.group = many[n - 1]));
    CHECK(bobbin_await(deep).status == BOBBIN_OK);
}

static void cancel_by_unused_name(size_t index) {
    (void)index;
    CHECK(bobbin_cancel_named(many[0], "none") == 0);
}

/* bobbin_cancel_named is documented to look at each member. */
static void a_walk_that_must_fail(size_t n) {
    many[0] = bobbin_group(pool, NULL);
    start_many(n, sleep_long, WITH(.group = many[0]));
    measure(cancel_by_unused_name);
}

static void run(const char *name, void (*scenario)(size_t n), size_t n) {
    pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1});
    loop = bobbin_loop_create(pool, &(bobbin_loop_options){.stack_size = 16384});
    other_loop = bobbin_loop_create(pool, &(bobbin_loop_options){.stack_size = 16384});
    channel = bobbin_channel_create(pool, 0, 16);
    guard = bobbin_guard_create(pool, NULL, 1);
    limit = bobbin_limit_create(pool, 1);
    shared = bobbin_promise(pool, NULL);
    scenario(n);
    char label[96];
    snprintf(label, sizeof label, "%s %zu", name, n);
    CALLGRIND_DUMP_STATS_AT(label);
    bobbin_loop_destroy(loop);
    bobbin_loop_destroy(other_loop);
    bobbin_pool_destroy(pool);
    bobbin_channel_destroy(channel);
    bobbin_guard_destroy(guard);
    bobbin_limit_destroy(limit);
}

#define RUN(scenario) (run(#scenario, scenario, SMALL), run(#scenario, scenario, LARGE))

int main(void) {
    RUN(a_tick_beside_sleepers);
    RUN(a_stop_beside_other_awaiters);
    RUN(a_timeout_beside_siblings_with_timeouts);
    RUN(a_send_beside_receivers_of_two_loops);
    RUN(an_unlock_beside_waiters_of_two_loops);
    RUN(a_permit_beside_queued_tasks);
    RUN(a_cancel_callback_beside_others);
    RUN(awaiting_and_joining_groups_below_ancestors);
    RUN(a_walk_that_must_fail);
    return 0;
}
