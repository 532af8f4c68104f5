/* Runs the registered tests through cmocka, and holds the assertions that test.h adds. */
#include "support/test.h"

static struct test *first_test;
static size_t test_count;

static bool runs_before(const struct test *a, const struct test *b) {
    const int order = strcmp(a->file, b->file);
    return order ? order < 0 : a->line <= b->line;
}

/* Linkers differ in the order in which they run constructors. */
void test_register(struct test *test) {
    struct test **link = &first_test;
    while (*link && runs_before(*link, test))
        link = &(*link)->next;
    test->next = *link;
    *link = test;
    test_count++;
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _assert_true(false, "the check above", file, line);
    abort();
}

void check_status(int actual, int expected, const char *file, int line) {
    if (actual != expected)
        fail_at(file, line, "status %d (%s), expected %d (%s)", actual, bobbin_strerror(actual),
                expected, bobbin_strerror(expected));
}

void check_value(bobbin_result result, int64_t expected, const char *file, int line) {
    check_status(result.status, BOBBIN_OK, file, line);
    if (result.value.i != expected)
        fail_at(file, line, "value %lld, expected %lld", (long long)result.value.i,
                (long long)expected);
}

void check_near(double actual, double expected, const char *file, int line) {
    if (!(fabs(actual - expected) <= 1e-6))
        fail_at(file, line, "%.9f, expected %.9f", actual, expected);
}

static int set_up(void **state) {
    const struct test *test = *state;
    watchdog_start(test->name);
    world_begin();
    return 0;
}

static void run(void **state) {
    const struct test *test = *state;
    crash_handlers_restore();
    test->run();
}

static int tear_down(void **state) {
    (void)state;
    world_end();
    assert_no_reports();
    watchdog_stop();
    return 0;
}

static bool is_wanted(const struct test *test, char *const *texts) {
    const char *slash = strrchr(test->file, '/');
    for (char *const *text = texts; *text; text++)
        if (strstr(test->name, *text) || strstr(slash ? slash + 1 : test->file, *text))
            return true;
    return !*texts;
}

int main(int argc, char **argv) {
    const bool listing = argc > 1 && strcmp(argv[1], "--list") == 0;
    setvbuf(stdout, NULL, _IONBF, 0);
    set_environment("CMOCKA_TEST_ABORT", "1");
    crash_handlers_save();

    struct CMUnitTest tests[test_count + 1];
    size_t count = 0;
    for (struct test *test = first_test; test; test = test->next)
        if (is_wanted(test, argv + 1 + listing))
            tests[count++] = (struct CMUnitTest){test->name, run, set_up, tear_down, test};
    if (count == 0) {
        fprintf(stderr, "%s: no test matches\n", argv[0]);
        return 2;
    }
    if (!listing)
        return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;
    for (size_t i = 0; i < count; i++)
        puts(tests[i].name);
    return 0;
}
