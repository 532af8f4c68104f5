/* A fork and its join, for a caller that may share its work (parallel_may_share). */
#ifndef BOBBIN_PARALLEL_FORK_H
#define BOBBIN_PARALLEL_FORK_H

#include "base/assert.h"
#include "parallel/origin.h"
#include "sched/idle.h"

/* Pushes a fork that an idle thread may steal. `depth` is the current depth of the calling thread's
 * forks. Only a thief calls `run`, which must take on the origin's settings. */
HOT_INLINE void fork_push(struct thread_state *thread, uint32_t depth, bobbin_callback run,
                          void *arg, const struct origin *origin) {
    if (UNLIKELY(forks_push_owner(&thread->forks, depth, run, arg, origin->settings.context)))
        idle_serve_request(thread);
}

/* Something that the owner of a fork needs in order to run pieces, and that a spare thread may need
 * in its place. An owner that has released it does not help the thief. */
struct join_resource {
    void (*release_if_unneeded)(struct join_resource *resource); /* before a pool thread sleeps */
    bool is_released;
};

/* The rest of fork_pop_or_join, for a fork that was visible to thieves. */
INTERNAL OUT_OF_LINE bool fork_reclaim_or_join(struct thread_state *thread, uint32_t depth,
                                               struct origin *origin,
                                               struct join_resource *resource);

/* Pops the fork at `depth`, and returns true if the caller must do its work. If the fork was
 * stolen, this waits until the thief has run it, and returns false. `resource` may be NULL. */
HOT_INLINE bool fork_pop_or_join(struct thread_state *thread, uint32_t depth, struct origin *origin,
                                 struct join_resource *resource) {
    return LIKELY(forks_pop_owner(&thread->forks, depth)) ||
           fork_reclaim_or_join(thread, depth, origin, resource);
}

#endif
