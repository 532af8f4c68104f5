/* OpenMP. This file is built once by GCC and once by Clang, each against its own runtime. */
#include "harness/recursion.h"

#include <stdlib.h>

/* The clause only says what is the default, but Clang 14 crashes without it. */
static inline void fork_join(void (*function)(void *), void *first, void *second) {
#pragma omp task firstprivate(function, second)
    function(second);
    function(first);
#pragma omp taskwait
}

static uint64_t in_a_team(uint64_t (*run)(void)) {
    uint64_t answer = 0;
#pragma omp parallel num_threads(trial.threads)
#pragma omp master
    answer = run();
    return answer;
}

#define IN_A_TEAM(run)                                                                             \
    static uint64_t team_##run(void) {                                                             \
        return in_a_team(run);                                                                     \
    }

static void spawn_range(size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) {
#pragma omp task
        trial.job(i);
    }
}

static uint64_t run_jobs(void) {
    spawn_range(0, trial.size);
    return 0;
}

/* Only a team's own threads can submit, so the four producers are the team. */
static uint64_t run_jobs_from_four(void) {
#pragma omp parallel for num_threads(PRODUCERS) schedule(static)
    for (size_t i = 0; i < PRODUCERS; i++)
        spawn_range(part_begin(i, PRODUCERS), part_begin(i + 1, PRODUCERS));
    return 0;
}

/* Blocks are dealt out beforehand when there is one a thread, and on demand otherwise. */
static void for_blocks(size_t blocks, bool dealt, void (*body)(size_t begin, size_t end)) {
    if (dealt) { /* NOLINT(bugprone-branch-clone): the pragmas differ */
#pragma omp parallel for num_threads(trial.threads) schedule(static)
        for (size_t i = 0; i < blocks; i++)
            body(part_begin(i, blocks), part_begin(i + 1, blocks));
    } else {
#pragma omp parallel for num_threads(trial.threads) schedule(dynamic)
        for (size_t i = 0; i < blocks; i++)
            body(part_begin(i, blocks), part_begin(i + 1, blocks));
    }
}

static uint64_t run_loop(void) {
    for_blocks(block_count(), trial.idiom == 0, trial.body);
    return 0;
}

/* By default an inner parallel region runs serially, and that is also the fastest way here. */
static uint64_t run_outer_loop(void) {
    for_blocks(NESTED_ROWS, trial.idiom == 0, trial.body);
    return 0;
}

static uint64_t run_reduce(void) {
    const size_t blocks = trial.threads;
    uint64_t sum = 0;
#pragma omp parallel for num_threads(trial.threads) schedule(static) reduction(+ : sum)
    for (size_t i = 0; i < blocks; i++)
        sum += sum_floats(part_begin(i, blocks), part_begin(i + 1, blocks));
    return sum;
}

/* Two passes over one block a thread. */
static uint64_t run_scan(void) {
    const size_t blocks = trial.threads;
    uint32_t sums[MOST_THREADS];
#pragma omp parallel num_threads(trial.threads)
    {
#pragma omp for schedule(static)
        for (size_t i = 0; i < blocks; i++)
            sums[i] = sum_terms(part_begin(i, blocks), part_begin(i + 1, blocks));
#pragma omp for schedule(static) nowait
        for (size_t i = 0; i < blocks; i++) {
            uint32_t before = 0;
            for (size_t earlier = 0; earlier < i; earlier++)
                before += sums[earlier];
            write_prefix_sums(part_begin(i, blocks), part_begin(i + 1, blocks), before);
        }
    }
    return take_last_prefix_sum();
}

static uint64_t run_wavefront(void) {
    const size_t stride = trial.size + 1; /* with a margin that no task writes */
    char *marks = allocate(stride, stride);
    for (size_t row = 0; row < trial.size; row++) {
        for (size_t column = 0; column < trial.size; column++) {
            const size_t above = row * stride + column + 1, own = above + stride;
            (void)own; /* GCC does not count the pragma as a use */
#pragma omp task depend(in : marks[above], marks[own - 1]) depend(out : marks[own])
            grid_cell(row, column);
        }
    }
#pragma omp taskwait
    free(marks);
    return 0;
}

static void post(void) {
#pragma omp task
    latency_arrived();
}

static uint64_t run_latency(void) {
    return sample_latency(post, NULL);
}

IN_A_TEAM(run_jobs)
IN_A_TEAM(run_fib)
IN_A_TEAM(run_queens)
IN_A_TEAM(run_tree)
IN_A_TEAM(run_wavefront)
IN_A_TEAM(run_latency)

static const char *const schedules[] = {"static, outer loop only", "dynamic, outer loop only",
                                        NULL};

static const struct entry entries[] = {
    {KIND_JOBS, .run = team_run_jobs},
    {KIND_COARSE_JOBS, .run = team_run_jobs},
    {KIND_JOBS_FROM_FOUR, .run = run_jobs_from_four},
    {KIND_FIB_JOIN, .run = team_run_fib},
    {KIND_QUEENS, .run = team_run_queens},
    {KIND_TREE, .run = team_run_tree},
    {KIND_LOOP, .run = run_loop, .idioms = block_idioms},
    {KIND_NESTED_LOOP, .run = run_outer_loop, .idioms = schedules},
    {KIND_REDUCE, .run = run_reduce},
    {KIND_SCAN, .run = run_scan},
    {KIND_WAVEFRONT, .run = team_run_wavefront},
    {KIND_LATENCY, .run = team_run_latency},
    {.kind = KIND_NONE},
};

const struct peer peer = {.entries = entries};
