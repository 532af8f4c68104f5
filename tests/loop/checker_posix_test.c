/* A loop has the deadlock checker's thread started, and does not wait for that. */
#include "support/test.h"
#include "task/pool_state.h"

static void do_not_wake(void *unused) {
    (void)unused;
}

/* A loop that a host drives needs the checker as soon as a coroutine awaits another. */
static void start_an_endless_wait(void) {
    static bobbin_task awaited;
    awaited = start(wait_for_ever, NULL);
    bobbin_release(start(await_argument, &awaited));
}

TEST(a_loop_goes_on_while_another_thread_is_starting_a_thread) {
    struct latch started = {0};
    use_pool((bobbin_pool_options){
        .workers = 1, .on_thread_start = raise_latch_callback, .user = &started});
    use_loop((bobbin_loop_options){.on_wake = do_not_wake});
    struct os_mutex *lock = &world.pool->scheduler.threads.lock;
    os_mutex_lock(lock);
    start_an_endless_wait();
    ticks(2);
    assert_int_equal(latch_count(&started), 1);
    os_mutex_unlock(lock);
    latch_wait(&started, 2);
    destroy_pool();
}

TEST(a_checker_that_could_not_be_started_is_started_by_a_later_wait) {
    struct latch started = {0};
    use_pool((bobbin_pool_options){
        .workers = 1, .on_thread_start = raise_latch_callback, .user = &started});
    use_loop((bobbin_loop_options){.on_wake = do_not_wake});
    testing_fail(FAULT_THREAD, 1, false);
    start_an_endless_wait();
    WAIT_UNTIL(thread_set_size(&world.pool->scheduler.threads) == 1);
    assert_int_equal(latch_count(&started), 1);
    start_an_endless_wait();
    latch_wait(&started, 2);
    destroy_pool();
}
