/* A work item, as the queues hold it. Only the scheduler's client interprets its three words. */
#ifndef BOBBIN_SCHED_WORK_H
#define BOBBIN_SCHED_WORK_H

#include "base/atomic.h"

enum priority { PRIORITY_NORMAL, PRIORITY_HIGH, PRIORITY_LOW, PRIORITIES };

struct work {
    uint64_t code;
    void *arg;
    void *owner;
};

/* A thief reads a slot before it has claimed the item, so each word is atomic. */
struct work_slot {
    atomic_u64 code;
    atomic_ptr arg, owner;
};

/* Selects the work that a waiter may run. `accepts` may be given a torn or outdated item, which is
 * then never claimed. Even so, `owner` is always NULL or a value that was once pushed. */
struct work_filter {
    bool (*accepts)(const struct work_filter *filter, const struct work *work);
};

enum take {
    TAKE_NONE,
    TAKE_GOT,
    TAKE_LOST /* another thread claimed the item first; the queue may hold more */
};

HOT_INLINE void work_write(struct work_slot *slot, struct work work) {
    store_relaxed(&slot->code, work.code);
    store_relaxed(&slot->arg, work.arg);
    store_relaxed(&slot->owner, work.owner);
}

HOT_INLINE struct work work_read(const struct work_slot *slot) {
    struct work work;
    work.code = load_relaxed(&slot->code);
    work.arg = load_relaxed(&slot->arg);
    work.owner = load_relaxed(&slot->owner);
    return work;
}

/* A NULL filter accepts every item. */
HOT_INLINE bool work_is_accepted(const struct work_filter *filter, const struct work *work) {
    return !filter || filter->accepts(filter, work);
}

/* A queue is mostly stale if half of this many items, chosen at random, are. */
enum { STALE_SAMPLES = 16 };

/* Steps a linear congruential generator, and returns 31 bits. */
HOT_INLINE uint64_t rng_next(uint64_t *rng) {
    *rng = *rng * UINT64_C(6364136223846793005) + 1;
    return *rng >> 33;
}

/* How far `later` is ahead of `earlier`, for counters that wrap. */
HOT_INLINE int64_t distance(uint64_t earlier, uint64_t later) {
    return (int64_t)(later - earlier);
}

#endif
