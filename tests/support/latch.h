/* Orders events between threads without the library's help. Only the watchdog ends these waits. */
#ifndef TESTS_SUPPORT_LATCH_H
#define TESTS_SUPPORT_LATCH_H

#include "support/system.h"

#include <stdatomic.h>

/* A count that only rises, and that threads can wait for. Zero is a fresh one. */
struct latch {
    atomic_uint count;
};

void latch_raise(struct latch *latch);
void latch_wait(struct latch *latch, unsigned count);
unsigned latch_count(struct latch *latch);

/* For a state that gives no signal. */
#define WAIT_UNTIL(condition)                                                                      \
    while (!(condition))                                                                           \
    nap()

/* Returns once the process's other threads are asleep in the kernel. It sets a scene, such as
 * parked workers, or gives a wrong event its chance to happen. It proves nothing: a thread may be
 * asleep for a reason of its own. */
void settle(void);

#endif
