/* The seeded schedule on its own, with no pool under it. */
#include "base/futex.h"
#include "base/turns.h"
#include "os/thread_activity.h"
#include "support/test.h"

static atomic_uint stalls;
static atomic_u32 signals;

static bool count_stall(double seconds) {
    (void)seconds;
    stalls++;
    return true;
}

static double real_seconds(void) {
    return (double)os_clock_ns() * 1e-9;
}

static atomic_bool signals_are_over;

/* Goes on for longer than the second that makes a stall. */
static void *signal_often(void *unused) {
    for (const double began = real_seconds(); real_seconds() - began < 1.3; nap()) {
        fetch_add(&signals, 1);
        turns_wake(&signals, true);
    }
    signals_are_over = true;
    fetch_add(&signals, 1);
    turns_wake(&signals, true);
    return unused;
}

TEST(sleeps_that_another_thread_ends_do_not_add_up_to_a_stall) {
    destroy_pool();
    assert_true(turns_begin(1, count_stall));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, signal_often, NULL), 0);
    unsigned true_stalls = 0; /* on a machine that stops this process for a second */
    for (uint32_t seen; seen = load_acquire(&signals), !signals_are_over;) {
        const double began = real_seconds();
        turns_wait(&signals, seen, (double)INFINITY);
        true_stalls += real_seconds() - began >= 1;
    }
    turns_end();
    pthread_join(thread, NULL);
    assert_true(stalls <= true_stalls);
}

static pthread_t exiting_thread;
static atomic_u32 has_stalled;

static atomic_int join_error = -1;

static bool join_and_wake(double seconds) {
    (void)seconds;
    join_error = pthread_join(exiting_thread, NULL);
    store_release(&has_stalled, 1);
    turns_wake(&has_stalled, true);
    return true;
}

static void *enter_and_leave(void *taker) {
    turns_enter(taker);
    turns_leave();
    return NULL;
}

/* If it stayed, it could not be joined, and would look like a thread of the program's own, which
 * might still end the stall. */
TEST(a_thread_exits_although_no_other_is_ready_and_a_sleeping_one_finds_the_stall) {
    destroy_pool();
    assert_true(turns_begin(1, join_and_wake));
    assert_int_equal(pthread_create(&exiting_thread, NULL, enter_and_leave, turns_add()), 0);
    while (!load_acquire(&has_stalled))
        turns_wait(&has_stalled, 0, (double)INFINITY);
    turns_end();
    assert_int_equal(join_error, 0);
}

struct probed_thread {
    struct os_thread_probe probe;
    struct latch has_probe, may_exit;
};

static bobbin_result compute_then_block(void *argument) {
    struct probed_thread *thread = argument;
    thread->probe = os_thread_probe_of_caller();
    while (os_thread_cpu_seconds(&thread->probe) < 0.02) {
    }
    latch_raise(&thread->has_probe);
    latch_wait(&thread->may_exit, 1);
    return bobbin_ok();
}

TEST(a_probe_tells_another_threads_cpu_time_and_whether_it_is_blocked) {
    struct probed_thread thread = {0};
    const bobbin_task task = launch(AS_THREAD, compute_then_block, &thread);
    latch_wait(&thread.has_probe, 1);
    assert_true(os_thread_cpu_seconds(&thread.probe) >= 0.02);
    WAIT_UNTIL(!os_thread_is_runnable(&thread.probe));
    latch_raise(&thread.may_exit);
    assert_ends(task, BOBBIN_OK);
#ifdef OS_LINUX
    const struct os_thread_probe own = os_thread_probe_of_caller();
    assert_true(os_thread_is_runnable(&own));
#endif
}
