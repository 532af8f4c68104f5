/* Starts and stops a pool's trace. */
#ifndef BOBBIN_INSPECT_TRACING_H
#define BOBBIN_INSPECT_TRACING_H

#include "task/error.h"
#include "task/store.h"

#include <stdio.h>

/* Writes what has been recorded so far to `out`, unless that is NULL. A trace that is not lasting
 * then ends; with no memory to write it, its events are kept for another try. */
INTERNAL int tracing_write(bobbin_pool *pool, FILE *out, const char *caller);
INTERNAL void tracing_dispose(bobbin_pool *pool);

#endif
