/* Bobbin: a work-stealing job pool, and coroutines that await its jobs from a frame loop.
 *
 * These rules apply to every header:
 * - Times are in seconds, and sizes are in bytes.
 * - An options pointer may be NULL, and a field that is zero gets its default. Bobbin reads the
 *   options only during the call. Initialise each options struct to zero: if its `reserved` words
 *   are not zero, the call fails with BOBBIN_INVALID.
 * - Bobbin "reports" misuse and lack of memory. The call returns a status, and also passes a
 *   message to the pool's on_error. The message goes to stderr if the pool has no on_error, or if
 *   the call cannot tell which pool is meant.
 * - Passing a NULL pool, loop, guard, channel, graph, generator or function reports BOBBIN_INVALID,
 *   unless the function's comment says otherwise. Destroying NULL does nothing.
 * - Do not call Bobbin from a signal handler. After fork, the child must not use a pool that it
 *   inherited. Do not leave a callback by longjmp or by a C++ exception. */
#ifndef BOBBIN_H
#define BOBBIN_H

#include <bobbin/generator.h>
#include <bobbin/graph.h>
#include <bobbin/inspect.h>
#include <bobbin/loop.h>
#include <bobbin/parallel.h>
#include <bobbin/pool.h>
#include <bobbin/result.h>
#include <bobbin/sync.h>
#include <bobbin/task.h>
#include <bobbin/version.h>
#include <bobbin/watch.h>

#endif
