/* A join whose stolen half shows in a trace as a share of a parallel call; see parallel/share.h. */
#ifndef BOBBIN_PARALLEL_SHARE_JOIN_H
#define BOBBIN_PARALLEL_SHARE_JOIN_H

#include "parallel/join.h"
#include "parallel/share.h"

INTERNAL RARE void share_join_recorded(bobbin_pool *pool, const char *name, bobbin_callback run,
                                       void *first, void *second);

/* As join_halves. A thief records the second half as its share of the call `name`. */
HOT_INLINE void share_join(bobbin_pool *pool, const char *name, bobbin_callback run, void *first,
                           void *second) {
    if (share_is_recorded(pool))
        share_join_recorded(pool, name, run, first, second);
    else
        join_halves(pool, run, first, run, second);
}

#endif
