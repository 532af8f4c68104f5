/* Tells the layers below the loop that the calling thread is in a tick, or in another call that
 * drives a loop. It must then neither wait for another thread nor go far past the frame budget.
 * task/step.h has the means for both. */
#ifndef BOBBIN_BASE_TICK_H
#define BOBBIN_BASE_TICK_H

#include "base/spin.h"

struct tick {
    struct bobbin_pool *pool; /* the loop's */
    /* Whether the share of the budget that is for steps and stops has been spent. */
    bool (*is_over_budget)(const struct tick *tick);
    uint64_t items; /* of work, that all slices have counted so far */
};

/* The innermost one, or NULL. */
DECLARE_SHARED THREAD_LOCAL struct tick *current_tick;

HOT_INLINE enum lock_patience tick_patience(void) {
    return current_tick ? LOCK_OR_GIVE_UP : LOCK_OR_WAIT;
}

/* The items of work that one operation may do before it next reads the clock. Those of the
 * operations that it causes count too. It starts as all zero. */
struct slice {
    uint64_t ends_at; /* a value of the tick's `items` */
};
#ifndef SLICE_ITEMS /* the models make it small */
#define SLICE_ITEMS 256
#endif

INTERNAL bool slice_ends_or_renews(struct slice *slice);

/* Call it before each item. True if the operation is to stop there. It always allows the first
 * SLICE_ITEMS, so a small operation is never divided. */
HOT_INLINE bool slice_is_over(struct slice *slice) {
    struct tick *tick = current_tick;
    return tick && ++tick->items > slice->ends_at && slice_ends_or_renews(slice);
}

#endif
