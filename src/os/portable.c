/* The portable POSIX back end: condition variables, mmap, mprotect and pipes. What each system
 * spells in its own way is in posix_system.c. */
#include "os/os.h"

#ifdef OS_PORTABLE

#include "os/fault.h"
#include "os/wait_table.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef __FreeBSD__
#include <sys/param.h>

#include <sys/cpuset.h>
#endif

/* macOS has no affinity masks, and NetBSD lets only the superuser set one. */
unsigned os_cpu_count(void) {
    const int saved_errno = errno;
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __FreeBSD__
    cpuset_t mask;
    if (cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_TID, -1, sizeof mask, &mask) == 0)
        count = CPU_COUNT(&mask);
#endif
    errno = saved_errno;
    return count > 0 ? (unsigned)count : 1;
}

/* ---- Sleeping ---- */

/* A longer sleep returns early, so that its deadline fits in any time_t. */
#define PORTABLE_LONGEST_SLEEP_SECONDS 1e6

static struct timespec timespec_from_ns(uint64_t nanoseconds) {
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / 1000000000U),
                             .tv_nsec = (long)(nanoseconds % 1000000000U)};
}

/* macOS cannot give a condition variable the monotonic clock, but it has a relative wait. */
void os_sleeper_init(struct os_sleeper *sleeper) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(&sleeper->condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void os_sleeper_destroy(struct os_sleeper *sleeper) {
    pthread_cond_destroy(&sleeper->condition);
}

void os_sleeper_sleep(struct os_sleeper *sleeper, struct os_mutex *mutex, double seconds) {
    if (seconds > PORTABLE_LONGEST_SLEEP_SECONDS)
        seconds = PORTABLE_LONGEST_SLEEP_SECONDS;
    const uint64_t nanoseconds = (uint64_t)(seconds * 1e9) + 1;
#ifdef __APPLE__
    const struct timespec span = timespec_from_ns(nanoseconds);
    pthread_cond_timedwait_relative_np(&sleeper->condition, &mutex->native, &span);
#else
    const struct timespec deadline = timespec_from_ns(os_clock_ns() + nanoseconds);
    pthread_cond_timedwait(&sleeper->condition, &mutex->native, &deadline);
#endif
}

void os_sleeper_wake(struct os_sleeper *sleeper) {
    pthread_cond_signal(&sleeper->condition);
}

uint64_t os_clock_coarse_ns(void) {
    return os_clock_ns();
}

/* ---- Pages ---- */

/* FreeBSD reserves no swap in any case, and has no such flag. */
#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif

char *os_pages_reserve(size_t size) {
    if (fault_strikes(FAULT_MAPPING))
        return NULL;
    const int saved_errno = errno;
    void *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    errno = saved_errno;
    return start == MAP_FAILED ? NULL : start;
}

bool os_pages_guard(char *start, size_t size, enum os_guard_method *method) {
    if (fault_strikes(FAULT_MAPPING))
        return false;
    *method = OS_GUARD_BY_PROTECTION;
    const int saved_errno = errno;
    const bool is_guarded = mprotect(start, size, PROT_NONE) == 0;
    errno = saved_errno;
    return is_guarded;
}

/* On macOS and the BSDs, MADV_DONTNEED keeps the contents, and so frees nothing. */
void os_pages_purge(char *start, size_t size) {
    const int saved_errno = errno;
#ifdef __linux__
    (void)madvise(start, size, MADV_DONTNEED);
#else
    (void)madvise(start, size, MADV_FREE);
#endif
    errno = saved_errno;
}

/* ---- Pipes ---- */

enum { PIPE_READ_END, PIPE_WRITE_END };

/* Returns 0 or an errno value. macOS has no pipe2, so a fork and exec on another thread just now
 * would inherit the ends. That leaks them to the child, and does no other harm. */
static int portable_pipe_open(int ends[2]) {
    if (pipe(ends) != 0)
        return errno;
    for (int end = 0; end < 2; end++) {
        (void)fcntl(ends[end], F_SETFD, FD_CLOEXEC);
        (void)fcntl(ends[end], F_SETFL, O_NONBLOCK);
    }
    return 0;
}

/* The bytes pass through a pipe, because `write` fails on a bad address where a load would fault.
 */
enum os_peek_result os_peek(void *to, const void *from, size_t size) {
    const int saved_errno = errno;
    int ends[2];
    enum os_peek_result result = OS_PEEK_UNSUPPORTED;
    if (portable_pipe_open(ends) == 0) {
        result = OS_PEEK_COPIED;
        for (size_t done = 0; done < size && result == OS_PEEK_COPIED; done += PIPE_BUF) {
            const size_t part = size - done < PIPE_BUF ? size - done : PIPE_BUF;
            if (write(ends[PIPE_WRITE_END], (const char *)from + done, part) != (ssize_t)part ||
                read(ends[PIPE_READ_END], (char *)to + done, part) != (ssize_t)part)
                result = OS_PEEK_UNREADABLE;
        }
        close(ends[PIPE_READ_END]);
        close(ends[PIPE_WRITE_END]);
    }
    errno = saved_errno;
    return result;
}

/* A wakeup holds a pipe's read end in its low half, and the write end in its high half. The ends
 * differ, so it is never 0. */
int os_wakeup_open(os_wakeup *wakeup) {
    if (fault_strikes(FAULT_DESCRIPTOR))
        return EMFILE;
    const int saved_errno = errno;
    int ends[2];
    const int error = portable_pipe_open(ends);
    errno = saved_errno;
    *wakeup = error ? 0 : (os_wakeup)ends[PIPE_WRITE_END] << 32 | (os_wakeup)ends[PIPE_READ_END];
    return error;
}

int os_wakeup_descriptor(os_wakeup wakeup) {
    return (int)(wakeup & UINT32_MAX);
}

static int wakeup_write_end(os_wakeup wakeup) {
    return (int)(wakeup >> 32);
}

/* A write fails only when the pipe is full, and then it is readable already. */
void os_wakeup_signal(os_wakeup wakeup) {
    const int saved_errno = errno;
    const ssize_t written = write(wakeup_write_end(wakeup), "", 1);
    (void)written;
    errno = saved_errno;
}

void os_wakeup_clear(os_wakeup wakeup) {
    const int saved_errno = errno;
    char signals[256];
    while (read(os_wakeup_descriptor(wakeup), signals, sizeof signals) == sizeof signals) {
    }
    errno = saved_errno;
}

void os_wakeup_close(os_wakeup wakeup) {
    const int saved_errno = errno;
    close(os_wakeup_descriptor(wakeup));
    close(wakeup_write_end(wakeup));
    errno = saved_errno;
}

#endif
