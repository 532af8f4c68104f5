/* Each workload's input, the work done on it, and its right answer. No peer can inline this code,
 * so all of them run the same instructions for the work itself. */
#include "harness/harness.h"

enum {
    COARSE_STEPS = 500000,
    HEAVY_ITEM_STEPS = 32,
    SLOW_ITEM_NS = 10000000,
    BURST_PAUSE_NS = 500000,
};

static float *addends, *sums;
static uint64_t keys_sum;

uint64_t sequence_next(uint64_t digest, uint64_t item) {
    const uint64_t mixed = (digest + item + 1) * 0x9E3779B97F4A7C15U;
    return mixed ^ mixed >> 29;
}

static uint64_t churn(uint64_t value, unsigned steps) {
    while (steps--)
        value = sequence_next(value, 0);
    return value;
}

/* ---- Jobs ---- */

static void tiny_job(size_t index) {
    tally_add(index + 1);
}

static void short_job(size_t index) {
    spin_for(SHORT_WORK_NS);
    tiny_job(index);
}

static void coarse_job(size_t index) {
    tally_add(churn(index, COARSE_STEPS));
}

static void pause_before_burst(void) {
    sleep_until(nanoseconds_now() + BURST_PAUSE_NS);
}

static struct fixture jobs_of(void (*job)(size_t index), void (*before_each_run)(void)) {
    trial.job = job;
    for (size_t i = 0; i < trial.size; i++)
        job(i);
    return (struct fixture){tally_take(), (double)trial.size, before_each_run, NULL};
}

static struct fixture fibonacci(void) {
    uint64_t current = 0, next = 1;
    for (size_t i = 0; i < trial.size; i++) {
        next += current;
        current = next - current;
    }
    return (struct fixture){.answer = current, .operations = (double)(next - 1)};
}

/* By trial and error on a list of columns, so that it shares nothing with the search it checks. */
static uint64_t count_queens(size_t *columns, size_t row) {
    uint64_t solutions = row == trial.size;
    for (size_t column = 0; row < trial.size && column < trial.size; column++) {
        size_t above = 0;
        while (above < row && columns[above] != column && columns[above] + row != column + above &&
               columns[above] + above != column + row)
            above++;
        columns[row] = column;
        if (above == row)
            solutions += count_queens(columns, row + 1);
    }
    return solutions;
}

/* ---- Loops. The floats are small whole numbers, so every sum is exact. ---- */

static void add_evenly(size_t begin, size_t end) {
    const float *restrict from = addends;
    float *restrict to = sums;
    for (size_t i = begin; i < end; i++)
        to[i] += from[i];
}

/* A sixteenth of the items, all in one place, are nearly all of the work. */
static void add_skewed(size_t begin, size_t end) {
    const size_t heavy_begin = part_begin(10, 16), heavy_end = part_begin(11, 16);
    for (size_t i = begin > heavy_begin ? begin : heavy_begin; i < end && i < heavy_end; i++) {
        volatile uint64_t kept = churn(i, HEAVY_ITEM_STEPS);
        (void)kept;
    }
    add_evenly(begin, end);
}

static void add_after_a_nanosecond(size_t begin, size_t end) {
    volatile uint64_t kept = churn(begin, (unsigned)(end - begin) / 2);
    (void)kept;
    add_evenly(begin, end);
}

static void add_slowly(size_t begin, size_t end) {
    spin_for((end - begin) * SLOW_ITEM_NS);
    add_evenly(begin, end);
}

static void add_for_a_frame(size_t begin, size_t end) {
    spin_for((end - begin) * SHORT_WORK_NS);
    add_evenly(begin, end);
}

uint64_t sum_floats(size_t begin, size_t end) {
    double sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += addends[i];
    return (uint64_t)sum;
}

static bool each_was_added(size_t runs) {
    bool right = true;
    for (size_t i = 0; i < trial.size; i++) {
        right &= sums[i] == addends[i] * (float)runs;
        sums[i] = 0;
    }
    return right;
}

static struct fixture floats_for(void (*body)(size_t begin, size_t end)) {
    trial.body = body;
    addends = allocate(trial.size, sizeof *addends);
    for (size_t i = 0; i < trial.size; i++)
        addends[i] = (float)(i % 7 + 1);
    if (!body)
        return (struct fixture){.answer = sum_floats(0, trial.size), .operations = 1};
    trial.addends = addends;
    trial.sums = sums = allocate(trial.size, sizeof *sums);
    return (struct fixture){.operations = 1, .data_is_right = each_was_added};
}

