/* Puts work where threads will find it. */
#ifndef BOBBIN_SCHED_SUBMIT_H
#define BOBBIN_SCHED_SUBMIT_H

#include "sched/idle.h"

/* Work that a job makes is best run newest first, while its data is in the cache. Work from outside
 * should start in the order given. */
enum work_order { NEWEST_FIRST, OLDEST_FIRST };

INTERNAL OUT_OF_LINE void submit_flag_priority(struct scheduler *scheduler, enum priority priority);
/* Cannot fail. A worker calls the client's run_intrusive_job. */
INTERNAL RARE void submit_intrusive_job(struct scheduler *scheduler,
                                        struct intrusive_job *intrusive_job);
INTERNAL RARE struct intrusive_job *intrusive_job_take(struct scheduler *scheduler);

/* False if there is no memory. */
HOT_INLINE bool submit_work(struct thread_state *thread, struct work work, enum priority priority,
                            enum work_order order) {
    if (UNLIKELY(!(order == NEWEST_FIRST ? deque_push_owner(&thread->deques[priority], work)
                                         : inbox_push_owner(&thread->inboxes[priority], work))))
        return false;
    if (UNLIKELY(priority != PRIORITY_NORMAL))
        submit_flag_priority(thread->scheduler, priority);
    idle_announce(thread);
    return true;
}

#endif
