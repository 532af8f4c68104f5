/* A job is promised half of the pool's stack size. A waiting thread whose own stack is too small
 * for that, such as the main thread on Windows, runs jobs on a stack that the pool lends it. */
#ifndef BOBBIN_SCHED_LENT_STACK_H
#define BOBBIN_SCHED_LENT_STACK_H

#include "sched/state.h"

INTERNAL OUT_OF_LINE bool lent_stack_call(struct thread_state *thread, bool (*help)(void *arg),
                                          void *arg);
INTERNAL void lent_stack_destroy(struct thread_state *thread);

/* False if thread_state_help is sure to call nothing. */
HOT_INLINE bool thread_state_may_help(const struct thread_state *thread) {
    return thread_state_has_room(thread) || thread->has_small_stack;
}

/* Calls `help` on a stack with room for a job, and returns its result. False if there is no such
 * stack. For the owner. */
HOT_INLINE bool thread_state_help(struct thread_state *thread, bool (*help)(void *arg), void *arg) {
    if (LIKELY(thread_state_has_room(thread)))
        return help(arg);
    return thread->has_small_stack && lent_stack_call(thread, help, arg);
}

#endif
