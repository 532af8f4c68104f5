/* The same work on one thread with no scheduler: the limit that the others are held against. */
#include "harness/recursion.h"

#include <stdlib.h>

static inline void fork_join(void (*function)(void *), void *first, void *second) {
    function(first);
    function(second);
}

/* Both calls are really made. Left alone, a compiler turns one into a loop and merges the repeats
 * of the other, and the figure is then no longer that of a call. */
static __attribute__((noinline)) uint64_t fib(uint64_t n) {
    if (n < 2)
        return n;
    uint64_t sum = fib(n - 1) + fib(n - 2);
    __asm__ volatile("" : "+r"(sum));
    return sum;
}

static uint64_t run_plain_fib(void) {
    return fib(trial.size);
}

static uint64_t run_jobs(void) {
    for (size_t i = 0; i < trial.size; i++)
        trial.job(i);
    return 0;
}

static uint64_t run_loop(void) {
    trial.body(0, trial.size);
    return 0;
}

static uint64_t run_reduce(void) {
    return sum_floats(0, trial.size);
}

static uint64_t run_scan(void) {
    write_prefix_sums(0, trial.size, 0);
    return take_last_prefix_sum();
}

static uint64_t run_sort(void) {
    qsort_r(trial.keys, trial.size, sizeof *trial.keys, trial.compare, NULL);
    return 0;
}

static uint64_t run_wavefront(void) {
    for (size_t row = 0; row < trial.size; row++)
        for (size_t column = 0; column < trial.size; column++)
            grid_cell(row, column);
    return 0;
}

static uint64_t run_graph(void) {
    for (size_t node = 0; node < trial.node_count; node++)
        trial.job(node);
    return 0;
}

static const struct entry entries[] = {
    {KIND_JOBS, .run = run_jobs},
    {KIND_COARSE_JOBS, .run = run_jobs},
    {KIND_FIB_JOIN, .run = run_plain_fib},
    {KIND_FIB_HANDLES, .run = run_plain_fib},
    {KIND_QUEENS, .run = run_queens},
    {KIND_TREE, .run = run_tree},
    {KIND_LOOP, .run = run_loop},
    {KIND_NESTED_LOOP, .run = run_loop},
    {KIND_REDUCE, .run = run_reduce},
    {KIND_SCAN, .run = run_scan},
    {KIND_SORT, .run = run_sort, .idioms = (const char *const[]){"qsort_r", NULL}},
    {KIND_WAVEFRONT, .run = run_wavefront},
    {KIND_GRAPH, .run = run_graph},
    {.kind = KIND_NONE},
};

const struct peer peer = {.entries = entries};
