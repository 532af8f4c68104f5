/* The list of the process's pools, for a debugger, and for zones that are in no pool's task. */
#ifndef BOBBIN_INSPECT_LIVE_POOLS_H
#define BOBBIN_INSPECT_LIVE_POOLS_H

#include "task/pool_state.h"

INTERNAL void live_pools_add(bobbin_pool *pool);
/* Waits until no visit to the pool is in progress. */
INTERNAL void live_pools_remove(bobbin_pool *pool);
/* Calls `visit`, with no lock held, on each pool that has a trace or an observer. */
INTERNAL void live_pools_each_recording(void (*visit)(bobbin_pool *pool, void *argument),
                                        void *argument);

#endif
