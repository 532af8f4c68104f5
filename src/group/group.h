/* Joining, leaving and closing a group. task/members.h describes the count that these change. */
#ifndef BOBBIN_GROUP_GROUP_H
#define BOBBIN_GROUP_GROUP_H

#include "task/complete.h"
#include "task/members.h"
#include "task/subscribe.h"

/* Counts in a new member for a caller who names the group, by a handle that has a record.
 * BOBBIN_CANCELLED if the group is cancelled; other errors are reported. */
INTERNAL OUT_OF_LINE int group_admit(struct task_thread *thread, bobbin_task group,
                                     const char *caller);

/* Deferred decrements keep workers from all writing `members` once for every job.
 *   1. When a job ends, its thread adds one to `deferred_decrements` and leaves `members` alone.
 *   2. A new member of the same group takes over one of those, again without a write.
 *   3. Before the thread runs a job of another group, or runs out of work, it subtracts them all.
 * Meanwhile the thread is running a member of the group, so the group could not have ended. */
INTERNAL OUT_OF_LINE void decrements_flush(struct task_thread *thread);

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
