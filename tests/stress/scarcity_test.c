/* Takes the tour with each request for a resource failing in turn, and under real limits. Each tour
 * has a process of its own, so that it starts cold and a crash names its case. */
#include "base/testing.h"
#include "stress/confinement.h"
#include "stress/tour.h"
#include "support/scale.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { ROUNDS = 2 * TOURISTS }; /* each tourist meets one failure, and then a lasting one */
enum outcome { UNTOUCHED = 40, COPED, REFUSED, SKIPPED = EXIT_SKIPPED };

struct hardship {
    enum outcome (*endure)(const struct hardship *hardship);
    enum tourist tourist;
    size_t amount;
    enum fault_kind kind;
    bool onwards;
};

static enum outcome outcome_of(const struct hardship *hardship) {
    static const char *const places[] = {"on the loop thread", "in a job", "in a coroutine"};
    FILE *errors = tmpfile();
    assert_non_null(errors);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        for (int crash = SIGILL; crash <= SIGSEGV; crash++)
            signal(crash, SIG_DFL); /* cmocka's handlers would run the next test in this process */
        CHECK(freopen("/dev/null", "w", stdout) && dup2(fileno(errors), STDERR_FILENO) >= 0);
        _exit((int)hardship->endure(hardship));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    const enum outcome outcome = WIFEXITED(status) ? (enum outcome)WEXITSTATUS(status) : 0;
    const bool passed = (outcome >= UNTOUCHED && outcome <= REFUSED) || outcome == SKIPPED;
    rewind(errors);
    for (int byte; !passed && (byte = getc(errors)) != EOF;)
        putc(byte, stderr);
    fclose(errors);
    if (!passed)
        fail_msg("the tour %s, at %zu%s: wait status %#x", places[hardship->tourist],
                 hardship->amount, hardship->onwards ? " and onwards" : "", (unsigned)status);
    if (outcome == SKIPPED)
        skip();
    return outcome;
}

static enum outcome endure_fault(const struct hardship *hardship) {
    testing_fail(hardship->kind, hardship->amount, hardship->onwards);
    const bool went_well = tour_take(hardship->tourist, NULL);
    const bool was_struck = testing_failures(hardship->kind) != 0;
    CHECK(went_well || was_struck);
    return !went_well ? REFUSED : was_struck ? COPED : UNTOUCHED;
}

/* Threads make the number of requests vary, so a round ends only at its third untouched tour. */
static void sweep(enum fault_kind kind) {
    /* Where a tour is slow, the rounds share out the many requests for memory between them. */
    const bool are_many = kind == FAULT_ALLOCATION || kind == FAULT_MAPPING;
    const size_t stride = are_many ? setting("BOBBIN_TEST_SCALE", IS_SANITIZED ? ROUNDS : 1) : 1;
    size_t counts[REFUSED + 1] = {0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct hardship hardship = {endure_fault, (enum tourist)(round / 2), 1 + round % stride,
                                    kind, round % 2};
        for (const size_t before = counts[UNTOUCHED]; counts[UNTOUCHED] < before + 3;
             hardship.amount += stride)
            counts[outcome_of(&hardship)]++;
    }
    print_message("%zu tours met an error, and %zu got by without\n", counts[REFUSED],
                  counts[COPED]);
    assert_true(counts[REFUSED] >= ROUNDS);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    sweep(FAULT_ALLOCATION);
}

static void any_mapping_may_fail(void **state) {
    (void)state;
    sweep(FAULT_MAPPING);
}

static void any_thread_start_may_fail(void **state) {
    (void)state;
    sweep(FAULT_THREAD);
}

static void any_descriptor_may_be_refused(void **state) {
    (void)state;
    sweep(FAULT_DESCRIPTOR);
}

static void skip_if_sanitized(void) {
    if (IS_SANITIZED) {
        print_message("a sanitizer's runtime does not survive a real limit\n");
        skip();
    }
}

/* The first thread's stack grows on demand, and the limit would turn that into a crash. */
static __attribute__((noinline)) void grow_stack(void) {
    volatile char room[512 * 1024];
    for (size_t left = sizeof room; left; left -= 1024)
        room[left - 1] = 0;
}

static enum outcome endure_address_limit(const struct hardship *hardship) {
    grow_stack();
    if (!limit_address_space(hardship->amount))
        return SKIPPED;
    return tour_take(hardship->tourist, NULL) ? COPED : REFUSED;
}

static void any_limit_on_address_space_gives_errors_or_success(void **state) {
    (void)state;
    skip_if_sanitized();
    for (enum tourist tourist = 0; tourist < TOURISTS; tourist++) {
        struct hardship hardship = {.endure = endure_address_limit, .tourist = tourist};
        assert_int_equal(outcome_of(&hardship), REFUSED);
        do {
            hardship.amount += (size_t)256 * 1024 + hardship.amount / 16;
            assert_true(hardship.amount < (size_t)1 << 30);
        } while (outcome_of(&hardship) == REFUSED);
    }
}

static void forbid_threads(void) {
    if (!limit_threads(1))
        _exit(SKIPPED);
}

/* The limit counts the user's other processes too, so only 0 and 1 are sure to bite. Zero stands
 * for a limit that is reached once the pool exists. */
static enum outcome endure_thread_limit(const struct hardship *hardship) {
    if (hardship->amount && !limit_threads(hardship->amount))
        return SKIPPED;
    return tour_take(hardship->tourist, hardship->amount ? NULL : forbid_threads) ? COPED : REFUSED;
}

static void any_limit_on_threads_gives_errors_or_success(void **state) {
    (void)state;
    skip_if_sanitized();
    for (enum tourist tourist = 0; tourist < TOURISTS; tourist++)
        for (size_t most = 0; most < 10; most++) {
            const struct hardship hardship = {
                .endure = endure_thread_limit, .tourist = tourist, .amount = most};
            assert_true(outcome_of(&hardship) == REFUSED || most > 1);
        }
}

static void refuse_newer_calls_or_skip(void) {
    if (!refuse_newer_calls())
        _exit(SKIPPED);
}

static enum outcome endure_late_filter(const struct hardship *hardship) {
    return tour_take(hardship->tourist, refuse_newer_calls_or_skip) ? COPED : REFUSED;
}

static void a_filter_that_comes_after_the_pool_breaks_nothing(void **state) {
    (void)state;
    for (enum tourist tourist = 0; tourist < TOURISTS; tourist++) {
        const struct hardship hardship = {.endure = endure_late_filter, .tourist = tourist};
        assert_int_equal(outcome_of(&hardship), COPED);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_mapping_may_fail),
        cmocka_unit_test(any_thread_start_may_fail),
        cmocka_unit_test(any_descriptor_may_be_refused),
        cmocka_unit_test(any_limit_on_address_space_gives_errors_or_success),
        cmocka_unit_test(any_limit_on_threads_gives_errors_or_success),
        cmocka_unit_test(a_filter_that_comes_after_the_pool_breaks_nothing),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
