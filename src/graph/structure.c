/* Creates, changes and destroys a graph. */
#include "graph/structure.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

int graph_acquire(bobbin_graph *graph, const char *caller) {
    if (!graph)
        return fail_call(NULL, BOBBIN_INVALID, caller, "the graph is NULL");
    if (exchange(&graph->is_busy, 1))
        return fail_call(graph->pool, BOBBIN_INVALID, caller,
                         "the graph is running, or another thread is changing it");
    return BOBBIN_OK;
}

bobbin_graph *bobbin_graph_create(bobbin_pool *pool) {
    if (!pool)
        return fail_creation(NULL, BOBBIN_INVALID, __func__, "the pool is NULL");
    bobbin_graph *graph = memory_alloc_lines(pool->scheduler.allocator, sizeof *graph);
    if (!graph)
        return fail_creation(pool, BOBBIN_NO_MEMORY, __func__, "out of memory");
    graph->pool = pool;
    graph->allocator = pool->scheduler.allocator;
    return graph;
}

static void graph_drop_plan(bobbin_graph *graph) {
    memory_free_lines(graph->allocator, graph->plan.waiting, graph->plan.bytes);
    graph->plan = (struct graph_plan){0};
}

void bobbin_graph_destroy(bobbin_graph *graph) {
    if (!graph || graph_acquire(graph, __func__))
        return;
    struct allocator *allocator = graph->allocator;
    graph_drop_plan(graph);
    for (uint32_t index = 0; index < graph->node_count; index++) {
        char *name = graph->nodes[index].name;
        memory_free(allocator, name, name ? strlen(name) + 1 : 0);
    }
    memory_free(allocator, graph->nodes, graph->node_capacity * sizeof *graph->nodes);
    memory_free(allocator, graph->edges, graph->edge_capacity * sizeof *graph->edges);
    memory_free_lines(allocator, graph, sizeof *graph);
}

/* Returns the array with room for one more item, or NULL if it cannot grow. */
static void *graph_make_room(const bobbin_graph *graph, void *array, uint32_t count,
                             uint32_t *capacity, size_t item_size) {
    if (count < *capacity)
        return array;
    const uint32_t larger = count ? 2 * count : FIRST_CAPACITY;
    array = memory_grow_array(graph->allocator, array, count, larger, item_size);
    if (array)
        *capacity = larger;
    return array;
}

static bool graph_append_node(bobbin_graph *graph, const char *name, struct graph_node node) {
    struct graph_node *nodes = graph_make_room(graph, graph->nodes, graph->node_count,
                                               &graph->node_capacity, sizeof *nodes);
    if (!nodes)
        return false;
    graph->nodes = nodes;
    if (name) {
        const size_t size = strlen(name) + 1;
        node.name = memory_alloc(graph->allocator, size);
        if (!node.name)
            return false;
        memcpy(node.name, name, size);
    }
    nodes[graph->node_count++] = node;
    return true;
}

static bool graph_append_edge(bobbin_graph *graph, struct graph_edge edge) {
    struct graph_edge *edges = graph_make_room(graph, graph->edges, graph->edge_count,
                                               &graph->edge_capacity, sizeof *edges);
    if (!edges)
        return false;
    graph->edges = edges;
    edges[graph->edge_count++] = edge;
    return true;
}

/* Ends a change, and returns its status. `error` says why its arguments were invalid, or is NULL.
 */
static int graph_end_change(bobbin_graph *graph, const char *caller, const char *error,
                            bool was_made) {
    const bobbin_pool *pool = graph->pool;
    const int status = was_made ? BOBBIN_OK : error ? BOBBIN_INVALID : BOBBIN_NO_MEMORY;
    if (!graph->build_status)
        graph->build_status = status;
    graph_drop_plan(graph);
    graph_release(graph);
    return status ? fail_call(pool, status, caller, error ? error : "out of memory") : BOBBIN_OK;
}

static int graph_add_node(bobbin_graph *graph, const char *caller, const char *error,
                          const char *name, struct graph_node node) {
    int status = graph_acquire(graph, caller);
    if (status)
        return status;
    const int index = (int)graph->node_count;
    if (index == MOST_NODES)
        error = "the graph already has a billion nodes";
    status = graph_end_change(graph, caller, error, !error && graph_append_node(graph, name, node));
    return status ? status : index;
}

int bobbin_graph_add(bobbin_graph *graph, const char *name, bobbin_fn fn, void *arg) {
    return graph_add_node(graph, __func__, fn ? NULL : "the function is NULL", name,
                          (struct graph_node){.fn = fn, .arg = arg});
}

int bobbin_graph_add_for(bobbin_graph *graph, const char *name, const size_t *count, size_t grain,
                         bobbin_range_fn body, void *arg) {
    const char *error = !body ? "the body is NULL" : !count ? "the count is NULL" : NULL;
    return graph_add_node(
        graph, __func__, error, name,
        (struct graph_node){.count = count, .grain = grain ? grain : 1, .body = body, .arg = arg});
}

int bobbin_graph_order(bobbin_graph *graph, int before, int after) {
    const int status = graph_acquire(graph, __func__);
    if (status)
        return status;
    const struct graph_edge edge = {(uint32_t)before, (uint32_t)after};
    const char *error = NULL;
    if (edge.before >= graph->node_count || edge.after >= graph->node_count)
        error = "the graph has no node with that index";
    else if (graph->edge_count == MOST_EDGES)
        error = "the graph already has a billion orders";
    return graph_end_change(graph, __func__, error, !error && graph_append_edge(graph, edge));
}
