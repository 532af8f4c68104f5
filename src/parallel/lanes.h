/* Shares the items of one parallel for among threads. Each thread that takes part has a lane, whose
 * number is passed to the body. */
#ifndef BOBBIN_PARALLEL_LANES_H
#define BOBBIN_PARALLEL_LANES_H

#include "os/compiler.h"

#include <bobbin/parallel.h>

/* The arguments of a parallel for, with the defaults filled in: 1 <= grain <= max_chunk. */
struct for_call {
    bobbin_pool *pool;
    size_t count, grain, max_chunk;
    bobbin_range_fn body;
    void *arg;
};

/* The time that one item takes. Zero means unknown. */
struct item_cost {
    float mean_ns;
    float highest_ns; /* the mean within the most expensive chunk that was long enough to time */
};

/* Runs the items from `begin` on, and returns the status of the parallel for. On entry *cost is an
 * estimate, which sizes the first chunks. On return it is what this call measured. */
INTERNAL OUT_OF_LINE int lanes_run(const struct for_call *call, size_t begin,
                                   struct item_cost *cost);

#endif
