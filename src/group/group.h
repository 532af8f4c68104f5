/* Groups as parents. Every parent is a group: a coroutine's children are in hidden ones.
 * A group only counts its members. A member links itself in just while a cancel must reach it.
 * Invariant: a group ends when it is closed and its count is zero, at the hands of whoever made it
 * so; until then every group above it lives too. */
#ifndef BOBBIN_GROUP_GROUP_H
#define BOBBIN_GROUP_GROUP_H

#include "task/context.h"
#include "task/lock.h"

/* The `members` word: the count, whether it is closed, and the record's generation, inverted so
 * that a new record's is not the zero of a free one. */
#define MEMBERS_CLOSED (UINT64_C(1) << 31)
#define MEMBERS_COUNT (MEMBERS_CLOSED - 1)

enum group_mark {
    GROUP_OWNER_RETURNED = 1, /* hidden, and its coroutine has returned */
    GROUP_HAS_COROUTINES = 2, /* some task below it is or was a coroutine */
};

/* Prepares a filled record, before it is published. */
INTERNAL void group_init(struct task *group);
/* Counts in a new member for a caller who names the group, by a handle that has a record.
 * BOBBIN_CANCELLED if the group is cancelled; other refusals are reported. */
INTERNAL OUT_OF_LINE int group_admit(struct task_thread *thread, bobbin_task group,
                                     const char *caller);
INTERNAL void group_leave_into(struct task *group, uint64_t count,
                               struct completion_list *completions);
INTERNAL void group_leave(struct task *group, uint64_t count);
INTERNAL void group_close(bobbin_task group);
/* Keeps the group from ending until a group_leave. False if it is ending already. `closed` is 0, or
 * MEMBERS_CLOSED to close it too. */
INTERNAL bool group_pin(struct task *group, uint64_t closed);
/* Offers a member's failure to the group that answers for it. True if that is its first. `member`
 * may be NULL. */
INTERNAL bool group_record_failure(struct task *parent, const struct task *member,
                                   bobbin_result result);

/* Links a task that has a parent. False if the parent is cancelled: the caller must then cancel the
 * task itself. */
INTERNAL bool group_link(struct task *task);
INTERNAL void group_unlink(struct task *task);
/* Unlinks the first of a chain that the group's lock guards. A handle of none if it is empty.
 * *kept is as from pool_retain_if_foreign. */
INTERNAL bobbin_task group_take_child(struct task *group, struct hlist_node *const *chain,
                                      bobbin_pool **kept);
INTERNAL OUT_OF_LINE void decrements_flush(struct task_thread *thread);

/* Counts in a new member of a group that cannot end meanwhile. `thread` may be NULL. */
HOT_INLINE void group_enter(struct task_thread *thread, struct task *group) {
    if (thread && thread->deferred_group == group && thread->deferred_decrements)
        thread->deferred_decrements--;
    else
        fetch_add(&group->group.members, 1);
}

/* A thread state puts off counting out members while it goes on with others of the same group,
 * which cannot end before those anyway. So workers do not all write one word for every job. It must
 * pay before it does anything else. */
HOT_INLINE void decrements_flush_unless(struct task_thread *thread, const struct task *next_group) {
    if (UNLIKELY(thread->deferred_group != next_group && thread->deferred_decrements))
        decrements_flush(thread);
}

HOT_INLINE void decrements_defer(struct task_thread *thread, struct task *group) {
    decrements_flush_unless(thread, group);
    thread->deferred_group = group;
    thread->deferred_decrements++;
}

#endif
