/* What a piece of a parallel call takes from the caller, so that it behaves the same on any thread:
 * the execution context and the floating-point mode. */
#ifndef BOBBIN_PARALLEL_ORIGIN_H
#define BOBBIN_PARALLEL_ORIGIN_H

#include "coroutine/own_loops.h"
#include "os/cpu.h"
#include "sched/thread_wait.h"
#include "wait/piece_awaits.h"

struct thread_settings {
    struct exec_context *context;
    struct piece_awaits *awaits;
    fp_mode mode;
};

/* It lies on the caller's stack until every piece has finished. */
struct origin {
    struct thread_settings settings;
    const void *loop_thread;        /* identifies the caller if it is a loop thread; else NULL */
    struct piece_awaits own_awaits; /* used only in that case */
};

HOT_INLINE void origin_capture(struct origin *origin) {
    ASSERT(current_context->kind != CONTEXT_COROUTINE);
    origin->settings =
        (struct thread_settings){current_context, current_piece_awaits, fp_mode_get()};
    origin->loop_thread = NULL;
    if (thread_loops) {
        origin->loop_thread = &thread_loops;
        piece_awaits_init(&origin->own_awaits);
        origin->settings.awaits = &origin->own_awaits;
    }
}

/* Gives the calling thread these settings, and returns those that it had. */
INTERNAL struct thread_settings thread_settings_swap(struct thread_settings settings);

/* A helper's (parallel/helper.h) part in a call, which cannot return meanwhile. It lies on the
 * helper's stack, where the search for deadlocks reads it. */
struct origin_help {
    const struct origin *origin;
    const struct origin_help *outer;
    struct thread_settings own;
};

/* The calling thread's innermost, or NULL. */
DECLARE_SHARED THREAD_LOCAL const struct origin_help *current_origin_help;

/* Between these calls, a helper has the origin's settings. */
INTERNAL void origin_begin_help(struct origin_help *help, const struct origin *origin);
INTERNAL void origin_end_help(const struct origin_help *help);

/* Waits until the sleeper is signalled, and sets the wait's deadline itself. It cannot fail. If the
 * calling thread is the origin's loop thread, it serves the awaits of the pieces meanwhile. */
INTERNAL void origin_wait(struct origin *origin, struct thread_wait *waiting);
/* The same, for a caller that waits for its helpers, and has no work to help with. */
INTERNAL void origin_sleep(struct origin *origin, bobbin_pool *pool, struct sleeper *sleeper);

#endif
