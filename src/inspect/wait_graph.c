#include "inspect/wait_graph.h"

#include <string.h>

enum {
    EDGES_IN_BLOCK = BLOCK_BYTES / sizeof(struct wait_edge),
    SLOTS_IN_BLOCK = BLOCK_BYTES / sizeof(wait_node_id),
    WAIT_GRAPH_LARGEST = 1 << 29,
};

void wait_graph_init(struct wait_graph *graph, struct allocator *allocator) {
    const struct blocks empty = {.allocator = allocator};
    *graph = (struct wait_graph){.nodes = empty, .edges = empty, .table = empty};
}

void wait_graph_destroy(struct wait_graph *graph) {
    blocks_destroy(&graph->table);
    blocks_destroy(&graph->edges);
    blocks_destroy(&graph->nodes);
}

static struct wait_edge *wait_graph_edge(const struct wait_graph *graph, uint32_t index) {
    return (struct wait_edge *)graph->edges.directory[index / EDGES_IN_BLOCK] +
           index % EDGES_IN_BLOCK;
}

/* The slot that holds the node, or the empty one where it belongs. */
static wait_node_id *wait_graph_slot(const struct wait_graph *graph, const void *key,
                                     enum wait_event event) {
    const uint64_t hash = ((uint64_t)(uintptr_t)key * 16 + event) * UINT64_C(0x9E3779B97F4A7C15);
    for (uint32_t index = (uint32_t)(hash >> 32);; index++) {
        wait_node_id *block =
            graph->table.directory[index / SLOTS_IN_BLOCK & (graph->table.count - 1)];
        wait_node_id *slot = block + index % SLOTS_IN_BLOCK;
        const struct wait_node *node = *slot ? wait_graph_at(graph, *slot - 1) : NULL;
        if (!node || (node->key == key && node->event == event))
            return slot;
    }
}

struct wait_node *wait_graph_find(const struct wait_graph *graph, const void *key,
                                  enum wait_event event) {
    const wait_node_id found =
        graph->table.count && !graph->lacked_memory ? *wait_graph_slot(graph, key, event) : 0;
    return found ? wait_graph_at(graph, found - 1) : NULL;
}

/* Makes room for one more item after `count`. False if the graph lacks memory. */
static bool wait_graph_reserve(struct wait_graph *graph, struct blocks *array, size_t count,
                               size_t item_size) {
    while (!graph->lacked_memory && count >= array->count * (BLOCK_BYTES / item_size))
        graph->lacked_memory = count >= WAIT_GRAPH_LARGEST || !blocks_add(array);
    return !graph->lacked_memory;
}

/* Doubles the table whenever it is half full. False if the graph lacks memory. */
static bool wait_graph_reserve_slot(struct wait_graph *graph) {
    const size_t slots = graph->table.count * SLOTS_IN_BLOCK;
    if (graph->node_count < slots / 2)
        return true;
    for (size_t index = 0; index < graph->table.count; index++)
        memset(graph->table.directory[index], 0, BLOCK_BYTES);
    if (!wait_graph_reserve(graph, &graph->table, slots ? 2 * slots - 1 : 0, sizeof(wait_node_id)))
        return false;
    for (wait_node_id id = 0; id < graph->node_count; id++) {
        const struct wait_node *node = wait_graph_at(graph, id);
        *wait_graph_slot(graph, node->key, (enum wait_event)node->event) = id + 1;
    }
    return true;
}

/* Finds or adds a node. NO_WAIT_NODE if there is no memory. */
static wait_node_id wait_graph_id(struct wait_graph *graph, const void *key,
                                  enum wait_event event) {
    if (!wait_graph_reserve(graph, &graph->nodes, graph->node_count, sizeof(struct wait_node)) ||
        !wait_graph_reserve_slot(graph))
        return NO_WAIT_NODE;
    wait_node_id *slot = wait_graph_slot(graph, key, event);
    if (!*slot) {
        /* A cancel is the one event that needs a known cause. */
        *wait_graph_at(graph, graph->node_count) =
            (struct wait_node){.key = key,
                               .event = (uint8_t)event,
                               .missing = event == EVENT_TASK_IS_CANCELLED,
                               .first_dependent = NO_WAIT_NODE,
                               .blocker = NO_WAIT_NODE};
        *slot = ++graph->node_count;
    }
    return *slot - 1;
}

struct wait_node *wait_graph_node(struct wait_graph *graph, const void *key,
                                  enum wait_event event) {
    const wait_node_id id = wait_graph_id(graph, key, event);
    return id == NO_WAIT_NODE ? NULL : wait_graph_at(graph, id);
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
    const wait_node_id id = wait_graph_id(graph, dependent.key, dependent.event);
    struct wait_node *node = wait_graph_node(graph, on.key, on.event);
    if (!node ||
        !wait_graph_reserve(graph, &graph->edges, graph->edge_count, sizeof(struct wait_edge)))
        return;
    uint32_t *missing = &wait_graph_at(graph, id)->missing;
    if (reason != REASON_CANCEL_ENDS_IT && (event_needs_all(dependent.event) || !*missing))
        ++*missing;
    *wait_graph_edge(graph, graph->edge_count) =
        (struct wait_edge){id, node->first_dependent, (uint8_t)reason};
    node->first_dependent = graph->edge_count++;
}

/* The nodes whose dependents have yet to be told form a stack, linked by `walk`. */
static void wait_node_happens(struct wait_graph *graph, wait_node_id id, wait_node_id *stack) {
    wait_graph_at(graph, id)->can_happen = true;
    wait_graph_at(graph, id)->walk = *stack;
    *stack = id;
}

static void wait_graph_note_blockers(struct wait_graph *graph) {
    for (wait_node_id id = graph->node_count; id--;) {
        struct wait_node *node = wait_graph_at(graph, id);
        node->walk = NO_WAIT_NODE;
        for (uint32_t at = node->first_dependent; !node->can_happen && at != NO_WAIT_NODE;
             at = wait_graph_edge(graph, at)->next) {
            const struct wait_edge *edge = wait_graph_edge(graph, at);
            struct wait_node *dependent = wait_graph_at(graph, edge->dependent);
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
        if (wait_graph_at(graph, id)->can_happen || !wait_graph_at(graph, id)->missing ||
            graph->lacked_memory)
            wait_node_happens(graph, id, &stack);
    while (stack != NO_WAIT_NODE) {
        const struct wait_node *node = wait_graph_at(graph, stack);
        stack = node->walk;
        for (uint32_t at = node->first_dependent; at != NO_WAIT_NODE;
             at = wait_graph_edge(graph, at)->next) {
            const struct wait_edge *edge = wait_graph_edge(graph, at);
            struct wait_node *dependent = wait_graph_at(graph, edge->dependent);
            if (!dependent->can_happen &&
                (edge->reason == REASON_CANCEL_ENDS_IT || !--dependent->missing))
                wait_node_happens(graph, edge->dependent, &stack);
        }
    }
    wait_graph_note_blockers(graph);
}
