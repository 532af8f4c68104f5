/* system.h on Linux, with either back end. */
#include "support/test.h"

#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

bool another_thread_is_running(void) {
    return several_threads_are_running("self");
}

void name_this_thread(const char *name) {
    pthread_setname_np(pthread_self(), name);
}

intptr_t own_cpu_clock(void) {
    clockid_t clock;
    pthread_getcpuclockid(pthread_self(), &clock);
    return clock;
}

int64_t cpu_clock_ns(intptr_t clock) {
    struct timespec now = {0};
    clock_gettime((clockid_t)clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

enum page_state state_of_page(const char *address) {
    const size_t page = (size_t)getpagesize();
    unsigned char resident = 0;
    if (mincore((char *)address - (uintptr_t)address % page, page, &resident) != 0)
        return PAGE_UNMAPPED;
    return resident & 1 ? PAGE_RESIDENT : PAGE_ABSENT;
}

void set_environment(const char *name, const char *value) {
    if (value)
        setenv(name, value, true);
    else
        unsetenv(name);
}

const char *make_temporary_folder(void) {
    static char path[32];
    snprintf(path, sizeof path, "/tmp/bobbin.test.XXXXXX");
    assert_non_null(mkdtemp(path));
    return path;
}

FILE *open_temporary_file(void) {
    return tmpfile();
}

FILE *open_unwritable_stream(void) {
    return fopen("/dev/full", "w");
}

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS};
static struct sigaction crash_actions[COUNT_OF(crash_signals)];

void crash_handlers_save(void) {
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], NULL, &crash_actions[i]);
}

void crash_handlers_restore(void) {
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &crash_actions[i], NULL);
}
