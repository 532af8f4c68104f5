/* A fork and its join, for a caller that is not a coroutine. */
#ifndef BOBBIN_PARALLEL_FORK_H
#define BOBBIN_PARALLEL_FORK_H

#include "sched/idle.h"
#include "sched/thread_wait.h"
#include "task/context.h"

/* `depth` is the thread state's present one, and is below FORK_SLOTS. */
HOT_INLINE void fork_offer(struct thread_state *thread, uint32_t depth, bobbin_callback run,
                           void *arg, struct exec_context *context) {
    if (UNLIKELY(forks_push_owner(&thread->forks, depth, run, arg, context)))
        idle_serve_request(thread);
}

/* True if the fork is the caller's to run. Otherwise a thief has run it by now. */
HOT_INLINE bool fork_take_back(struct thread_state *thread, uint32_t depth) {
    if (LIKELY(forks_pop_owner(&thread->forks, depth)) ||
        forks_reclaim_owner(&thread->forks, depth))
        return true;
    thread_wait_join_stolen(thread, depth);
    return false;
}

#endif
