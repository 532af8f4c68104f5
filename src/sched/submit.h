/* Pushes work where other threads will find it. */
#ifndef BOBBIN_SCHED_SUBMIT_H
#define BOBBIN_SCHED_SUBMIT_H

#include "sched/idle.h"
#include "sched/registry.h"

/* Work that a job submits runs newest first, while its data is in the cache. Work from outside a
 * job starts in the order of submission. */
enum work_order { NEWEST_FIRST, OLDEST_FIRST };

/* Removes stale items from a queue that has no room, or else grows it. False if there is no memory.
 */
INTERNAL OUT_OF_LINE bool submit_make_room(struct thread_state *thread, enum priority priority,
                                           enum work_order order);
/* For when a queue cannot grow. It cannot fail. A worker calls the client's run_intrusive_job. */
INTERNAL RARE void submit_intrusive_job(struct scheduler *scheduler, struct intrusive_job *job);
/* The oldest one, or NULL. */
INTERNAL RARE struct intrusive_job *intrusive_job_take(struct scheduler *scheduler);

HOT_INLINE void submit_notify(struct thread_state *thread, enum priority priority) {
    if (UNLIKELY(priority != PRIORITY_NORMAL))
        registry_set_hint(thread->scheduler, priority);
    idle_notify(thread);
}

/* False if there is no memory. */
HOT_INLINE bool submit_work(struct thread_state *thread, struct work work, enum priority priority,
                            enum work_order order) {
    ASSERT(thread_state_is_own(thread));
    while (UNLIKELY(!(order == NEWEST_FIRST ? deque_push_owner(&thread->deques[priority], work)
                                            : inbox_push_owner(&thread->inboxes[priority], work))))
        if (!submit_make_room(thread, priority, order))
            return false;
    submit_notify(thread, priority);
    return true;
}

#endif
