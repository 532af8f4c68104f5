/* On Linux, latches are bare futexes, so they show TSan no ordering but the one that a test asks
 * for. */
#include "support/latch.h"

#include "os/os.h"

#include <math.h>

void latch_raise(struct latch *latch) {
    atomic_fetch_add_explicit(&latch->count, 1, memory_order_release);
    os_wake_all((const uint32_t *)&latch->count);
}

unsigned latch_count(struct latch *latch) {
    return atomic_load_explicit(&latch->count, memory_order_acquire);
}

void latch_wait(struct latch *latch, unsigned count) {
    for (unsigned seen = latch_count(latch); seen < count; seen = latch_count(latch))
        os_wait((const uint32_t *)&latch->count, seen, (double)INFINITY);
}

void settle(void) {
    /* Twice, since a thread may wake one that the scan has already passed. */
    for (int scan = 0; scan < 2; scan++)
        WAIT_UNTIL(!another_thread_is_running());
}
