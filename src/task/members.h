/* What a group's record says of its members: their count, and the first failure.
 * Every parent is a group; a coroutine's children are in hidden groups.
 *
 * A group counts all of its members, but lists only those that a cancel must visit (task/links.h).
 * It ends when it is closed and its count is zero, and the thread that makes both true ends it.
 * Until then, every group above it lives too. To pin a group is to count one more member. */
#ifndef BOBBIN_TASK_MEMBERS_H
#define BOBBIN_TASK_MEMBERS_H

#include "task/lock.h"
#include "task/store.h"
#include "task/waiter.h"

/* The `members` word holds the count, this flag, and the record's generation. The generation is
 * inverted, so that the word of a new group differs from the zero of a free record. */
#define MEMBERS_CLOSED (UINT64_C(1) << 31)
#define MEMBERS_COUNT (MEMBERS_CLOSED - 1)

enum group_mark {
    GROUP_OWNER_RETURNED = 1, /* it is hidden, and its coroutine has returned */
    GROUP_HAS_COROUTINES = 2, /* some task below it is or was a coroutine */
    GROUP_HAS_GROUPS = 4,     /* some member is or was a group */
    GROUP_IS_SHIELD = 8,      /* it is hidden, and keeps its parent's cancel from its members */
    GROUP_IS_FOLLOWED = 16,   /* it is or was the input of a task; see depend/cycles.h */
};

/* Prepares a filled record, before it is published. */
INTERNAL void group_init(struct task *group);
/* Each of these two adds the group to `completions` if the call ends it. */
INTERNAL void group_leave_into(struct task *group, uint64_t count,
                               struct completion_list *completions);
INTERNAL void group_close_into(bobbin_task group, struct completion_list *completions);
/* Keeps the group from ending until a group_leave. False if it is ending already. `closed` is 0, or
 * MEMBERS_CLOSED to close it too. */
INTERNAL bool group_pin(struct task *group, uint64_t closed);

/* Offers a member's failure to the nearest group above it that is not hidden. True if it becomes
 * that group's result. `member` may be NULL. */
INTERNAL bool group_record_failure(struct task *parent, const struct task *member,
                                   bobbin_result result);

/* Counts in a new member of a pinned group. `thread` may be NULL. */
HOT_INLINE void group_enter(struct task_thread *thread, struct task *group) {
    ASSERT((uint32_t)load_relaxed(&group->group.members) != MEMBERS_CLOSED);
    if (thread && thread->deferred_group == group && thread->deferred_decrements)
        thread->deferred_decrements--;
    else
        fetch_add(&group->group.members, 1);
}

#endif
