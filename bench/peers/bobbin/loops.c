/* Data parallelism on Bobbin. Except in the baseline that tries grains, the grain is always 0. */
#include "peers/bobbin/runs.h"

static int run_body(void *offset, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    trial.body((size_t)offset + begin, (size_t)offset + end);
    return BOBBIN_OK;
}

uint64_t run_loop(void) {
    require_ok(bobbin_for(pool, trial.size, 0, run_body, NULL));
    return 0;
}

const char *const grains[] = {"grain 1",      "grain 16",         "grain 256", "grain 4,096",
                              "grain 65,536", "1 block a thread", NULL};

uint64_t run_loop_with_grain(void) {
    const size_t share = (trial.size + trial.threads - 1) / trial.threads;
    const size_t grain = grains[trial.idiom + 1] ? (size_t)1 << 4 * trial.idiom : share;
    require_ok(bobbin_for(pool, trial.size, grain, run_body, NULL));
    return 0;
}

static int run_rows(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused;
    (void)lane;
    for (size_t row = begin; row < end; row++) {
        const size_t first = part_begin(row, NESTED_ROWS), last = part_begin(row + 1, NESTED_ROWS);
        require_ok(bobbin_for(pool, last - first, 0, run_body, (void *)first));
    }
    return BOBBIN_OK;
}

uint64_t run_nested_loop(void) {
    require_ok(bobbin_for(pool, NESTED_ROWS, 0, run_rows, NULL));
    return 0;
}

static void fold(void *unused, size_t begin, size_t end, void *partial) {
    (void)unused;
    *(uint64_t *)partial += sum_floats(begin, end);
}

static void merge(void *unused, void *left, const void *right) {
    (void)unused;
    *(uint64_t *)left += *(const uint64_t *)right;
}

uint64_t run_reduce(void) {
    uint64_t sum = 0;
    require_ok(bobbin_reduce(pool, trial.size, 0, &sum, sizeof sum, fold, merge, NULL));
    return sum;
}

static void fold_terms(void *unused, size_t begin, size_t end, void *partial) {
    (void)unused;
    *(uint64_t *)partial += sum_terms(begin, end);
}

static void emit(void *unused, size_t begin, size_t end, const void *before) {
    (void)unused;
    write_prefix_sums(begin, end, (uint32_t)(*(const uint64_t *)before));
}

uint64_t run_scan(void) {
    uint64_t sum = 0;
    require_ok(bobbin_scan(pool, trial.size, 0, &sum, sizeof sum, fold_terms, merge, emit, NULL));
    return take_last_prefix_sum();
}

uint64_t run_sort(void) {
    require_ok(bobbin_sort(pool, trial.keys, trial.size, sizeof *trial.keys, trial.compare, NULL));
    return 0;
}
