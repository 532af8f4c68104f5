/* The one header that a test of the library includes.
 *
 * TEST(name) { ... } defines a cmocka test and registers it. It runs in a fresh `world`, under a
 * watchdog. Assertions may run only on the test's own thread and stack: bodies record, the test
 * asserts. The first failure ends the program, since other threads may be using the test's locals.
 *
 * Tests also run on Windows and on 32-bit machines. They may use pthreads, and support/system.h for
 * the rest. A test that is about one kind of system goes in a file named *_posix_test.c,
 * *_linux_test.c or *_windows_test.c, which the others leave out.
 *
 *   test_task [--list] [TEXT...]   the tests whose name or file name contains a TEXT; else all
 *
 *   BOBBIN_TEST_WORKERS   the worker count, wherever a test needs no particular one; 2
 *   BOBBIN_TEST_SEED      the seed of random input; 1
 *   BOBBIN_TEST_SCALE     what large counts are divided by; 1 in a release build
 *   BOBBIN_TEST_TIMEOUT   the seconds that one test may take; 120 */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

/* These use C's atomics, and the tests of C++ do without them. */
#ifndef __cplusplus
#include "base/testing.h"
#include "support/bodies.h"
#include "support/latch.h"
#include "support/scenes.h"
#endif

#include "support/random.h"
#include "support/reports.h"
#include "support/scale.h"
#include "support/story.h"
#include "support/watchdog.h"
#include "support/world.h"

#include <bobbin.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct test {
    const char *name, *file;
    void (*run)(void);
    struct test *next;
    int line;
};
void test_register(struct test *test);

#define TEST(promise)                                                                              \
    static void promise(void);                                                                     \
    __attribute__((constructor)) static void register_##promise(void) {                            \
        static struct test test = {#promise, __FILE__, (promise), NULL, __LINE__};                 \
        test_register(&test);                                                                      \
    }                                                                                              \
    static void promise(void)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WITH(...) (&(const bobbin_options){__VA_ARGS__})
/* Inside WITH: one task to follow. */
#define AFTER(task) .after = (const bobbin_task[]){task}, .after_count = 1
#define NO_TASK ((bobbin_task){0})

/* Statuses are compared by name, so that a failure reads as one. */
#define assert_status(actual, expected) check_status(actual, expected, __FILE__, __LINE__)
#define assert_ok(status) assert_status(status, BOBBIN_OK)
#define assert_pending(task) assert_status(bobbin_peek(task).status, BOBBIN_PENDING)
/* Success, with this integer. */
#define assert_value(result, expected) check_value(result, expected, __FILE__, __LINE__)
/* These two await the task, which takes its reference. */
#define assert_ends(task, expected) assert_status(bobbin_await(task).status, expected)
#define assert_gives(task, expected) assert_value(bobbin_await(task), expected)
#define assert_near(actual, expected) check_near(actual, expected, __FILE__, __LINE__)

void check_status(int actual, int expected, const char *file, int line);
void check_value(bobbin_result result, int64_t expected, const char *file, int line);
void check_near(double actual, double expected, const char *file, int line);
/* Fails the test, blaming that line. */
__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);

#endif
