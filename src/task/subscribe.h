/* Adds a waiter to a task, and takes it off again. */
#ifndef BOBBIN_TASK_SUBSCRIBE_H
#define BOBBIN_TASK_SUBSCRIBE_H

#include "task/complete.h"

/* Also sets `flags` in the task's state. False if the task has ended. The waiter can be woken
 * before this returns. */
static inline bool task_subscribe(bobbin_task handle, struct waiter *waiter, uint64_t flags) {
    const uint64_t locked = task_lock(handle, IF_LIVE, flags);
    if (locked) {
        hlist_push(&task_of(handle)->waiters, &waiter->link);
        task_unlock(task_of(handle), locked);
    }
    return locked != 0;
}

/* True if the waiter was on the task, and will now never be woken. */
static inline bool task_unsubscribe(bobbin_task handle, struct waiter *waiter) {
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return false;
    const bool was_on = waiter->link.from != NULL;
    if (was_on)
        hlist_remove(&waiter->link);
    task_unlock(task_of(handle), locked);
    return was_on;
}

#endif
