/* The asymmetric barrier: one thread pays for a system call, so that the others need only
 * fence_light where they would need fence_full. */
#ifndef BOBBIN_BASE_BARRIER_H
#define BOBBIN_BASE_BARRIER_H

#include "base/atomic.h"
#include "base/spin.h"
#include "os/os.h"

/* Prepares barrier_heavy for this process. False where the system has none, or refuses it. */
static inline bool barrier_register(void) {
    return os_barrier_register();
}

/* Acts as a full fence on every thread of the process. barrier_register must have succeeded. */
static inline void barrier_heavy(void) {
    fence_full();
    /* The kernel can lack memory for the call, and a filter installed since registration can refuse
     * it. Waiting then replaces it: every processor drains its store buffer within a millisecond.
     */
    if (!os_barrier())
        sleep_for(1e-3);
    fence_full();
}

#endif
