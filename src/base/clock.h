/* Time: the clock that users' deadlines follow, and a cheap one for the scheduler's heuristics. */
#ifndef BOBBIN_BASE_CLOCK_H
#define BOBBIN_BASE_CLOCK_H

#include "base/turns.h"
#include "os/cpu.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define NEVER ((double)INFINITY)

/* Monotonic seconds, from the system, or under replay from base/turns.h. */
INTERNAL double clock_real(void);
/* The same, but a test build can supply it (see below). */
INTERNAL double clock_now(void);
/* clock_now() in microseconds, to keep in an atomic word. Never 0. */
static inline uint64_t clock_now_us(void) {
    return (uint64_t)(clock_now() * 1e6) + 1;
}
/* How many real seconds to sleep before looking at clock_now() again; at most 0 once it is due. */
INTERNAL double clock_until(double deadline);
#ifdef BOBBIN_TESTING
/* Stops the clock behind budgets, delays, timeouts and bobbin_loop_run. Only
 * testing_clock_advance then moves it, from any thread, until testing_clock_resume. */
void testing_clock_freeze(void);
void testing_clock_advance(double seconds);
void testing_clock_resume(void);
#endif

/* Monotonic milliseconds, coarse, wrapping, and never 0. */
INTERNAL uint32_t clock_coarse_ms(void);

/* Roughly nanoseconds, for spins and chunk sizes only. */
HOT_INLINE uint64_t clock_rough_ns(void) {
    return turns_are_on() ? turns_rough_ns() : cpu_rough_ns();
}

#endif
