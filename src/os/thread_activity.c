#include "os/thread_activity.h"

#include "os/os.h"

#ifdef OS_POSIX
#include <errno.h>
#include <pthread.h>
#include <time.h>

struct os_thread_probe os_thread_probe_of_caller(void) {
    clockid_t cpu_clock = CLOCK_PROCESS_CPUTIME_ID;
#ifndef __APPLE__
    pthread_getcpuclockid(pthread_self(), &cpu_clock);
#endif
    return (struct os_thread_probe){os_thread_id(), cpu_clock};
}

double os_thread_cpu_seconds(const struct os_thread_probe *probe) {
    const int saved_errno = errno;
    struct timespec used = {0, 0};
    clock_gettime((clockid_t)probe->clock, &used);
    errno = saved_errno;
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}
#endif

#ifdef OS_LINUX
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The file begins "id (name) state", and the name may itself hold a parenthesis. */
bool os_thread_is_runnable(const struct os_thread_probe *probe) {
    const int saved_errno = errno;
    char path[sizeof "/proc/self/task/4294967295/stat"], text[64] = "";
    snprintf(path, sizeof path, "/proc/self/task/%" PRIu32 "/stat", probe->id);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const char *name_end =
        file >= 0 && read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    if (file >= 0)
        close(file);
    errno = saved_errno;
    return name_end && name_end[1] && (name_end[2] == 'R' || name_end[2] == 'D');
}
#else
bool os_thread_is_runnable(const struct os_thread_probe *probe) {
    (void)probe;
    return false;
}
#endif
