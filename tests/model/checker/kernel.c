/* The kernel of a model: futexes, membarrier, clocks and one eventfd. It promises as little as it
 * can: a wake orders no memory, and a sleep may end early. */
#include "base/atomic.h"
#include "model/checker/prelude.h"
#include "model/checker/system.h"
#include "os/os.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BILLION = 1000000000, EARLY_RETURN_ODDS = 16, EVENT_DESCRIPTOR = 1000 };

struct system_settings settings;

static uint64_t now_ns;
static unsigned longest_tick_ns;
static atomic_u64 event_count;

void kernel_reset(void) {
    settings = (struct system_settings){.has_membarrier = engine_random(4) != 0};
    now_ns = BILLION;
    /* With the longest ticks a spin is one look. With the shortest it lasts until forks are
     * force-published. */
    longest_tick_ns = 4000U << 2 * engine_random(3);
    event_count.value = 0;
}

bool model_checks_long_waits(void) {
    return settings.checks_long_waits;
}

unsigned os_cpu_count(void) {
    return ENGINE_THREADS;
}

static uint64_t kernel_read_clock(void) {
    return now_ns += engine_random(longest_tick_ns);
}

unsigned long long stand_in_rdtsc(void) {
    return kernel_read_clock() * 3;
}

DECLARE_STAND_IN(clock_gettime);
int stand_in_clock_gettime(clockid_t which, struct timespec *time) {
    (void)which;
    const uint64_t now = kernel_read_clock();
    *time = (struct timespec){(time_t)(now / BILLION), (long)(now % BILLION)};
    return 0;
}

DECLARE_STAND_IN(sched_yield);
int stand_in_sched_yield(void) {
    engine_yield();
    return 0;
}

static int kernel_futex_wait(const atomic_u32 *word, uint32_t expected,
                             const struct timespec *span) {
    if (word->value != expected)
        return EAGAIN;
    if ((span && settings.interrupts_timed_sleeps) || !engine_random(EARLY_RETURN_ODDS))
        return EINTR;
    const uint64_t end =
        span ? now_ns + (uint64_t)span->tv_sec * BILLION + (uint64_t)span->tv_nsec : 0;
    if (engine_sleep(word, span && !settings.never_times_out))
        return 0;
    now_ns = now_ns > end ? now_ns : end;
    return ETIMEDOUT;
}

static int kernel_futex(va_list arguments) {
    const atomic_u32 *word = va_arg(arguments, const atomic_u32 *);
    const int operation = va_arg(arguments, int);
    const uint32_t value = va_arg(arguments, uint32_t);
    engine_yield();
    if (operation == FUTEX_WAIT_PRIVATE)
        return kernel_futex_wait(word, value, va_arg(arguments, const struct timespec *));
    if (operation != FUTEX_WAKE_PRIVATE)
        engine_fail("futex operation %d is not modelled", operation);
    engine_wake(word, value);
    return 0;
}

static int kernel_membarrier(int command) {
    if (!settings.has_membarrier)
        return ENOSYS;
    if (command == MEMBARRIER_CMD_PRIVATE_EXPEDITED)
        engine_fence(SITE(STEP_FENCE, ORDER_HEAVY, "membarrier()"));
    return 0;
}

DECLARE_STAND_IN(syscall);
long stand_in_syscall(long number, ...) {
    if (number != SYS_futex && number != SYS_membarrier)
        engine_fail("system call %ld is not modelled", number);
    va_list arguments;
    va_start(arguments, number);
    const int error =
        number == SYS_futex ? kernel_futex(arguments) : kernel_membarrier(va_arg(arguments, int));
    va_end(arguments);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

DECLARE_STAND_IN(eventfd);
int stand_in_eventfd(unsigned count, int flags) {
    (void)flags;
    store_relaxed(&event_count, count);
    return EVENT_DESCRIPTOR;
}

/* The kernel keeps the count under a lock, so these two do order memory. */
DECLARE_STAND_IN(eventfd_write);
int stand_in_eventfd_write(int descriptor, eventfd_t amount) {
    (void)descriptor;
    if (fetch_add(&event_count, amount) > INT_MAX)
        engine_fail("a closed descriptor is written to");
    engine_wake(&event_count, ENGINE_THREADS);
    return 0;
}

DECLARE_STAND_IN(eventfd_read);
int stand_in_eventfd_read(int descriptor, eventfd_t *count) {
    (void)descriptor;
    *count = exchange(&event_count, 0);
    return *count ? 0 : -1;
}

DECLARE_STAND_IN(close);
int stand_in_close(int descriptor) {
    if (descriptor != EVENT_DESCRIPTOR)
        return close(descriptor);
    exchange(&event_count, UINT32_MAX);
    return 0;
}

void kernel_poll(int descriptor) {
    if (descriptor != EVENT_DESCRIPTOR)
        engine_fail("descriptor %d is not the eventfd", descriptor);
    while (!fetch_add(&event_count, 0))
        engine_sleep(&event_count, false);
}
