#include "base/futex.h"

#include "base/clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_SLEEP_SECONDS 1e9
enum { PAUSING_TURNS = 128, YIELDING_TURNS = 256 };

bool futex_wait(atomic_u32 *word, uint32_t expected, double seconds) {
    if (seconds <= 0)
        return false;
    struct timespec span = {0, 0};
    const bool timed = seconds < LONGEST_SLEEP_SECONDS;
    if (timed) {
        const uint64_t nanoseconds = (uint64_t)(seconds * 1e9) + 1;
        span.tv_sec = (time_t)(nanoseconds / 1000000000U);
        span.tv_nsec = (long)(nanoseconds % 1000000000U);
    }
    const int saved_errno = errno;
    const bool timed_out =
        syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timed ? &span : NULL) != 0 &&
        errno == ETIMEDOUT;
    errno = saved_errno;
    return !timed_out;
}

void futex_wake(atomic_u32 *word) {
    const int saved_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
    errno = saved_errno;
}

static bool membarrier_works(int command) {
    const int saved_errno = errno;
    const bool worked = syscall(SYS_membarrier, command, 0, 0) == 0;
    errno = saved_errno;
    return worked;
}

/* A signal ends a wait early. Starting the whole time again would never end under a fast timer. */
static void sleep_briefly(double seconds) {
    atomic_u32 never_changes = {0};
    const double deadline = clock_real() + seconds;
    while (futex_wait(&never_changes, 0, seconds))
        seconds = deadline - clock_real();
}

bool barrier_register(void) {
    return membarrier_works(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
           membarrier_works(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

void barrier_heavy(void) {
    fence_full();
    /* The kernel can lack memory for the call, and a filter installed since registration can refuse
     * it. Time is then the only barrier: no processor keeps a store to itself for a millisecond. */
    if (!membarrier_works(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        sleep_briefly(1e-3);
    fence_full();
}

void spin_wait(unsigned *turns) {
    if (*turns >= YIELDING_TURNS) {
        /* Yielding never lets a thread of lower real-time priority run; sleeping does. */
        sleep_briefly(5e-5);
        return;
    }
    if (++*turns < PAUSING_TURNS)
        spin_pause();
    else
        sched_yield();
}
