/* The recursive workloads, written once so that every peer makes the same forks. The including
 * file defines fork_join, which the compiler is free to inline. */
#ifndef BENCH_HARNESS_RECURSION_H
#define BENCH_HARNESS_RECURSION_H

#include "harness/peer.h"

static inline void fork_join(void (*function)(void *), void *first, void *second);

struct fib_call {
    uint64_t n, result;
};

static inline void fib_forking(void *argument) {
    struct fib_call *call = (struct fib_call *)argument;
    if (call->n < 2) {
        call->result = call->n;
        return;
    }
    struct fib_call first = {call->n - 1, 0}, second = {call->n - 2, 0};
    fork_join(fib_forking, &first, &second);
    call->result = first.result + second.result;
}

static inline uint64_t run_fib(void) {
    struct fib_call root = {trial.size, 0};
    fib_forking(&root);
    return root.result;
}

/* One bit a column. `choices` are the safe squares of this row that are this call's to try. */
struct queens_call {
    uint32_t free_columns, rising, falling, choices;
    uint64_t solutions;
};

static inline void queens_forking(void *argument) {
    struct queens_call *call = (struct queens_call *)argument;
    /* In locals, because copying the struct just after writing its fields stalls the load. */
    uint32_t free_columns = call->free_columns, rising = call->rising, falling = call->falling;
    uint32_t choices = call->choices;
    while (choices && !(choices & (choices - 1))) {
        free_columns &= ~choices;
        rising = (rising | choices) << 1;
        falling = (falling | choices) >> 1;
        choices = free_columns & ~(rising | falling);
    }
    if (!choices) {
        call->solutions = free_columns == 0;
        return;
    }
    const uint32_t rest = choices & (choices - 1);
    struct queens_call lowest = {free_columns, rising, falling, choices ^ rest, 0};
    struct queens_call others = {free_columns, rising, falling, rest, 0};
    fork_join(queens_forking, &lowest, &others);
    call->solutions = lowest.solutions + others.solutions;
}

static inline uint64_t run_queens(void) {
    const uint32_t columns = (1U << trial.size) - 1;
    struct queens_call root = {columns, 0, 0, columns, 0};
    queens_forking(&root);
    return root.solutions;
}

/* A node's hash shares out its descendants: the median split is 1 to 15, on either side. */
struct tree_call {
    uint64_t nodes, seed, visited;
};

static inline void tree_forking(void *argument) {
    struct tree_call *call = (struct tree_call *)argument;
    if (call->nodes == 0)
        return;
    const uint64_t hash = sequence_next(call->seed, call->nodes);
    const uint64_t draw = hash >> 56, descendants = call->nodes - 1;
    const uint64_t few = (descendants * draw * draw * draw * draw) >> 32;
    const uint64_t left = (hash >> 55) & 1 ? few : descendants - few;
    struct tree_call first = {left, hash, 0}, second = {descendants - left, ~hash, 0};
    fork_join(tree_forking, &first, &second);
    call->visited = 1 + first.visited + second.visited;
}

static inline uint64_t run_tree(void) {
    struct tree_call root = {trial.size, 1, 0};
    tree_forking(&root);
    return root.visited;
}

#endif
