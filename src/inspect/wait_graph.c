#include "inspect/wait_graph.h"

#include <string.h>

enum { WAIT_GRAPH_SMALLEST = 64, WAIT_GRAPH_LARGEST = 1 << 29 };

void wait_graph_destroy(struct wait_graph *graph) {
    memory_free(graph->allocator, graph->nodes, graph->node_capacity * sizeof *graph->nodes);
    memory_free(graph->allocator, graph->edges, graph->edge_capacity * sizeof *graph->edges);
    memory_free(graph->allocator, graph->table, graph->node_capacity * sizeof *graph->table * 2);
}

/* The slot that holds the node, or the empty one where it belongs. */
static wait_node_id *wait_graph_slot(const struct wait_graph *graph, const void *key,
                                     enum wait_event event) {
    const uint64_t hash = ((uint64_t)(uintptr_t)key * 16 + event) * UINT64_C(0x9E3779B97F4A7C15);
    for (uint32_t index = (uint32_t)(hash >> 32);; index++) {
        wait_node_id *slot = &graph->table[index & (2 * graph->node_capacity - 1)];
        if (*slot == NO_WAIT_NODE ||
            (graph->nodes[*slot].key == key && graph->nodes[*slot].event == event))
            return slot;
    }
}

struct wait_node *wait_graph_find(const struct wait_graph *graph, const void *key,
                                  enum wait_event event) {
    const wait_node_id id = graph->table ? *wait_graph_slot(graph, key, event) : NO_WAIT_NODE;
    return id == NO_WAIT_NODE ? NULL : &graph->nodes[id];
}

/* Returns the array with twice the capacity, or NULL. */
static void *wait_graph_grow(struct wait_graph *graph, void *array, uint32_t *capacity,
                             size_t item_size) {
    const uint32_t larger = *capacity ? 2 * *capacity : WAIT_GRAPH_SMALLEST;
    void *grown = larger <= WAIT_GRAPH_LARGEST
                      ? memory_grow_array(graph->allocator, array, *capacity, larger, item_size)
                      : NULL;
    if (grown)
        *capacity = larger;
    graph->lacked_memory |= !grown;
    return grown;
}

static bool wait_graph_grow_nodes(struct wait_graph *graph) {
    memory_free(graph->allocator, graph->table, graph->node_capacity * sizeof *graph->table * 2);
    graph->table = NULL;
    struct wait_node *nodes =
        wait_graph_grow(graph, graph->nodes, &graph->node_capacity, sizeof *nodes);
    if (!nodes)
        return false;
    graph->nodes = nodes;
    const size_t size = graph->node_capacity * sizeof *graph->table * 2;
    if (!(graph->table = memory_alloc(graph->allocator, size))) {
        graph->lacked_memory = true;
        return false;
    }
    memset(graph->table, 0xFF, size);
    for (wait_node_id id = 0; id < graph->node_count; id++)
        *wait_graph_slot(graph, nodes[id].key, (enum wait_event)nodes[id].event) = id;
    return true;
}

struct wait_node *wait_graph_node(struct wait_graph *graph, const void *key,
                                  enum wait_event event) {
    if (graph->lacked_memory ||
        (graph->node_count == graph->node_capacity && !wait_graph_grow_nodes(graph)))
        return NULL;
    wait_node_id *slot = wait_graph_slot(graph, key, event);
    if (*slot == NO_WAIT_NODE) {
        /* A cancel is the one event that needs a known cause. */
        graph->nodes[ *slot = graph->node_count++] =
            (struct wait_node){.key = key,
                               .event = (uint8_t)event,
                               .missing = event == EVENT_TASK_IS_CANCELLED,
                               .first_dependent = NO_WAIT_NODE,
                               .blocker = NO_WAIT_NODE};
    }
    return &graph->nodes[*slot];
}

static bool event_needs_all(enum wait_event event) {
    return event != EVENT_TASK_IS_CANCELLED && event != EVENT_ONE_INPUT_ENDS &&
           event != EVENT_GUARD_IS_UNLOCKED && event != EVENT_PERMIT_IS_FREE;
}

/* A cancel would be a way out of a wait. Nothing waits for one. */
static bool event_is_waited_for(enum wait_event event) {
    return event != EVENT_TASK_IS_CANCELLED && event != EVENT_COROUTINE_STOPS;
}

void wait_graph_depend(struct wait_graph *graph, struct wait_subject dependent,
                       enum wait_reason reason, struct wait_subject on) {
    struct wait_node *node = wait_graph_node(graph, dependent.key, dependent.event);
    if (!node)
        return;
    if (reason != REASON_CANCEL_ENDS_IT && (event_needs_all(dependent.event) || !node->missing))
        node->missing++;
    const wait_node_id id = (wait_node_id)(node - graph->nodes);
    if (!(node = wait_graph_node(graph, on.key, on.event)))
        return;
    if (graph->edge_count == graph->edge_capacity) {
        struct wait_edge *edges =
            wait_graph_grow(graph, graph->edges, &graph->edge_capacity, sizeof *edges);
        if (!edges)
            return;
        graph->edges = edges;
    }
    graph->edges[graph->edge_count] =
        (struct wait_edge){id, node->first_dependent, (uint8_t)reason};
    node->first_dependent = graph->edge_count++;
}

/* The nodes whose dependents have yet to be told form a stack, linked by `walk`. */
static void wait_node_happens(struct wait_graph *graph, wait_node_id id, wait_node_id *stack) {
    graph->nodes[id].can_happen = true;
    graph->nodes[id].walk = *stack;
    *stack = id;
}

static void wait_graph_note_blockers(struct wait_graph *graph) {
    for (wait_node_id id = graph->node_count; id--;) {
        struct wait_node *node = &graph->nodes[id];
        node->walk = NO_WAIT_NODE;
        for (uint32_t at = node->first_dependent; !node->can_happen && at != NO_WAIT_NODE;
             at = graph->edges[at].next) {
            const struct wait_edge *edge = &graph->edges[at];
            struct wait_node *dependent = &graph->nodes[edge->dependent];
            if (!dependent->can_happen && event_is_waited_for((enum wait_event)node->event)) {
                dependent->blocker = id;
                dependent->reason = edge->reason;
            }
        }
    }
}

void wait_graph_solve(struct wait_graph *graph) {
    wait_node_id stack = NO_WAIT_NODE;
    for (wait_node_id id = 0; id < graph->node_count; id++)
        if (graph->nodes[id].can_happen || !graph->nodes[id].missing || graph->lacked_memory)
            wait_node_happens(graph, id, &stack);
    while (stack != NO_WAIT_NODE) {
        const struct wait_node *node = &graph->nodes[stack];
        stack = node->walk;
        for (uint32_t at = node->first_dependent; at != NO_WAIT_NODE; at = graph->edges[at].next) {
            const struct wait_edge *edge = &graph->edges[at];
            struct wait_node *dependent = &graph->nodes[edge->dependent];
            if (!dependent->can_happen &&
                (edge->reason == REASON_CANCEL_ENDS_IT || !--dependent->missing))
                wait_node_happens(graph, edge->dependent, &stack);
        }
    }
    wait_graph_note_blockers(graph);
}
