/* A parallel for, as the other algorithms use it. */
#ifndef BOBBIN_PARALLEL_FOR_H
#define BOBBIN_PARALLEL_FOR_H

#include "parallel/lanes.h"

/* Runs the call, for a caller that is not a coroutine. Calls with the same `key` are expected to
 * cost about the same for each item. */
INTERNAL int for_run(const struct for_call *call, uintptr_t key);

#endif
