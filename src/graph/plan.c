#include "graph/plan.h"

#include "base/memory.h"

#include <string.h>

enum { SHOWN_NAME_LENGTH = 60 };

static bool plan_allocate(const bobbin_graph *graph, struct graph_plan *plan) {
    const uint64_t nodes = graph->node_count;
    const uint64_t waiting = (nodes * sizeof *plan->waiting / CACHE_LINE + 1) * CACHE_LINE;
    const uint64_t steps = (nodes + 2) * sizeof *plan->steps;
    const uint64_t bytes = waiting + steps + (nodes + graph->edge_count) * sizeof *plan->successors;
    plan->bytes = (size_t)bytes;
    char *block = plan->bytes == bytes ? memory_alloc_lines(graph->allocator, plan->bytes) : NULL;
    if (!block)
        return false;
    plan->waiting = (void *)block;
    plan->steps = (void *)(block + waiting);
    plan->successors = (void *)(block + waiting + steps);
    return true;
}

/* A counting sort of the edges, which keeps each node's successors in the order of their adding. */
static void plan_fill(const bobbin_graph *graph, const struct graph_plan *plan) {
    struct graph_step *steps = plan->steps;
    const uint32_t source = graph->node_count;
    for (uint32_t index = 0; index < graph->edge_count; index++) {
        steps[graph->edges[index].before].first_successor++;
        steps[graph->edges[index].after].inputs++;
    }
    uint32_t sum = 0, end = graph->edge_count;
    for (uint32_t node = 0; node < source; node++) {
        steps[node].fn = graph->nodes[node].fn;
        steps[node].arg = graph->nodes[node].arg;
        steps[node].first_successor = sum += steps[node].first_successor;
        if (steps[node].inputs == 0) {
            steps[node].inputs = 1;
            plan->successors[end++] = node;
        }
    }
    for (uint32_t index = graph->edge_count; index-- > 0;) {
        const struct graph_edge edge = graph->edges[index];
        plan->successors[--steps[edge.before].first_successor] = edge.after;
    }
    steps[source].first_successor = graph->edge_count;
    steps[source + 1].first_successor = end;
}

static void plan_reset_counts(const struct graph_plan *plan, uint32_t node_count) {
    for (uint32_t node = 0; node < node_count; node++)
        store_relaxed(&plan->waiting[node], plan->steps[node].inputs);
}

/* Kahn's algorithm. If there is a cycle, the nodes in it and after it are left waiting. */
static bool plan_is_acyclic(const struct graph_plan *plan, uint32_t node_count, uint32_t *ready) {
    plan_reset_counts(plan, node_count);
    uint32_t found = 0;
    ready[found++] = node_count;
    for (uint32_t next = 0; next < found; next++) {
        const struct graph_step *step = &plan->steps[ready[next]];
        for (uint32_t at = step->first_successor; at < step[1].first_successor; at++) {
            atomic_u32 *waiting = &plan->waiting[plan->successors[at]];
            store_relaxed(waiting, load_relaxed(waiting) - 1);
            if (load_relaxed(waiting) == 0)
                ready[found++] = plan->successors[at];
        }
    }
    return found == node_count + 1;
}

/* Returns a node of a cycle, and sets input[] so that following it from there goes round the cycle.
 * Every waiting node has a waiting input, so a long enough walk back ends up in a cycle. */
static uint32_t plan_find_cycle(const bobbin_graph *graph, const struct graph_plan *plan,
                                uint32_t *input) {
    uint32_t node = 0;
    for (const struct graph_edge *edge = graph->edges; edge < graph->edges + graph->edge_count;
         edge++) {
        if (load_relaxed(&plan->waiting[edge->before])) {
            input[edge->after] = edge->before;
            node = edge->after;
        }
    }
    for (uint32_t steps = 0; steps < graph->node_count; steps++)
        node = input[node];
    uint32_t lowest = node;
    for (uint32_t other = input[node]; other != node; other = input[other])
        lowest = other < lowest ? other : lowest;
    return lowest;
}

static void plan_describe_cycle(const bobbin_graph *graph, uint32_t first, const uint32_t *input,
                                char error[PLAN_ERROR_SIZE]) {
    const char *link = "the graph has a cycle: ";
    bool has_begun = false;
    for (uint32_t node = first, length = 0;; node = input[node], link = " after ") {
        const char *name = graph->nodes[node].name;
        const size_t room = PLAN_ERROR_SIZE - length;
        if (room < (size_t)2 * SHOWN_NAME_LENGTH) {
            snprintf(error + length, room, " and more");
            return;
        }
        length +=
            (uint32_t)(name ? snprintf(error + length, room, "%s\"%.*s\"", link, SHOWN_NAME_LENGTH,
                                       name)
                            : snprintf(error + length, room, "%snode %u", link, (unsigned)node));
        if (node == first && has_begun)
            return;
        has_begun = true;
    }
}

int plan_make(bobbin_graph *graph, char error[PLAN_ERROR_SIZE]) {
    struct graph_plan plan = {0};
    const size_t scratch_count = (size_t)graph->node_count + 1;
    uint32_t *scratch = memory_alloc_array(graph->allocator, scratch_count, sizeof *scratch);
    int status = scratch && plan_allocate(graph, &plan) ? BOBBIN_OK : BOBBIN_NO_MEMORY;
    if (status)
        snprintf(error, PLAN_ERROR_SIZE, "out of memory");
    else
        plan_fill(graph, &plan);
    if (!status && !plan_is_acyclic(&plan, graph->node_count, scratch)) {
        status = BOBBIN_DEADLOCK;
        plan_describe_cycle(graph, plan_find_cycle(graph, &plan, scratch), scratch, error);
        memory_free_lines(graph->allocator, plan.waiting, plan.bytes);
    }
    memory_free(graph->allocator, scratch, scratch_count * sizeof *scratch);
    if (status)
        return status;
    plan_reset_counts(&plan, graph->node_count);
    graph->plan = plan;
    return BOBBIN_OK;
}
