/* Notices that some coroutine has been waiting for a task or a guard for a while, without a timer
 * for each wait. Time is cut into periods of LONG_WAIT_SECONDS. The loop counts the open waits of
 * this period and of the last. A wait of the last period that is still open at the end of this one
 * is long. Only the loop thread uses this. */
#ifndef BOBBIN_COROUTINE_SUSPENSIONS_H
#define BOBBIN_COROUTINE_SUSPENSIONS_H

#include "base/clock.h"
#include "sched/long_waits.h"

struct suspensions {
    size_t open[2]; /* by period, modulo 2 */
    uint32_t period;
    uint32_t period_began_ms; /* on clock_coarse_ms */
};

/* Returns the period, for suspensions_close. A coroutine that is stopped need not call that. */
HOT_INLINE uint32_t suspensions_open(struct suspensions *suspensions) {
    suspensions->open[suspensions->period % 2]++;
    return suspensions->period;
}

HOT_INLINE void suspensions_close(struct suspensions *suspensions, uint32_t period) {
    if (suspensions->period - period < 2)
        suspensions->open[period % 2]--;
}

HOT_INLINE bool suspensions_are_open(const struct suspensions *suspensions) {
    return suspensions->open[0] || suspensions->open[1];
}

/* Called whenever the loop is driven. Asks for a check if a wait has become long. */
static inline void suspensions_age(struct suspensions *suspensions, struct long_waits *waits) {
    if (!suspensions_are_open(suspensions) || !waits->check)
        return;
    const uint32_t now = clock_coarse_ms();
    if (now - suspensions->period_began_ms < (uint32_t)(LONG_WAIT_SECONDS * 1000))
        return;
    suspensions->period_began_ms = now;
    size_t *older = &suspensions->open[++suspensions->period % 2];
    if (*older)
        long_waits_ask_for_check(waits);
    *older = 0;
}

#endif
