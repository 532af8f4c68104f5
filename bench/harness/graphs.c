/* The inputs that are graphs. A node's value is one more than the least of its predecessors'. The
 * first node's value grows with each run, so a node that runs early reads a wrong value, not last
 * run's right one. The last node subtracts it, which gives the same answer every time. */
#include "harness/harness.h"

/* Each stage is an empty node that waits for the stage before, and then the stage's jobs. */
enum { JOBS_A_STAGE = 25, NODES_A_STAGE = JOBS_A_STAGE + 1 };

static uint64_t *values;
static struct edge *edges;

static void begin_graph(size_t nodes, void (*job)(size_t node)) {
    trial.node_count = nodes;
    trial.job = job;
    trial.edges = edges = allocate(2 * nodes, sizeof *edges);
}

static void add_edge(size_t before, size_t after) {
    edges[trial.edge_count++] = (struct edge){(uint32_t)before, (uint32_t)after};
}

void grid_cell(size_t row, size_t column) {
    const size_t side = trial.size;
    uint64_t *cell = &values[row * side + column];
    if (cell == values) {
        values[0] += 2 * side;
        return;
    }
    const uint64_t above = row ? *(cell - side) : UINT64_MAX;
    const uint64_t left = column ? cell[-1] : UINT64_MAX;
    *cell = (above < left ? above : left) + 1;
    if (row == side - 1 && column == side - 1)
        tally_add(*cell - values[0]);
}

struct fixture grid_fixture(void) {
    const size_t cells = trial.size * trial.size;
    values = allocate(cells, sizeof *values);
    return (struct fixture){.answer = 2 * (trial.size - 1), .operations = (double)cells};
}

static void grid_node(size_t node) {
    const uint32_t side = (uint32_t)trial.size;
    grid_cell((uint32_t)node / side, (uint32_t)node % side);
}

struct fixture grid_graph(void) {
    const size_t side = trial.size;
    begin_graph(side * side, grid_node);
    for (size_t row = 0, node = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++, node++) {
            if (column > 0)
                add_edge(node - 1, node);
            if (row > 0)
                add_edge(node - side, node);
        }
    }
    return grid_fixture();
}

static void join_stage(size_t node) {
    uint64_t least = UINT64_MAX;
    for (size_t job = node - JOBS_A_STAGE; job < node; job++)
        least = values[job] < least ? values[job] : least;
    values[node] = least + 1;
    if (node == trial.node_count - 1)
        tally_add(values[node] - values[0]);
}

static void stage_node(size_t node) {
    if (node == 0) {
        values[0] += trial.node_count;
    } else if (node % NODES_A_STAGE == 0) {
        join_stage(node);
    } else {
        const uint64_t before = values[node - node % NODES_A_STAGE];
        spin_for(SHORT_WORK_NS);
        values[node] = before + 1;
    }
}

struct fixture stages_graph(void) {
    begin_graph(trial.size * NODES_A_STAGE + 1, stage_node);
    values = allocate(trial.node_count, sizeof *values);
    for (size_t first = 0; first + 1 < trial.node_count; first += NODES_A_STAGE) {
        for (size_t job = first + 1; job <= first + JOBS_A_STAGE; job++) {
            add_edge(first, job);
            add_edge(job, first + NODES_A_STAGE);
        }
    }
    return (struct fixture){.answer = 2 * trial.size, .operations = 1};
}
