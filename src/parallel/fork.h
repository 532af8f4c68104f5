/* A fork and its join, for a caller that is not a coroutine. */
#ifndef BOBBIN_PARALLEL_FORK_H
#define BOBBIN_PARALLEL_FORK_H

#include "base/assert.h"
#include "sched/idle.h"
#include "sched/thread_wait.h"
#include "task/context.h"

/* Pushes a fork that an idle thread may steal. `depth` is the current depth of the calling thread's
 * forks. */
HOT_INLINE void fork_push(struct thread_state *thread, uint32_t depth, bobbin_callback run,
                          void *arg, struct exec_context *context) {
    ASSERT(depth < FORK_SLOTS && depth == load_relaxed(&thread->forks.depth));
    ASSERT(context->kind != CONTEXT_COROUTINE);
    if (UNLIKELY(forks_push_owner(&thread->forks, depth, run, arg, context)))
        idle_serve_request(thread);
}

/* Pops the fork at `depth`, and returns true if the caller must run it. If the fork was stolen,
 * this waits until the thief has run it, and returns false. */
HOT_INLINE bool fork_pop_or_join(struct thread_state *thread, uint32_t depth) {
    ASSERT(load_relaxed(&thread->forks.depth) == depth + 1);
    if (LIKELY(forks_pop_owner(&thread->forks, depth)) ||
        forks_reclaim_owner(&thread->forks, depth))
        return true;
    thread_wait_join_stolen(thread, depth);
    return false;
}

#endif
