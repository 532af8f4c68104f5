#include "sync/reservation.h"

#include "base/clock.h"
#include "sched/external.h"

enum {
    RESERVATION_US = 100000, /* several frames at any playable rate */
    /* How long the reserving thread may be blocked. It doubles with each failed try, so that a
       short wait in every frame cannot make every reservation expire. */
    RESERVATION_BLOCKED_US = 1000,
    RESERVATION_MOST_DOUBLINGS = 7,
};

bool reservation_make(struct reservation *reservation, bobbin_pool *pool, bobbin_loop *loop,
                      bool renews, unsigned failed_tries) {
    void *present = NULL;
    if (!compare_swap(&reservation->loop, &present, loop) && !(renews && present == loop))
        return false;
    store_relaxed(&reservation->first_refusal, 0);
    store_relaxed(&reservation->failed_tries, failed_tries < RESERVATION_MOST_DOUBLINGS
                                                  ? failed_tries
                                                  : RESERVATION_MOST_DOUBLINGS);
    /* Pairs with the acquire in reservation_check, whose caller may not have seen this state yet.
     */
    store_release(&reservation->thread, thread_state_in(&pool->scheduler));
    return true;
}

static bool reservation_has_expired(struct reservation *reservation,
                                    const struct thread_state *reserver) {
    const uint64_t now = clock_now_us();
    uint64_t first_refusal = 0;
    if (compare_swap(&reservation->first_refusal, &first_refusal, now))
        return false;
    const uint64_t patience = (uint64_t)RESERVATION_BLOCKED_US
                              << load_relaxed(&reservation->failed_tries);
    const uint64_t blocked_since = reserver ? load_relaxed(&reserver->blocked_since) : 0;
    return now >= first_refusal + RESERVATION_US ||
           (blocked_since && now >= first_refusal + patience && now >= blocked_since + patience);
}

enum reservation_verdict reservation_check(struct reservation *reservation, bobbin_pool *pool,
                                           const bobbin_loop *loop) {
    const bobbin_loop *reserving_loop = load_relaxed(&reservation->loop);
    if (!reserving_loop)
        return RESERVATION_NONE;
    if (reserving_loop == loop)
        return RESERVATION_SAME_LOOP;
    const struct thread_state *reserver = load_acquire(&reservation->thread);
    if (reserver && reserver == thread_state_if_any(&pool->scheduler))
        return RESERVATION_NONE;
    return reservation_has_expired(reservation, reserver) ? RESERVATION_EXPIRED
                                                          : RESERVATION_ELSEWHERE;
}

void reservation_clear(struct reservation *reservation) {
    store_relaxed(&reservation->first_refusal, 0);
    store_relaxed(&reservation->loop, NULL);
}
