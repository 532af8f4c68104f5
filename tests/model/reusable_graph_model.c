/* Graphs: each node runs once and after its inputs, whatever fails or is cancelled, and a run that
 * has ended has let go of the graph. */
#include "model/stage.h"

enum { NODES = 5 };

struct node {
    struct node *inputs[NODES];
    size_t input_count;
    bool fails;
    unsigned round; /* the last in which it ran */
    const unsigned *now;
};

static bobbin_result run_node(void *argument) {
    struct node *node = argument;
    require(node->round < *node->now);
    for (size_t index = 0; index < node->input_count; index++)
        require(node->inputs[index]->round == *node->now && !node->inputs[index]->fails);
    dawdle();
    node->round = *node->now;
    return bobbin_fail(node->fails);
}

static bobbin_graph *random_graph(bobbin_pool *pool, struct node nodes[NODES],
                                  const unsigned *now) {
    bobbin_graph *graph = bobbin_graph_create(pool);
    for (int after = 0; after < NODES; after++) {
        struct node *node = &nodes[after];
        *node = (struct node){.fails = one_in(8), .now = now};
        require(bobbin_graph_add(graph, NULL, run_node, node) == after);
        for (int before = 0; before < after; before++) {
            if (one_in(2)) {
                node->inputs[node->input_count++] = &nodes[before];
                require(bobbin_graph_order(graph, before, after) == BOBBIN_OK);
            }
        }
    }
    return graph;
}

MODEL(a_graph_runs_each_node_once_after_its_inputs, 3000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(2));
    struct node nodes[NODES];
    unsigned now = 0;
    bobbin_graph *graph = random_graph(pool, nodes, &now);
    while (++now <= 2) {
        const bool cancels = one_in(4);
        const bobbin_task run = bobbin_graph_run(graph, NULL);
        dawdle();
        if (cancels)
            bobbin_cancel(run);
        const int status = bobbin_await(run).status;
        bool any_failed = false, all_ran = true;
        for (const struct node *node = nodes; node < nodes + NODES; node++) {
            any_failed |= node->round == now && node->fails;
            all_ran &= node->round == now;
        }
        require(status == (any_failed ? 1 : all_ran ? BOBBIN_OK : BOBBIN_CANCELLED));
        require(cancels || status != BOBBIN_CANCELLED);
        for (struct node *node = nodes; node < nodes + NODES; node++)
            node->fails = false;
    }
    bobbin_graph_destroy(graph);
    bobbin_pool_destroy(pool);
}

static void *add_a_node_when_free(void *graph) {
    static unsigned runs;
    while (bobbin_graph_add(graph, NULL, count_up, &runs) == BOBBIN_INVALID)
        dawdle();
    return NULL;
}

/* Only the graph's own flag orders the two threads. */
MODEL(a_graph_serves_one_caller_at_a_time, 500) {
    bobbin_pool *pool = stage_pool_that_refuses();
    bobbin_graph *graph = bobbin_graph_create(pool);
    const pthread_t thread = thread_start(add_a_node_when_free, graph);
    add_a_node_when_free(graph);
    thread_join(thread);
    require(bobbin_graph_order(graph, 0, 1) == BOBBIN_OK);
    bobbin_graph_destroy(graph);
    bobbin_pool_destroy(pool);
}
