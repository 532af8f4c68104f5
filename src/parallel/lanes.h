/* Shares a loop among threads. A range is halved by forks down to chunks that are sized by measured
 * time, so all that a thread has not begun is always on offer, and a thief takes the largest piece,
 * from the back. The loop ends when its items are done, whether or not any worker came. */
#ifndef BOBBIN_PARALLEL_LANES_H
#define BOBBIN_PARALLEL_LANES_H

#include "base/compiler.h"

#include <bobbin/parallel.h>

struct loop_call {
    bobbin_pool *pool;
    size_t count, grain;
    bobbin_range_fn body;
    void *arg;
};

/* The mean and the highest cost of an item go in as guesses, or 0, and come out as measured. */
INTERNAL OUT_OF_LINE int loop_share(const struct loop_call *call, double *ns_per_item,
                                    float *costliest_ns);

#endif
