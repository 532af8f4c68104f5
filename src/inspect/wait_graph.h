/* A wait-for graph. Each node stands for an event, such as "this task ends" or "this guard is
 * unlocked", and has an edge to each event that it depends on. Solving the graph finds the events
 * that can happen. A node that is only mentioned, and has no edges, can: whatever is unknown counts
 * against a deadlock, never for one. */
#ifndef BOBBIN_INSPECT_WAIT_GRAPH_H
#define BOBBIN_INSPECT_WAIT_GRAPH_H

#include "base/blocks.h"

#include <stdbool.h>

enum wait_event {
    EVENT_TASK_ENDS,
    EVENT_TASK_IS_CANCELLED,
    EVENT_COROUTINE_STOPS, /* it is cancelled, and no shield postpones that */
    EVENT_HELPERS_END,     /* of a parallel call */
    EVENT_RUN_RETURNS,     /* bobbin_loop_run does; the key is its thread's `thread_loops` */
    EVENT_LOOP_IS_RUN,     /* only marks the loop of such a call */
    EVENT_ONE_INPUT_ENDS,  /* of an `any` or a `race` */
    EVENT_GUARD_IS_UNLOCKED,
    EVENT_PERMIT_IS_FREE,
    EVENT_THREAD_GOES_ON, /* the key is anything that stands still while one thread sleeps */
    EVENT_WAIT_RETURNS,
};

/* Why a node depends on another. */
enum wait_reason {
    REASON_SAME, /* the two are one thing to the user */
    REASON_AWAITS,
    REASON_WAITS_FOR,
    REASON_STARTS_AFTER,
    REASON_HAS_MEMBER,
    REASON_IS_HELD_BY,
    REASON_NEEDS_LOOP,
    REASON_LIES_BENEATH,
    REASON_JOINS,
    REASON_CANCEL_ENDS_IT, /* this one alone is enough, whatever else the node depends on */
};

/* Nodes are numbered from 0. */
typedef uint32_t wait_node_id;
#define NO_WAIT_NODE UINT32_MAX

struct wait_node {
    const void *key; /* with `event`, what it stands for */
    uint8_t event;   /* enum wait_event */
    bool is_described, can_happen, may_fail;
    uint32_t missing;         /* how many more of the events that it depends on must happen first */
    uint32_t first_dependent; /* a list of edges, which ends in NO_WAIT_NODE */
    uint32_t generation;      /* of a task */
    uint32_t thread_id;       /* of a wait outside a task with a record; or 0 */
    uint64_t serial;          /* differs if it has begun another wait */
    const char *name;         /* may have been freed: read it with peek_text */
    const char *noun;         /* "job", "guard" and so on; NULL if it is not shown */
    uintptr_t function;       /* of a task that is in a wait; or 0 */
    /* For a node that cannot happen: one event that keeps it from happening. */
    wait_node_id blocker;
    uint8_t reason; /* enum wait_reason */
    uint32_t walk;  /* for the search for cycles */
};

struct wait_edge {
    wait_node_id dependent;
    uint32_t next;
    uint8_t reason; /* enum wait_reason */
};

/* Its arrays are in small blocks, because mapping or unmapping megabytes at once would hold up any
 * other thread that maps a page, such as a loop's. */
struct wait_graph {
    struct blocks nodes, edges;
    struct blocks table; /* each slot is 0, or a node's id plus one */
    uint32_t node_count, edge_count;
    bool lacked_memory; /* if so, nothing may be concluded from it */
};

static inline struct wait_node *wait_graph_at(const struct wait_graph *graph, wait_node_id id) {
    enum { NODES_IN_BLOCK = BLOCK_BYTES / sizeof(struct wait_node) };
    return (struct wait_node *)graph->nodes.directory[id / NODES_IN_BLOCK] + id % NODES_IN_BLOCK;
}

INTERNAL void wait_graph_init(struct wait_graph *graph, struct allocator *allocator);
INTERNAL void wait_graph_destroy(struct wait_graph *graph);
/* NULL if there is none. */
INTERNAL struct wait_node *wait_graph_find(const struct wait_graph *graph, const void *key,
                                           enum wait_event event);
/* Finds or adds a node. NULL if there is no memory. */
INTERNAL struct wait_node *wait_graph_node(struct wait_graph *graph, const void *key,
                                           enum wait_event event);

struct wait_subject {
    const void *key;
    enum wait_event event;
};
/* Makes one event depend on another. A cancel, an input's end, a guard and a permit need any one of
 * theirs. The other events need all. */
INTERNAL void wait_graph_depend(struct wait_graph *graph, struct wait_subject dependent,
                                enum wait_reason reason, struct wait_subject on);

/* Sets `can_happen` in each node, and `blocker` and `reason` in those that cannot. */
INTERNAL void wait_graph_solve(struct wait_graph *graph);

#endif
