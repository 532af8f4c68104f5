/* The entry path that all parallel algorithms share. */
#ifndef BOBBIN_PARALLEL_CALL_H
#define BOBBIN_PARALLEL_CALL_H

#include "os/compiler.h"

#include <bobbin/parallel.h>

/* Checks the pool and the caller's cancellation, and calls run(call). A coroutine makes that call
 * in a child job and awaits the job. A stopped coroutine is not unwound until its children have
 * ended, so `run` always returns, and `call` may be on the caller's stack. */
INTERNAL int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call),
                           void *call);
/* Reports misuse, and returns BOBBIN_INVALID. */
INTERNAL RARE int parallel_fail(bobbin_pool *pool, const char *caller, const char *why);

#endif
