/* Hooks that only test builds have: a supplied clock, and counters that wrap early. Fault
 * injection is in os/fault.h. */
#ifndef BOBBIN_BASE_TESTING_H
#define BOBBIN_BASE_TESTING_H

#include "os/fault.h"

#include <stdint.h>

#ifdef BOBBIN_TESTING

/* Stops the clock behind budgets, delays, timeouts and bobbin_loop_run. Only
 * testing_clock_advance then moves it, from any thread, until testing_clock_resume. */
void testing_clock_freeze(void);
void testing_clock_advance(double seconds);
void testing_clock_resume(void);

/* Where new records' generations and the scheduler's counters begin, so that a test sees them
 * wrap. Set it before a pool is created. */
void testing_start_counters_at(uint64_t value);
uint64_t counter_origin(void);

#else

static inline uint64_t counter_origin(void) {
    return 0;
}

#endif

#endif
