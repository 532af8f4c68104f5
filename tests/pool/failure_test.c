/* A pool that cannot be made, whichever step fails. */
#include "support/test.h"

static atomic_int threads_alive;

static void count_thread_in(void *unused) {
    (void)unused;
    threads_alive++;
}

static void count_thread_out(void *unused) {
    (void)unused;
    threads_alive--;
}

/* Returns how many requests of this kind a pool takes. */
static uint64_t fail_each_request(enum fault_kind kind, int error) {
    const bobbin_pool_options options = {.workers = 3,
                                         .on_error = reports_catch,
                                         .on_thread_start = count_thread_in,
                                         .on_thread_stop = count_thread_out};
    destroy_pool();
    for (uint64_t nth = 1;; nth++) {
        testing_fail(kind, nth, false);
        errno = 0;
        bobbin_pool *pool = bobbin_pool_create(&options);
        if (!testing_failures(kind)) {
            testing_fail(kind, 0, false);
            assert_gives(bobbin_submit(pool, return_number, number(7), NULL), 7);
            bobbin_pool_destroy(pool);
            return nth - 1;
        }
        assert_null(pool);
        assert_int_equal(errno, error);
        assert_report(BOBBIN_NO_MEMORY, strerror(error));
        assert_int_equal(threads_alive, 0);
    }
}

TEST(a_pool_that_lacks_memory_at_any_step_is_not_made_and_leaves_no_thread) {
    assert_true(fail_each_request(FAULT_ALLOCATION, ENOMEM) > 3);
}

TEST(a_pool_that_lacks_any_of_its_workers_is_not_made_and_leaves_no_thread) {
    /* The three workers, and where there is one, the thread that starts them. */
    assert_in_range(fail_each_request(FAULT_THREAD, EAGAIN), 3, 4);
}
