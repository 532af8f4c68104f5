/* The serial steps of bobbin_sort, compiled once for each common item size.
 * Even with an inconsistent comparison, each step stays within its runs and keeps every item once.
 */
#ifndef BOBBIN_PARALLEL_SORT_KERNEL_H
#define BOBBIN_PARALLEL_SORT_KERNEL_H

#include "os/compiler.h"

#include <stdbool.h>

struct sort_order {
    int (*compare)(const void *a, const void *b, void *arg);
    void *arg;
    size_t size;
};

struct sort_run {
    const char *begin, *end;
};

struct sort_kernel {
    /* Sorts `count` items, leaving them in `scratch` or in `items`. It overwrites both. */
    void (*sort)(const struct sort_order *order, char *items, char *scratch, size_t count,
                 bool into_scratch);
    /* Merges two sorted runs into `out`, which overlaps neither. Ties go to the left. */
    void (*merge)(const struct sort_order *order, struct sort_run left, struct sort_run right,
                  char *out);
};

INTERNAL struct sort_kernel sort_kernel_for(size_t size);

static inline size_t sort_run_bytes(struct sort_run run) {
    return (size_t)(run.end - run.begin);
}

/* Replaces a merge when the runs are already in order, or the sort has been cancelled. */
INTERNAL void sort_concatenate(struct sort_run left, struct sort_run right, char *out);

#endif
