/* Rayon. This file reads the trial, so the Rust side needs no copy of the harness's structs. */
#include "harness/peer.h"

/* lib.rs */
void rayon_host(unsigned threads, void (*measure)(void));
void rayon_jobs(size_t begin, size_t end, void (*job)(size_t index));
void rayon_post(void (*job)(void));
void rayon_loop(size_t items, size_t blocks, size_t blocks_a_job,
                void (*body)(size_t begin, size_t end));
uint64_t rayon_reduce(size_t items, size_t blocks, uint64_t (*fold)(size_t begin, size_t end));
void rayon_sort(uint64_t *keys, size_t count,
                int (*compare)(const void *a, const void *b, void *arg), bool stable);

/* recursion.rs */
uint64_t rayon_fib(uint64_t n);
uint64_t rayon_fib_by_scopes(uint64_t n);
uint64_t rayon_queens(size_t size);
uint64_t rayon_tree(uint64_t nodes, uint64_t seed);

static uint64_t run_jobs(void) {
    rayon_jobs(0, trial.size, trial.job);
    return 0;
}

static void produce(unsigned index) {
    rayon_jobs(part_begin(index, PRODUCERS), part_begin(index + 1, PRODUCERS), trial.job);
}

static uint64_t run_jobs_from_four(void) {
    on_threads(PRODUCERS, produce);
    return 0;
}

static uint64_t run_fib(void) {
    return rayon_fib(trial.size);
}

static uint64_t run_fib_by_scopes(void) {
    return rayon_fib_by_scopes(trial.size);
}

static uint64_t run_queens(void) {
    return rayon_queens(trial.size);
}

static uint64_t run_tree(void) {
    return rayon_tree(trial.size, 1);
}

static uint64_t run_loop(void) {
    rayon_loop(trial.size, block_count(), 1, trial.body);
    return 0;
}

static const char *const row_splits[] = {"a job a row", "a job a thread", NULL};

/* The inner loop is serial, as in OpenMP. */
static uint64_t run_outer_loop(void) {
    rayon_loop(trial.size, NESTED_ROWS, trial.idiom ? NESTED_ROWS / trial.threads : 1, trial.body);
    return 0;
}

static uint64_t run_reduce(void) {
    return rayon_reduce(trial.size, block_count(), sum_floats);
}

static const char *const sorts[] = {"par_sort_unstable", "par_sort", NULL};

static uint64_t run_sort(void) {
    const bool inlined = trial.workload->kind == KIND_LAMBDA_SORT;
    rayon_sort(trial.keys, trial.size, inlined ? NULL : trial.compare, trial.idiom == 1);
    return 0;
}

static void post(void) {
    rayon_post(latency_arrived);
}

static uint64_t run_latency(void) {
    return sample_latency(post, NULL);
}

static void host(void (*measure)(void)) {
    rayon_host(trial.threads, measure);
}

static const struct entry entries[] = {
    {KIND_JOBS, .run = run_jobs},
    {KIND_COARSE_JOBS, .run = run_jobs},
    {KIND_JOBS_FROM_FOUR, .run = run_jobs_from_four},
    {KIND_FIB_JOIN, .run = run_fib},
    {KIND_FIB_HANDLES, .run = run_fib_by_scopes},
    {KIND_QUEENS, .run = run_queens},
    {KIND_TREE, .run = run_tree},
    {KIND_LOOP, .run = run_loop, .idioms = block_idioms},
    {KIND_NESTED_LOOP, .run = run_outer_loop, .idioms = row_splits},
    {KIND_REDUCE, .run = run_reduce, .idioms = block_idioms},
    {KIND_SORT, .run = run_sort, .idioms = sorts},
    {KIND_LAMBDA_SORT, .run = run_sort, .idioms = sorts},
    {KIND_LATENCY, .run = run_latency},
    {.kind = KIND_NONE},
};

const struct peer peer = {.entries = entries, .host = host};
