/* Predicts the cost of a parallel for from earlier calls with the same body on the same thread.
 * The workload `loop-1e3` needs this. */
#ifndef BOBBIN_PARALLEL_PREDICTOR_H
#define BOBBIN_PARALLEL_PREDICTOR_H

#include "parallel/lanes.h"
#include "task/store.h"

/* What one thread has measured of one body. */
struct for_history {
    uintptr_t key; /* the address of the body */
    struct item_cost cost;
    uint16_t short_streak; /* consecutive calls that were too short to be worth sharing */
};

/* Returns the calling thread's entry for `key`. Entries form a direct-mapped cache, so a nested
 * parallel for may evict this one: look it up again after running the body. */
INTERNAL struct for_history *predictor_look_up(struct task_thread *thread, uintptr_t key);
/* Whether `count` items will probably take too little time to be worth sharing. */
INTERNAL bool predictor_expects_short(const struct for_history *history, size_t count);
/* Records a finished call. */
INTERNAL void predictor_record(struct for_history *history, size_t count, struct item_cost cost,
                               bool was_shared);

#endif
