/* Hooks that only test builds have: a supplied clock, and counters that wrap early. Fault
 * injection is in os/fault.h. */
#ifndef BOBBIN_BASE_TESTING_H
#define BOBBIN_BASE_TESTING_H

#include "base/clock.h"
#include "os/fault.h"

#include <stdint.h>

#ifdef BOBBIN_TESTING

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
