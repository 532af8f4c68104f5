/* Shows each thread's share of a parallel call to a trace or an observer. These events are no
 * switch points, so recording does not change the order of a replay. */
#ifndef BOBBIN_PARALLEL_SHARE_H
#define BOBBIN_PARALLEL_SHARE_H

#include "parallel/join.h"
#include "task/store.h"

HOT_INLINE bool share_is_recorded(const bobbin_pool *pool) {
    return UNLIKELY(trace_is_recording(&pool->scheduler.trace));
}

/* Calls run(call) as this thread's share of the parallel call `name`. */
INTERNAL RARE int share_run_recorded(bobbin_pool *pool, const char *name, int (*run)(void *call),
                                     void *call);
/* The name of this thread's innermost recorded share, or `otherwise`. */
INTERNAL const char *share_name(const char *otherwise);
INTERNAL RARE void share_join_recorded(bobbin_pool *pool, const char *name, bobbin_callback run,
                                       void *first, void *second);

HOT_INLINE int share_run(bobbin_pool *pool, const char *name, int (*run)(void *call), void *call) {
    return share_is_recorded(pool) ? share_run_recorded(pool, name, run, call) : run(call);
}

/* As join_halves. If another thread steals the second half, that is its share of the call `name`.
 */
HOT_INLINE void share_join(bobbin_pool *pool, const char *name, bobbin_callback run, void *first,
                           void *second) {
    if (share_is_recorded(pool))
        share_join_recorded(pool, name, run, first, second);
    else
        join_halves(pool, run, first, run, second);
}

#endif
