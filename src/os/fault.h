/* Fault injection, in test builds only: makes a chosen request for a resource fail. */
#ifndef BOBBIN_OS_FAULT_H
#define BOBBIN_OS_FAULT_H

#include <stdbool.h>
#include <stdint.h>

enum fault_kind { FAULT_ALLOCATION, FAULT_MAPPING, FAULT_THREAD, FAULT_DESCRIPTOR, FAULT_KINDS };

#ifdef BOBBIN_TESTING

/* Makes the `nth` request of this kind from now fail (1 is the next; 0 is none), and with `onwards`
 * every later one too. */
void testing_fail(enum fault_kind kind, uint64_t nth, bool onwards);
/* How many requests of this kind have been failed since the last testing_fail for it. */
uint64_t testing_failures(enum fault_kind kind);

/* Counts one request; true if it is to fail. */
bool fault_strikes(enum fault_kind kind);

#else

static inline bool fault_strikes(enum fault_kind kind) {
    (void)kind;
    return false;
}

#endif

#endif
