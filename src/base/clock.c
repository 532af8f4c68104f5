#include "base/clock.h"

#include "base/atomic.h"

double clock_real(void) {
    return turns_were_used() ? turns_clock() : (double)os_clock_ns() * 1e-9;
}

#ifdef BOBBIN_TESTING

/* The supplied clock counts in a binary fraction of a second, so that 1/64 s adds up exactly. */
#define SUPPLIED_UNIT 0x1p-32
#define SUPPLIED_POLL_SECONDS 2e-4
static atomic_u64 supplied_time; /* 0 while the real clock runs */
static atomic_u64 seconds_gained;

double clock_now(void) {
    const uint64_t supplied = load_acquire(&supplied_time);
    if (supplied)
        return (double)supplied * SUPPLIED_UNIT;
    return clock_real() + (double)load_relaxed(&seconds_gained);
}

/* Freezing or advancing the clock wakes no thread, so a sleeping one checks it often. */
double clock_until(double deadline) {
    const double left = deadline - clock_now();
    const double most = load_relaxed(&supplied_time) ? SUPPLIED_POLL_SECONDS : 0.05;
    return left > most && deadline != NEVER && !turns_are_on() ? most : left;
}

void testing_clock_freeze(void) {
    if (!load_relaxed(&supplied_time))
        store_release(&supplied_time, (uint64_t)(clock_now() * 1024 + 1) << 22);
}

void testing_clock_advance(double seconds) {
    fetch_add(&supplied_time, (uint64_t)ceil(seconds / SUPPLIED_UNIT));
}

void testing_clock_resume(void) {
    const double ahead = clock_now() - clock_real();
    if (load_relaxed(&supplied_time) && ahead > 0)
        store_relaxed(&seconds_gained, (uint64_t)ahead + 1);
    store_release(&supplied_time, 0);
}

#else

double clock_now(void) {
    return clock_real();
}

double clock_until(double deadline) {
    return deadline == NEVER ? NEVER : deadline - clock_now();
}

#endif

uint32_t clock_coarse_ms(void) {
    return (uint32_t)(turns_were_used() ? (uint64_t)(turns_clock() * 1e3)
                                        : os_clock_coarse_ns() / 1000000) |
           1;
}
