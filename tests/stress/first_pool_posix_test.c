/* What only the first pool of a process needs. The usual runner would have made one already. */
#include <bobbin.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void note_status(void *latest, int status, const char *message) {
    (void)message;
    *(int *)latest = status;
}

static bobbin_result give_seven(void *unused) {
    (void)unused;
    return bobbin_ok_int(7);
}

static void with_no_thread_key_left_no_pool_is_made_until_one_is_free(void **state) {
    (void)state;
    static pthread_key_t keys[PTHREAD_KEYS_MAX];
    size_t count = 0;
    while (count < PTHREAD_KEYS_MAX && pthread_key_create(&keys[count], NULL) == 0)
        count++;
    int reported = BOBBIN_OK;
    const bobbin_pool_options options = {.workers = 1, .on_error = note_status, .user = &reported};
    assert_null(bobbin_pool_create(&options));
    assert_int_equal(errno, EAGAIN);
    assert_int_equal(reported, BOBBIN_NO_MEMORY);

    while (count > 0)
        pthread_key_delete(keys[--count]);
    bobbin_pool *pool = bobbin_pool_create(&options);
    assert_non_null(pool);
    assert_int_equal(bobbin_await(bobbin_submit(pool, give_seven, NULL, NULL)).value.i, 7);
    bobbin_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_no_thread_key_left_no_pool_is_made_until_one_is_free)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
