/* Every parallel call behind one interface, for the rules that all of them share. */
#ifndef TESTS_PARALLEL_ALGORITHMS_H
#define TESTS_PARALLEL_ALGORITHMS_H

#include "support/test.h"

enum algorithm {
    BY_JOIN,
    BY_DEEP_JOIN, /* below more forks than a thread has slots for */
    BY_FOR,
    BY_TILES,
    BY_REDUCE,
    BY_SCAN,
    BY_SORT,
    BY_PIPELINE,
    ALGORITHMS
};
#define FOR_EACH_ALGORITHM(each) for (enum algorithm each = 0; (each) < ALGORITHMS; (each)++)

struct trial {
    enum algorithm algorithm;
    /* Called in every callback, of every kind, on whichever thread runs it. */
    void (*probe)(struct trial *trial);
    /* If set, the first callback that can run beside another waits until a second has begun. So two
     * threads take part. */
    bool needs_two_threads;
    void *data;
    atomic_bool has_failed; /* for the probe to set */

    /* For trial_run. */
    struct latch arrivals;
    size_t items_read;
};

/* Makes the call on the world's pool, and returns its status. */
int trial_run(struct trial *trial);
bobbin_result trial_run_as_task(void *trial);

#endif
