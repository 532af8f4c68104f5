/* The entry path that all parallel algorithms share, and what they do between two pieces. */
#ifndef BOBBIN_PARALLEL_CALL_H
#define BOBBIN_PARALLEL_CALL_H

#include "sched/preempt.h"
#include "task/context.h"

#include <bobbin/parallel.h>

/* Checks the pool and the caller's cancellation, and calls run(call), never in a coroutine. */
INTERNAL int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call),
                           void *call);
/* For a coroutine: calls run(call) in a child job that has these traits, and awaits the job. A stop
 * does not unwind or resume a coroutine until its children have ended, so `call` may be on the
 * caller's stack. *has_job is false if the wait was not allowed or the job could not be made. */
INTERNAL int parallel_call_in_job(bobbin_pool *pool, const char *caller, uint16_t traits,
                                  int (*run)(void *call), void *call, bool *has_job);
/* Reports misuse, and returns BOBBIN_INVALID. */
INTERNAL RARE int parallel_fail(bobbin_pool *pool, const char *caller, const char *why);

/* Whether other threads may run pieces of a call made here. A clean-up or a predicate runs inside a
 * tick, which waits for no other thread, and its context is the loop thread's alone. */
HOT_INLINE bool parallel_may_share(const struct exec_context *context) {
    return context->kind < CONTEXT_CLEANUP;
}

/* Lets more urgent jobs go first, if this is a pool thread. The caller holds no lock. */
HOT_INLINE void parallel_give_way(void) {
    if (own_states.pool_thread)
        preempt_if_needed(own_states.pool_thread);
}

/* Called before each piece. True if the call has been cancelled, and must start no more pieces. */
HOT_INLINE bool parallel_checkpoint(void) {
    parallel_give_way();
    return context_must_stop(current_context);
}

#endif
