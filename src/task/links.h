/* A group's list of `children`: the members that a cancel must visit. The group's lock protects it.
 *
 * Many threads link and unlink members of one group, and a loop thread must not wait for one that
 * is preempted. So a thread that cannot get the lock within microseconds leaves a request:
 *   1. It pushes the member on the group's `link_requests`. To unlink, it first tags the member's
 *      `parent` with PARENT_STILL_LINKS.
 *   2. Whoever next uses the list carries out the requests, oldest first. At the latest that is the
 *      thread that ends the group. A member in another pool cannot wait for that, since its pool
 *      may be destroyed first. So it has its pool's step thread lock the group.
 *   3. A thread that asks to link reads the group's cancel flag after its push. A canceller takes
 *      the requests, by an exchange, before it accepts that the list is empty. So one of the two
 *      cancels the member.
 *   4. A tagged member is disposed of as usual, except that its record is not yet freed. The thread
 *      that disposes of it and the one that unlinks it each exchange its `parent` for NULL, and
 *      the second frees the record. */
#ifndef BOBBIN_TASK_LINKS_H
#define BOBBIN_TASK_LINKS_H

#include "task/lock.h"
#include "task/store.h"

/* Locks a pinned group, and does step 2. It returns as task_lock_live does. */
INTERNAL uint64_t group_lock_children(struct task *group, enum lock_patience patience);
/* Step 2, for a caller that holds the lock, or that is ending the group. */
INTERNAL void group_serve_requests(struct task *group);

/* Adds a task that cannot end meanwhile to its parent's `children`. False if the parent is
 * cancelled: the caller must then cancel the task. */
INTERNAL bool group_link(struct task *task);
/* For a locked task that has ended. False if it has left a request. */
INTERNAL bool group_unlink_ended(struct task *task);
/* For a task that goes on. False if the parent's lock is busy, and the task is still linked. */
INTERNAL bool group_try_unlink(struct task *task);

/* A task to visit, and its pool if that had to be retained, as by pool_retain_if_foreign. */
struct task_visit {
    bobbin_task handle;
    bobbin_pool *kept;
};

/* Unlinks the first task that has not ended from a list that the pinned group's lock protects, and
 * puts it in *child. That is a handle of none if there is no such task. False if it gave up. */
INTERNAL bool group_take_child(struct task *group, struct hlist_node *const *list,
                               enum lock_patience patience, struct task_visit *child);

/* Step 4. True if the caller is the second. */
static inline bool link_let_go(struct task *task) {
    return !((uintptr_t)exchange(&task->parent, NULL) & PARENT_STILL_LINKS);
}

/* Whether an ended task that was linked needs step 4. */
HOT_INLINE bool link_may_remain(const struct task *task) {
    return (uintptr_t)load_acquire(&task->parent) & PARENT_STILL_LINKS;
}

#endif
