/* A peer that makes the mistakes a scheduler can: it drops, repeats and reorders work. */
#include "harness/peer.h"

static uint64_t drop_a_job(void) {
    for (size_t i = 1; i < trial.size; i++)
        trial.job(i);
    return 0;
}

static uint64_t repeat_an_item(void) {
    trial.body(0, trial.size / 2 + 1);
    trial.body(trial.size / 2, trial.size);
    return 0;
}

static uint64_t do_nothing(void) {
    return 0;
}

static uint64_t run_a_row_backwards(void) {
    for (size_t row = 0; row < trial.size; row++)
        for (size_t column = 0; column < trial.size; column++)
            grid_cell(row, row == 3 ? trial.size - 1 - column : column);
    return 0;
}

static uint64_t run_a_node_early(void) {
    for (size_t node = 0; node < trial.node_count; node++)
        trial.job(node < 2 ? 1 - node : node);
    return 0;
}

static uint64_t scan_a_part_from_zero(void) {
    write_prefix_sums(0, trial.size, 0);
    write_prefix_sums(trial.size / 4, trial.size / 2, 0);
    return take_last_prefix_sum();
}

static const struct entry entries[] = {
    {KIND_JOBS, .run = drop_a_job},
    {KIND_LOOP, .run = repeat_an_item},
    {KIND_SORT, .run = do_nothing},
    {KIND_WAVEFRONT, .run = run_a_row_backwards},
    {KIND_GRAPH, .run = run_a_node_early},
    {KIND_SCAN, .run = scan_a_part_from_zero},
    {.kind = KIND_NONE},
};

const struct peer peer = {.entries = entries};