/* ---- Scans, sorting and streams ---- */

uint32_t sum_terms(size_t begin, size_t end) {
    uint32_t sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += trial.terms[i];
    return sum;
}

uint32_t write_prefix_sums(size_t begin, size_t end, uint32_t sum) {
    for (size_t i = begin; i < end; i++)
        trial.prefix_sums[i] = sum += trial.terms[i];
    return sum;
}

uint64_t take_last_prefix_sum(void) {
    const uint32_t sum = trial.prefix_sums[trial.size - 1];
    trial.prefix_sums[trial.size - 1] = 0;
    return sum;
}

static bool prefix_sums_are_right(size_t runs) {
    (void)runs;
    uint32_t sum = 0;
    for (size_t i = 0; i + 1 < trial.size; i++) {
        sum += trial.terms[i];
        if (trial.prefix_sums[i] != sum)
            return false;
    }
    return true;
}

static struct fixture terms_to_scan(void) {
    uint32_t *terms = allocate(trial.size, sizeof *terms);
    for (size_t i = 0; i < trial.size; i++)
        terms[i] = (uint32_t)(i % 7 + 1);
    trial.terms = terms;
    trial.prefix_sums = allocate(trial.size, sizeof *trial.prefix_sums);
    return (struct fixture){sum_terms(0, trial.size), 1, NULL, prefix_sums_are_right};
}

static int compare_keys(const void *a, const void *b, void *arg) {
    (void)arg;
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void shuffle_keys(void) {
    keys_sum = 0;
    for (size_t i = 0; i < trial.size; i++)
        keys_sum += trial.keys[i] = churn(i, 3);
}

static bool keys_are_sorted(size_t runs) {
    (void)runs;
    uint64_t sum = trial.keys[0];
    for (size_t i = 1; i < trial.size; i++) {
        if (trial.keys[i - 1] > trial.keys[i])
            return false;
        sum += trial.keys[i];
    }
    return sum == keys_sum;
}

static uint64_t digest_of_sequence(void) {
    uint64_t digest = 0;
    for (size_t i = 0; i < trial.size; i++)
        digest = sequence_next(digest, i);
    return digest;
}

struct fixture fixture_create(void) {
    const double size = (double)trial.size;
    size_t columns[32];
    switch (trial.workload->input) {
    case INPUT_TINY_JOBS:
        return jobs_of(tiny_job, NULL);
    case INPUT_BURST:
        return jobs_of(short_job, pause_before_burst);
    case INPUT_COARSE_JOBS:
        return jobs_of(coarse_job, NULL);
    case INPUT_FIB:
        return fibonacci();
    case INPUT_QUEENS:
        return (struct fixture){.answer = count_queens(columns, 0), .operations = 1};
    case INPUT_EVEN:
        return floats_for(add_evenly);
    case INPUT_SKEWED:
        return floats_for(add_skewed);
    case INPUT_NANOSECOND_ITEMS:
        return floats_for(add_after_a_nanosecond);
    case INPUT_SLOW_ITEMS:
        return floats_for(add_slowly);
    case INPUT_FRAME:
        return floats_for(add_for_a_frame);
    case INPUT_SUM:
        return floats_for(NULL);
    case INPUT_SCAN:
        return terms_to_scan();
    case INPUT_KEYS:
        trial.keys = allocate(trial.size, sizeof *trial.keys);
        trial.compare = compare_keys;
        return (struct fixture){0, 1, shuffle_keys, keys_are_sorted};
    case INPUT_GRID:
        return grid_fixture();
    case INPUT_GRID_GRAPH:
        return grid_graph();
    case INPUT_STAGES:
        return stages_graph();
    case INPUT_SEQUENCE:
        return (struct fixture){.answer = digest_of_sequence(), .operations = size};
    case INPUT_TICKS:
        return (struct fixture){.answer = TICKS_A_RUN, .operations = TICKS_A_RUN};
    case INPUT_COUNT:
        break;
    }
    return (struct fixture){.answer = trial.size, .operations = size};
}
