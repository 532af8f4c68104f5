/* Keeps a guard free for one suspended coroutine, which can only take it when its loop next runs.
 * Without this, a job that unlocks and locks again would starve the coroutine.
 *
 *   1. A coroutine that finds the guard locked reserves it, unless it is reserved already: it swaps
 *      `loop` from NULL to its own loop. Then it spins for a few microseconds, and suspends.
 *   2. While `loop` is set, others leave the free guard alone. The reserving thread is exempt,
 * apart from that loop's other coroutines: its waiting could only delay the coroutine.
 *   3. The coroutine takes the guard, and then clears `loop`. If it is stopped, it clears `loop`
 *      and notifies the guard's queue.
 *   4. The loop may not be running, so a reservation expires. The first thread that is turned away
 *      sets `first_refusal`. Anyone may take the guard, and then clear `loop`, 0.1 s after that.
 *      They may do so much sooner if the reserving thread is blocked in another wait, which may
 *      itself depend on the guard.
 *
 * The guard's own word gives mutual exclusion. The fields other than `loop` only decide who goes
 * first, so they may briefly be those of an earlier reservation. */
#ifndef BOBBIN_SYNC_RESERVATION_H
#define BOBBIN_SYNC_RESERVATION_H

#include "task/pool_state.h"

#include <bobbin/loop.h>

struct reservation {
    atomic_ptr loop;          /* only ever compared, because the loop may be destroyed */
    atomic_ptr thread;        /* the reserving thread's state in the guard's pool, or NULL */
    atomic_u64 first_refusal; /* from clock_now_us(), or 0 */
    atomic_u32 failed_tries;  /* of the reserving coroutine */
};

enum reservation_verdict {
    RESERVATION_NONE,      /* there is none, or the caller is exempt */
    RESERVATION_EXPIRED,   /* the caller may take the guard, and must then clear the reservation */
    RESERVATION_SAME_LOOP, /* another coroutine of the caller's loop goes first */
    RESERVATION_ELSEWHERE, /* the caller must ask again within RESERVATION_POLL_SECONDS */
};

#define RESERVATION_POLL_SECONDS 1e-3

/* Step 1, or with `renews`, restarts the time of the caller's own reservation if it still has it.
 * True if the caller now has the reservation. */
INTERNAL bool reservation_make(struct reservation *reservation, bobbin_pool *pool,
                               bobbin_loop *loop, bool renews, unsigned failed_tries);
/* Steps 2 and 4, for a caller that has seen the guard free. `loop` is NULL outside a coroutine. */
INTERNAL enum reservation_verdict reservation_check(struct reservation *reservation,
                                                    bobbin_pool *pool, const bobbin_loop *loop);
INTERNAL void reservation_clear(struct reservation *reservation);

#endif
