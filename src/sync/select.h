/* Waits until one of several cases can be carried out. A send or a receive that has to wait is a
 * select with one case. */
#ifndef BOBBIN_SYNC_SELECT_H
#define BOBBIN_SYNC_SELECT_H

#include "coroutine/state.h"
#include "sync/channel.h"
#include "wait/wait.h"

/* For cases that have been checked. Returns the index of the one that it carried out, or a status.
 */
INTERNAL int select_run(bobbin_case *cases, size_t count, double seconds, const char *caller);

/* For a call that must not wait. On a loop thread, waiting for a copy would delay the frame. */
static inline enum copy_policy copy_policy_for_try(void) {
    return thread_loops && current_context->kind != CONTEXT_JOB ? COPY_GIVE_UP : COPY_WAIT;
}

#endif
