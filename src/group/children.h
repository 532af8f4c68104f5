/* The hidden groups that hold a coroutine's children. Each is made when its first child is. It is a
 * member of the coroutine's own parent, so the children can go on running there after the coroutine
 * has returned. Only the coroutine's thread calls the functions that take its context. */
#ifndef BOBBIN_GROUP_CHILDREN_H
#define BOBBIN_GROUP_CHILDREN_H

#include "group/cancel.h"

/* Children that are started under a shield have a group of their own. A cancel reaches that group
 * only when the coroutine stops. */
enum { CHILDREN_UNSHIELDED, CHILDREN_SHIELDED, CHILD_GROUPS };

/* A coroutine's execution context, with its hidden groups. */
struct parent_context {
    struct exec_context exec;
    bobbin_task children[CHILD_GROUPS]; /* `record` is NULL until the group is made */
};

/* Returns the parent for a new child of the running coroutine, or NULL if there is no memory. */
INTERNAL struct task *children_group(void);
/* Returns the parent for one task that a shielded job submits, with that task counted in; NULL if
 * there is no memory. It is a hidden member of the job's own parent, which waits for it and gets
 * its failure. It is not linked there, so no cancel reaches it. */
INTERNAL struct task *children_group_of_one(struct task_thread *thread, struct task *parent);
/* For a coroutine that has returned: the children that are left become its parent's. */
INTERNAL void children_hand_over(struct parent_context *owner);

/* How far children_cancel has come. It starts as all zero. */
struct children_stop {
    size_t which;
    struct cancel_walk walk;
};

/* For a coroutine that is stopping. False if it must be called again, after a busy lock or a spent
 * budget. Afterwards, call children_subscribe until it returns SUBSCRIPTION_TOO_LATE. */
INTERNAL bool children_cancel(struct parent_context *owner, struct children_stop *stop);
/* If some children have not ended, the waiter is woken when their group ends. */
INTERNAL enum subscription children_subscribe(struct parent_context *owner, struct waiter *waiter);

HOT_INLINE bool children_exist(const struct parent_context *owner) {
    return owner->children[CHILDREN_UNSHIELDED].record || owner->children[CHILDREN_SHIELDED].record;
}

#endif
