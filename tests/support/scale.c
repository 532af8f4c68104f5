/* Reads the suite's settings from the build and the environment. */
#include "support/scale.h"

#include "os/os.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(SLOW_BUILD) || defined(BOBBIN_CHAOS)
enum { BUILD_DIVISOR = 100 };
#elif defined(NDEBUG)
enum { BUILD_DIVISOR = 1 };
#else
enum { BUILD_DIVISOR = 10 };
#endif

uint64_t setting(const char *variable, uint64_t fallback) {
    const char *text = getenv(variable);
    if (!text || !*text)
        return fallback;
    char *end;
    const uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value == 0) {
        fprintf(stderr, "%s must be a positive whole number\n", variable);
        exit(2);
    }
    return value;
}

size_t scaled(size_t count) {
    const char *preload = getenv("LD_PRELOAD");
    const uint64_t usual = preload && strstr(preload, "vgpreload") ? 1000 : BUILD_DIVISOR;
    const uint64_t divisor = setting("BOBBIN_TEST_SCALE", usual);
    return count > divisor ? (size_t)(count / divisor) : 1;
}

size_t most_coroutines(size_t count) {
    enum { MOST_WITHOUT_MARKERS = 20000 };
    const size_t size = os_page_size();
    enum os_guard_method method = OS_GUARD_UNTRIED;
    char *page = os_pages_reserve(size);
    if (page) {
        os_pages_guard(page, size, &method);
        os_pages_release(page, size);
    }
    return method == OS_GUARD_BY_MARKER || count < MOST_WITHOUT_MARKERS ? count
                                                                        : MOST_WITHOUT_MARKERS;
}

unsigned test_workers(void) {
    return (unsigned)setting("BOBBIN_TEST_WORKERS", 2);
}

bool threads_may_start_after_fork(void) {
#ifdef NO_THREADS_AFTER_FORK
    return false;
#else
    return true;
#endif
}
