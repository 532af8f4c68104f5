/* Lets a pool thread give way to more urgent work between two pieces of a parallel call.
 *
 * The thread does not run that work itself, because the work might be long, or need a lock that the
 * interrupted job holds. It lends its concurrency slot instead:
 *   1. It joins the `preempted` list of its priority, which counts as queued work.
 *   2. It gives up its slot (idle_subtract), which wakes or starts another thread, and sleeps.
 *   3. A worker that finds nothing more urgent takes it off the list, counts it as active and wakes
 *      it. That worker is then surplus, and parks.
 *   4. If nobody has done so after a few milliseconds, the thread does it itself. So it does not
 *      starve, and it goes on even if the urgent work is blocked on a mutex that it holds. */
#ifndef BOBBIN_SCHED_PREEMPT_H
#define BOBBIN_SCHED_PREEMPT_H

#include "sched/registry.h"

/* An entry of a `preempted` list, on the stack of the thread that sleeps. */
struct preempted_thread {
    struct list list;
    struct sleeper resumed;
};

INTERNAL OUT_OF_LINE void preempt_if_outranked(struct thread_state *thread);
INTERNAL OUT_OF_LINE bool preempt_resume_first(struct scheduler *scheduler, enum priority priority);

/* Steps 1, 2 and 4, if work of a higher priority is queued and no other thread is free for it.
 * `thread` is the caller's. It does nothing on an external thread, which holds no slot. */
HOT_INLINE void preempt_if_needed(struct thread_state *thread) {
    if (UNLIKELY(thread_state_priority(thread) == PRIORITY_LOW) ||
        registry_is_hinted(thread->scheduler, PRIORITY_HIGH))
        preempt_if_outranked(thread);
}

HOT_INLINE bool preempt_has_waiting(const struct scheduler *scheduler, enum priority priority) {
    return UNLIKELY(load_relaxed(&scheduler->preempted_count[priority]));
}

/* Step 3. False if no thread of that priority is preempted. */
HOT_INLINE bool preempt_resume(struct scheduler *scheduler, enum priority priority) {
    return preempt_has_waiting(scheduler, priority) && preempt_resume_first(scheduler, priority);
}

#endif
