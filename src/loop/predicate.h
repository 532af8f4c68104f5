/* Polls the predicate of a coroutine in bobbin_wait_until or bobbin_wait_while. */
#ifndef BOBBIN_LOOP_PREDICATE_H
#define BOBBIN_LOOP_PREDICATE_H

#include "coroutine/state.h"

/* Returns true if the wait is over. The predicate runs on the caller's stack, which saves a switch,
 * and so in a context that may not wait. */
static inline bool predicate_poll(struct coroutine *coroutine) {
    struct exec_context *outer = current_context;
    coroutine->context.exec.kind = CONTEXT_CLEANUP;
    current_context = &coroutine->context.exec;
    const bool is_over = coroutine->until(coroutine->until_arg) == coroutine->until_value;
    current_context = outer;
    coroutine->context.exec.kind = CONTEXT_COROUTINE;
    if (is_over)
        coroutine->until = NULL;
    return is_over;
}

#endif
