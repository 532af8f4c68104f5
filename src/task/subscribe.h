/* Adds a waiter to a task, and takes it off again. */
#ifndef BOBBIN_TASK_SUBSCRIBE_H
#define BOBBIN_TASK_SUBSCRIBE_H

#include "task/complete.h"
#include "task/host.h"

enum subscription {
    SUBSCRIPTION_CHANGED,
    SUBSCRIPTION_TOO_LATE, /* the task has ended, or has taken the waiter off in order to wake it */
    SUBSCRIPTION_BUSY,     /* the call gave up on the task's lock, and has changed nothing */
};

/* A tick may leave a long list to the step thread, so urgent waiters have their own. */
static inline struct hlist_node **task_waiters_for(struct task *task, bool is_urgent) {
    struct task_extras *extras =
        is_urgent ? record_need_extras(task_thread_in(pool_of(task)), task) : NULL;
    return extras ? &extras->urgent_waiters : &task->waiters;
}

/* Also sets `flags` in the task's state. The waiter can be woken before this returns. */
static inline enum subscription task_add_waiter(bobbin_task handle, struct waiter *waiter,
                                                bool is_urgent, uint64_t flags,
                                                enum lock_patience patience) {
    const uint64_t locked = task_lock_live(handle, flags, patience);
    if (!locked || locked == LOCK_IS_BUSY)
        return locked ? SUBSCRIPTION_BUSY : SUBSCRIPTION_TOO_LATE;
    hlist_push(task_waiters_for(task_of(handle), is_urgent), &waiter->link);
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

#endif
