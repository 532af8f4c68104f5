/* The parts of os/os.h that use Linux's own calls, apart from pages and the CPU count. */
#include "os/os.h"

#ifdef OS_LINUX

#include "os/fault.h"

#include <errno.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* From the kernel's headers, which musl's toolchain does not have. */
enum {
    LINUX_FUTEX_WAIT_PRIVATE = 128,
    LINUX_FUTEX_WAKE_PRIVATE = 129,
    LINUX_MEMBARRIER_PRIVATE_EXPEDITED = 8,
    LINUX_MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 16,
};

#define LINUX_LONGEST_WAIT_SECONDS 1e9

bool os_wait(const uint32_t *word, uint32_t expected, double seconds) {
    /* On 32-bit machines the C library's timespec may have wider fields than this call takes. */
    struct {
        long seconds, nanoseconds;
    } span = {0, 0};
    const bool is_timed = seconds < LINUX_LONGEST_WAIT_SECONDS;
    if (is_timed) {
        const uint64_t nanoseconds = (uint64_t)(seconds * 1e9) + 1;
        span.seconds = (long)(nanoseconds / 1000000000U);
        span.nanoseconds = (long)(nanoseconds % 1000000000U);
    }
    const int saved_errno = errno;
    const bool timed_out =
        syscall(SYS_futex, word, LINUX_FUTEX_WAIT_PRIVATE, expected, is_timed ? &span : NULL) &&
        errno == ETIMEDOUT;
    errno = saved_errno;
    return !timed_out;
}

static void linux_wake(const uint32_t *word, int most) {
    const int saved_errno = errno;
    syscall(SYS_futex, word, LINUX_FUTEX_WAKE_PRIVATE, most);
    errno = saved_errno;
}

void os_wake_one(const uint32_t *word) {
    linux_wake(word, 1);
}

void os_wake_all(const uint32_t *word) {
    linux_wake(word, INT_MAX);
}

static bool linux_membarrier(int command) {
    const int saved_errno = errno;
    const bool worked = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved_errno;
    return worked;
}

bool os_barrier_register(void) {
    return linux_membarrier(LINUX_MEMBARRIER_REGISTER_PRIVATE_EXPEDITED) && os_barrier();
}

bool os_barrier(void) {
    return linux_membarrier(LINUX_MEMBARRIER_PRIVATE_EXPEDITED);
}

enum os_peek_result os_peek(void *to, const void *from, size_t size) {
    const struct iovec local = {to, size};
    const struct iovec remote = {(void *)from, size};
    const int saved_errno = errno;
    const ssize_t copied = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
    /* A seccomp filter may forbid the call, and an emulator may lack it. */
    const bool is_supported = copied >= 0 || errno == EFAULT;
    errno = saved_errno;
    if (!is_supported)
        return OS_PEEK_UNSUPPORTED;
    return copied == (ssize_t)size ? OS_PEEK_COPIED : OS_PEEK_UNREADABLE;
}

uint64_t os_clock_coarse_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* A wakeup is an eventfd's descriptor plus one. */
int os_wakeup_open(os_wakeup *wakeup) {
    if (fault_strikes(FAULT_DESCRIPTOR))
        return EMFILE;
    const int saved_errno = errno;
    const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int error = descriptor < 0 ? errno : 0;
    errno = saved_errno;
    *wakeup = error ? 0 : (os_wakeup)descriptor + 1;
    return error;
}

int os_wakeup_descriptor(os_wakeup wakeup) {
    return (int)(wakeup - 1);
}

/* A write fails only when the count is full, and then the descriptor is readable already. */
void os_wakeup_signal(os_wakeup wakeup) {
    const int saved_errno = errno;
    (void)eventfd_write(os_wakeup_descriptor(wakeup), 1);
    errno = saved_errno;
}

void os_wakeup_clear(os_wakeup wakeup) {
    const int saved_errno = errno;
    eventfd_t signals;
    (void)eventfd_read(os_wakeup_descriptor(wakeup), &signals);
    errno = saved_errno;
}

void os_wakeup_close(os_wakeup wakeup) {
    const int saved_errno = errno;
    close(os_wakeup_descriptor(wakeup));
    errno = saved_errno;
}

#endif
