/* Shows each thread's share of a parallel call to a trace or an observer. These events are no
 * switch points, so recording does not change the order of a replay. */
#ifndef BOBBIN_PARALLEL_SHARE_H
#define BOBBIN_PARALLEL_SHARE_H

#include "task/store.h"

#include <bobbin/parallel.h>

HOT_INLINE bool share_is_recorded(const bobbin_pool *pool) {
    return UNLIKELY(trace_is_recording(&pool->scheduler.trace));
}

/* Calls run(call) as this thread's share of the parallel call `name`. */
INTERNAL RARE int share_run_recorded(bobbin_pool *pool, const char *name, int (*run)(void *call),
                                     void *call);
/* The name of this thread's innermost recorded share, or `otherwise`. */
INTERNAL const char *share_name(const char *otherwise);

HOT_INLINE int share_run(bobbin_pool *pool, const char *name, int (*run)(void *call), void *call) {
    return share_is_recorded(pool) ? share_run_recorded(pool, name, run, call) : run(call);
}

#endif
