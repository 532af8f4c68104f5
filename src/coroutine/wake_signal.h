/* Tells another event loop that bobbin_loop_poll has work: it makes the loop's descriptor readable,
 * and calls on_wake.
 *
 * One signal for each poll, with none lost:
 *   1. A thread that has queued work exchanges 1 into `is_raised`, and signals if it was 0.
 *   2. The loop thread clears the descriptor, then exchanges 0 into `is_raised`, and then takes the
 *      mail.
 * If step 1 finds 1, it comes before step 2's exchange, so that poll sees the work. If it finds 0,
 * its signal comes after the descriptor was last cleared. */
#ifndef BOBBIN_COROUTINE_WAKE_SIGNAL_H
#define BOBBIN_COROUTINE_WAKE_SIGNAL_H

#include "base/atomic.h"
#include "os/os.h"

#include <bobbin/result.h>

struct wake_signal {
    atomic_u64 wakeup; /* an os_wakeup, or 0; only the loop thread sets it */
    atomic_u32 is_raised;
    bobbin_callback on_wake; /* these two never change */
    void *user;
};

HOT_INLINE bool wake_signal_is_watched(const struct wake_signal *signal) {
    return UNLIKELY(signal->on_wake || load_relaxed(&signal->wakeup));
}

/* Step 1. */
static inline void wake_signal_raise(struct wake_signal *signal) {
    if (!wake_signal_is_watched(signal) || exchange(&signal->is_raised, 1))
        return;
    const os_wakeup wakeup = load_relaxed(&signal->wakeup);
    if (wakeup)
        os_wakeup_signal(wakeup);
    if (signal->on_wake)
        signal->on_wake(signal->user);
}

/* Step 2. */
static inline void wake_signal_clear(struct wake_signal *signal) {
    if (!wake_signal_is_watched(signal))
        return;
    const os_wakeup wakeup = load_relaxed(&signal->wakeup);
    if (wakeup)
        os_wakeup_clear(wakeup);
    exchange(&signal->is_raised, 0);
}

#endif
