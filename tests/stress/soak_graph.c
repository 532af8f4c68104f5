/* The soak's scenario for reusable graphs, whose nodes use tiles, bounded chunks and scans. */
#include "stress/soak.h"

#include <stdlib.h>

enum { LAYERS = 6, MOST_WIDTH = 12, SIDE = 24, CELLS = SIDE * SIDE };

/* Each node adds one to every cell, in its own way. */
struct layer_node {
    bobbin_pool *pool;
    const struct layer_node *input;
    unsigned runs, cells[CELLS];
};

static int raise_cells(void *argument, size_t begin, size_t end, unsigned lane) {
    struct layer_node *node = argument;
    CHECK(lane <= bobbin_pool_workers(node->pool));
    for (; begin < end; begin++)
        node->cells[begin]++;
    return BOBBIN_OK;
}

static int raise_tile(void *node, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                      unsigned lane) {
    for (size_t y = y_begin; y < y_end; y++)
        raise_cells(node, y * SIDE + x_begin, y * SIDE + x_end, lane);
    return BOBBIN_OK;
}

static void count_cells(void *unused, size_t begin, size_t end, void *count) {
    (void)unused;
    *(size_t *)count += end - begin;
}

static void add_cell_counts(void *unused, void *left, const void *right) {
    count_cells(unused, 0, *(const size_t *)right, left);
}

static void raise_chunk(void *node, size_t begin, size_t end, const void *before) {
    CHECK(*(const size_t *)before == begin);
    raise_cells(node, begin, end, 0);
}

static int raise_all(struct layer_node *node) {
    size_t count = 0;
    if (node->runs % 3 == 0)
        return bobbin_for_tiles(node->pool, SIDE, SIDE, 7, 5, raise_tile, node);
    if (node->runs % 3 == 1)
        return bobbin_for_with(node->pool, CELLS, raise_cells, node,
                               &(bobbin_for_options){.max_chunk = 50});
    return bobbin_scan(node->pool, CELLS, 0, &count, sizeof count, count_cells, add_cell_counts,
                       raise_chunk, node);
}

static bobbin_result run_layer_node(void *argument) {
    struct layer_node *node = argument;
    CHECK(!node->input || node->input->runs > node->runs);
    bobbin_shield(true);
    CHECK(raise_all(node) == BOBBIN_OK);
    node->runs++;
    return bobbin_ok();
}

static bobbin_graph *build_layers(struct scene *scene, struct layer_node *nodes, size_t width) {
    bobbin_graph *graph = bobbin_graph_create(scene->pool);
    for (size_t index = 0; index < LAYERS * width; index++) {
        nodes[index].pool = scene->pool;
        CHECK(bobbin_graph_add(graph, "layer", run_layer_node, &nodes[index]) == (int)index);
        for (size_t inputs = index < width ? 0 : 1 + roll(scene, 3); inputs > 0; inputs--) {
            const size_t input = (index / width - 1) * width + roll(scene, width);
            nodes[index].input = &nodes[input];
            CHECK(bobbin_graph_order(graph, (int)input, (int)index) == BOBBIN_OK);
        }
    }
    return graph;
}

void soak_reusable_graph(struct scene *scene) {
    const size_t width = 1 + roll(scene, MOST_WIDTH);
    struct layer_node *nodes = calloc(LAYERS * width, sizeof *nodes);
    CHECK(nodes);
    bobbin_graph *graph = build_layers(scene, nodes, width);
    unsigned completed = 0;
    for (size_t rounds = 1 + roll(scene, 5); rounds > 0; rounds--) {
        const bobbin_options options = {.priority = (bobbin_priority)roll(scene, 3),
                                        .timeout = roll(scene, 3) ? 0 : 1e-4};
        const int status = bobbin_await(bobbin_graph_run(graph, &options)).status;
        CHECK(status == BOBBIN_OK || (status == BOBBIN_TIMED_OUT && options.timeout > 0));
        completed += status == BOBBIN_OK;
    }
    for (const struct layer_node *node = nodes; node < nodes + LAYERS * width; node++)
        for (size_t cell = 0; cell < CELLS; cell++)
            CHECK(node->cells[cell] == node->runs && node->runs >= completed);
    bobbin_graph_destroy(graph);
    free(nodes);
}
