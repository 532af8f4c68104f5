/* A task's lock, which is a bit of its state, and the waiters that it guards.
 * Nobody who ends a job waits for the lock: finding it held, they mark the task DONE and leave, and
 * the holder wakes the waiters as it unlocks. A child's lock may be held while taking its parent's,
 * the timers' or the blocking pool's; no other two are held together. */
#ifndef BOBBIN_TASK_LOCK_H
#define BOBBIN_TASK_LOCK_H

#include "task/store.h"

/* Tasks that are to end next. Ending one can end others, without bound, so they queue here instead
 * of recursing. */
struct completion_list {
    struct task *first, *last;
};

/* A sleeping thread, a suspended coroutine or an edge to another task. It is woken once, with the
 * result, so it never needs the record again. */
struct waiter {
    struct hlist_node link;
    void (*wake)(struct waiter *waiter, bobbin_result result, struct completion_list *completions);
};

enum lock_terms { IF_LIVE, IF_HELD };

/* Locks the task if its state passes the test of that name, setting `flags`. Returns the new state,
 * which the unlock needs, or 0. */
INTERNAL uint64_t task_lock(bobbin_task handle, enum lock_terms terms, uint64_t flags);
INTERNAL void task_unlock(struct task *task, uint64_t locked_state);

/* For a task that cannot end meanwhile. */
static inline uint64_t task_lock_pinned(struct task *task) {
    return task_lock(handle_of(task), IF_LIVE, 0);
}

/* False if the task has ended. */
INTERNAL bool task_subscribe(bobbin_task handle, struct waiter *waiter, uint64_t flags);
/* True if the waiter was on the task, and will now never be woken. */
INTERNAL bool task_unsubscribe(bobbin_task handle, struct waiter *waiter);

#endif
