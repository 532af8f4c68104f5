/* The kernel's ways to sleep, to wake and to order memory. None of them changes errno. */
#ifndef BOBBIN_BASE_FUTEX_H
#define BOBBIN_BASE_FUTEX_H

#include "base/atomic.h"

/* Sleeps while `word` holds `expected`, for at most `seconds`, which may be infinite. It may return
 * early for no reason. False if the time ran out. */
INTERNAL bool futex_wait(atomic_u32 *word, uint32_t expected, double seconds);
/* Wakes one sleeper. It does not touch the word, which may be gone by now. */
INTERNAL void futex_wake(atomic_u32 *word);

/* Prepares barrier_heavy for this process. False where the kernel refuses it. */
INTERNAL bool barrier_register(void);
/* Acts as a full fence on every thread of the process, so that theirs can be fence_light. */
INTERNAL void barrier_heavy(void);

/* One turn of waiting for a thread that is a few steps from done. It pauses at first, and later
 * gives up the CPU, in case that thread was preempted. *turns starts at 0. */
INTERNAL void spin_wait(unsigned *turns);

#endif
