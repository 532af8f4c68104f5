/* Notices that some coroutine has been waiting for a task or a guard for a while, without a timer
 * for each wait. Time is cut into periods of LONG_WAIT_SECONDS. The loop counts the open waits of
 * this period and of the last. A wait of the last period that is still open at the end of this one
 * is long. Only the loop thread uses this.
 *
 * A loop that another event loop drives is not called while nothing happens, so it cannot count
 * periods. Its waits are counted by the pool instead, as unattended ones (sched/long_waits.h). */
#ifndef BOBBIN_COROUTINE_SUSPENSIONS_H
#define BOBBIN_COROUTINE_SUSPENSIONS_H

#include "base/assert.h"
#include "base/clock.h"
#include "sched/long_waits.h"

struct suspensions {
    size_t open[2]; /* by period, modulo 2 */
    uint32_t period;
    uint32_t period_began_ms; /* on clock_coarse_ms */
};

/* One coroutine's wait. Zero is closed. */
struct suspension {
    uint32_t period;
    uint16_t unattended_period;
    bool is_open, is_unattended;
};

HOT_INLINE void suspension_open(struct suspension *suspension, struct suspensions *suspensions,
                                struct long_waits *waits, bool is_unattended) {
    ASSERT(!suspension->is_open);
    suspensions->open[suspensions->period % 2]++;
    *suspension = (struct suspension){
        suspensions->period, UNLIKELY(is_unattended) ? long_waits_open_unattended(waits) : 0, true,
        is_unattended};
}

/* Does nothing if it is closed. */
HOT_INLINE void suspension_close(struct suspension *suspension, struct suspensions *suspensions,
                                 struct long_waits *waits) {
    if (!suspension->is_open)
        return;
    suspension->is_open = false;
    if (suspensions->period - suspension->period < 2)
        suspensions->open[suspension->period % 2]--;
    if (UNLIKELY(suspension->is_unattended))
        long_waits_close_unattended(waits, suspension->unattended_period);
}

HOT_INLINE bool suspensions_are_open(const struct suspensions *suspensions) {
    return suspensions->open[0] || suspensions->open[1];
}

/* Called whenever the loop is driven. Asks for a check if a wait has become long. */
static inline void suspensions_age(struct suspensions *suspensions, struct long_waits *waits) {
    if (!suspensions_are_open(suspensions) || !waits->check)
        return;
    const uint32_t now = clock_coarse_ms();
    if (now - suspensions->period_began_ms < (uint32_t)(waits->long_seconds * 1000))
        return;
    suspensions->period_began_ms = now;
    size_t *older = &suspensions->open[++suspensions->period % 2];
    if (*older)
        long_waits_ask_for_check(waits);
    *older = 0;
}

#endif
