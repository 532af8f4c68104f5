/* A graph's data: what the user has added, and the form in which it runs. */
#ifndef BOBBIN_GRAPH_STRUCTURE_H
#define BOBBIN_GRAPH_STRUCTURE_H

#include "job/parts.h"
#include "os/cpu.h"

#include <bobbin/graph.h>

enum { MOST_NODES = 1 << 30, MOST_EDGES = 1 << 30 };

struct graph_node {
    char *name;
    bobbin_fn fn; /* NULL in a parallel for, which has the next three fields instead */
    const size_t *count;
    size_t grain;
    bobbin_range_fn body;
    void *arg;
    uint32_t next_unqueued; /* in a run: see struct walker in graph/run.c */
};

struct graph_edge {
    uint32_t before, after;
};

/* What a run reads of each node. The next step's `first_successor` ends this one's successors. */
struct graph_step {
    bobbin_fn fn;
    void *arg;
    uint32_t first_successor;
    uint32_t inputs;
};

/* One block of memory, made by graph/plan.c. After the nodes' steps comes that of the source, a
 * node with no body whose successors are the nodes that have no input. */
struct graph_plan {
    /* For each node, its inputs that have not finished. These are apart from the steps, so that the
     * steps stay in every CPU's cache, and a write to many counts moves few cache lines. */
    atomic_u32 *waiting;
    struct graph_step *steps;
    uint32_t *successors;
    size_t bytes;
};

struct bobbin_graph {
    struct job_parts parts;
    atomic_u64 failure; /* of the run; see graph/run.c */

    /* Whoever sets `is_busy` may write the fields below. A run holds it until its task ends. */
    OWN_CACHE_LINE atomic_u32 is_busy;
    bobbin_pool *pool;
    struct allocator *allocator;
    struct graph_node *nodes;
    struct graph_edge *edges;
    uint32_t node_count, node_capacity, edge_count, edge_capacity;
    int build_status;       /* why the graph is incomplete, or BOBBIN_OK */
    struct graph_plan plan; /* all zero if the graph has changed since its last run */
    fp_mode mode;
    bobbin_callback drop_arg;
};

/* Sets `is_busy`. Reports and returns BOBBIN_INVALID if the graph is NULL or busy. */
INTERNAL int graph_acquire(bobbin_graph *graph, const char *caller);

static inline void graph_release(bobbin_graph *graph) {
    store_release(&graph->is_busy, 0);
}

#endif
