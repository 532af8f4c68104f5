/* Waiting on an address, and pages, as every back end must provide them. */
#include "os/os.h"
#include "support/test.h"

enum { WORDS = 100 }; /* more than the table of waiters has buckets */

static atomic_uint words[WORDS];

static bobbin_result wait_for_word(void *word) {
    while (!atomic_load((atomic_uint *)word))
        os_wait(word, 0, (double)INFINITY);
    return bobbin_ok();
}

TEST(a_wake_reaches_the_waiter_of_its_own_word_among_many) {
    bobbin_task waiters[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        waiters[i] = launch(AS_THREAD, wait_for_word, &words[i]);
    settle();
    for (size_t i = WORDS; i-- > 0;) {
        atomic_store(&words[i], 1);
        os_wake_one((const uint32_t *)&words[i]);
        assert_ok(await_unaided(waiters[i]).status);
    }
}

TEST(a_wake_for_all_leaves_no_waiter) {
    static atomic_uint word;
    bobbin_task waiters[8];
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        waiters[i] = launch(AS_THREAD, wait_for_word, &word);
    settle();
    atomic_store(&word, 1);
    os_wake_all((const uint32_t *)&word);
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        assert_ok(await_unaided(waiters[i]).status);
}

TEST(a_wait_on_a_word_that_has_changed_returns_at_once) {
    const uint32_t word = 1;
    assert_true(os_wait(&word, 0, (double)INFINITY));
}

/* Windows sleeps in one way for less than 40 ms, and in another for longer. */
TEST(a_wait_times_out_no_sooner_than_it_was_asked_to_and_keeps_errno) {
    const double spans[] = {1e-6, 0.002, 0.06};
    const uint32_t word = 0;
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        const uint64_t began = os_clock_ns();
        errno = EDOM;
        while (os_wait(&word, 0, spans[i])) {
        }
        assert_int_equal(errno, EDOM);
        assert_true((double)(os_clock_ns() - began) * 1e-9 >= spans[i]);
    }
}

TEST(an_aligned_reservation_can_be_committed_to_its_last_byte) {
    for (size_t size = 65536; size <= (size_t)4 << 20; size *= 4) {
        char *start = os_pages_reserve_aligned(size);
        assert_true(start && (uintptr_t)start % size == 0 && os_pages_commit(start, size));
        assert_int_equal(start[0] + start[size - 1], 0);
        os_pages_release(start, size);
    }
}

TEST(a_peek_at_a_guard_page_does_not_fault) {
    const size_t size = os_page_size();
    char *pages = os_pages_reserve(2 * size);
    assert_true(os_pages_commit(pages, size));
    assert_true(
        os_pages_guard(pages + size, size, &(enum os_guard_method){OS_GUARD_BY_PROTECTION}));
    pages[size - 1] = 'x';
    char copy[2];
    /* An emulator may lack the call. */
    if (os_peek(copy, pages + size - 1, 1) != OS_PEEK_UNSUPPORTED) {
        assert_int_equal(copy[0], 'x');
        assert_int_equal(os_peek(copy, pages + size - 1, 2), OS_PEEK_UNREADABLE);
    }
    os_pages_release(pages, 2 * size);
}
