/* Sorts woken coroutines into the order in which their waits began. */
#ifndef BOBBIN_LOOP_ORDER_H
#define BOBBIN_LOOP_ORDER_H

#include "coroutine/state.h"

/* Moves the first `most` of the batch's `unsorted` into its `sorted`, which must be empty. */
INTERNAL void batch_sort(struct batch *batch, size_t most);

HOT_INLINE uint64_t turn_order(const struct list *turn) {
    return CONTAINER_OF(turn, const struct coroutine, turn)->order;
}

#endif
