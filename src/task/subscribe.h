/* Adds a waiter to a task, and takes it off again. */
#ifndef BOBBIN_TASK_SUBSCRIBE_H
#define BOBBIN_TASK_SUBSCRIBE_H

#include "task/complete.h"

enum subscription {
    SUBSCRIPTION_CHANGED,
    SUBSCRIPTION_TOO_LATE, /* the task has ended, or has taken the waiter off in order to wake it */
    SUBSCRIPTION_BUSY,     /* the call gave up on the task's lock, and has changed nothing */
};

/* Also sets `flags` in the task's state. The waiter can be woken before this returns. */
static inline enum subscription task_add_waiter(bobbin_task handle, struct waiter *waiter,
                                                uint64_t flags, enum lock_patience patience) {
    const uint64_t locked = task_lock_live(handle, flags, patience);
    if (!locked || locked == LOCK_IS_BUSY)
        return locked ? SUBSCRIPTION_BUSY : SUBSCRIPTION_TOO_LATE;
    hlist_push(&task_of(handle)->waiters, &waiter->link);
    task_unlock(task_of(handle), locked);
    return SUBSCRIPTION_CHANGED;
}

/* After SUBSCRIPTION_CHANGED, the waiter will never be woken. */
static inline enum subscription task_remove_waiter(bobbin_task handle, struct waiter *waiter,
                                                   enum lock_patience patience) {
    const uint64_t locked = task_lock_live(handle, 0, patience);
    if (!locked || locked == LOCK_IS_BUSY)
        return locked ? SUBSCRIPTION_BUSY : SUBSCRIPTION_TOO_LATE;
    const bool was_on = waiter->link.from != NULL;
    if (was_on)
        hlist_remove(&waiter->link);
    task_unlock(task_of(handle), locked);
    return was_on ? SUBSCRIPTION_CHANGED : SUBSCRIPTION_TOO_LATE;
}

/* These two wait for the lock, and return true for SUBSCRIPTION_CHANGED. */
static inline bool task_subscribe(bobbin_task handle, struct waiter *waiter, uint64_t flags) {
    return task_add_waiter(handle, waiter, flags, LOCK_OR_WAIT) == SUBSCRIPTION_CHANGED;
}

static inline bool task_unsubscribe(bobbin_task handle, struct waiter *waiter) {
    return task_remove_waiter(handle, waiter, LOCK_OR_WAIT) == SUBSCRIPTION_CHANGED;
}

#endif
