/* Delays threads at random between atomic operations, so that tests reach rare interleavings. Only
 * the tests' library has it, and only with BOBBIN_CHAOS. BOBBIN_TEST_SEED seeds the choices. */
#ifndef BOBBIN_BASE_CHAOS_H
#define BOBBIN_BASE_CHAOS_H

#include <stdint.h>

/* May spin, yield or sleep. It leaves errno alone, and orders no memory. */
void chaos_point(void);

/* Makes the calling thread call `interrupt` at its `nth` chaos point from now, with no delays until
 * then. An `nth` of 0 cancels the request. */
void chaos_interrupt_at(uint64_t nth, void (*interrupt)(void));

#endif
