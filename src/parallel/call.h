/* What every parallel algorithm does first. */
#ifndef BOBBIN_PARALLEL_CALL_H
#define BOBBIN_PARALLEL_CALL_H

#include "base/compiler.h"

#include <bobbin/parallel.h>

/* Checks the pool and the caller's cancellation, and calls `run`: directly, or from a coroutine in
 * a child job that it awaits. So `run` is never cut short by a stop, and `call` outlives it. */
INTERNAL int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call),
                           void *call);
/* Reports misuse, and returns BOBBIN_INVALID. */
INTERNAL RARE int parallel_fail(bobbin_pool *pool, const char *caller, const char *why);

#endif
