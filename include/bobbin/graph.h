/* Graphs of jobs that are built once and run often, such as the work of one frame.
 *
 * Any thread, job or coroutine may call these functions, but only one at a time on one graph. A
 * graph is running from the call of bobbin_graph_run until that task ends. To change, run or
 * destroy a running graph reports BOBBIN_INVALID, and does nothing. */
#ifndef BOBBIN_GRAPH_H
#define BOBBIN_GRAPH_H

#include <bobbin/parallel.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bobbin_graph bobbin_graph;

/* Creates an empty graph, which runs on `pool`. On failure it reports the error, sets errno and
 * returns NULL. */
bobbin_graph *bobbin_graph_create(bobbin_pool *pool);

/* Frees the graph. This may be called after the pool has been destroyed. */
void bobbin_graph_destroy(bobbin_graph *graph);

/* Adds a node that calls fn(arg) once in each run, and returns its index. Indices count up from 0.
 * On failure it returns a negative status. The value in fn's result is discarded. `name` is copied,
 * and may be NULL; it appears in reports, dumps, traces and DOT output. */
int bobbin_graph_add(bobbin_graph *graph, const char *name, bobbin_fn fn, void *arg);

/* Adds a node that calls bobbin_for, and returns as bobbin_graph_add does. The node reads *count
 * when it starts, so an earlier node may set it. */
int bobbin_graph_add_for(bobbin_graph *graph, const char *name, const size_t *count, size_t grain,
                         bobbin_range_fn body, void *arg);

/* Makes the node `after` start only once the node `before` has succeeded. It then sees everything
 * that `before` wrote. Fails with BOBBIN_INVALID or BOBBIN_NO_MEMORY.
 *
 * If a node or an order cannot be added, the graph is incomplete, and every later run fails with
 * that status. So you can build a graph and check only the status of its run. */
int bobbin_graph_order(bobbin_graph *graph, int before, int after);

/* Runs every node once, as one job, and returns at once. The task follows the rules in
 * bobbin/task.h. The nodes are parts of that job: they have its priority, see its cancellation, and
 * get it from bobbin_self. They run in the floating-point mode of this function's caller. Once the
 * run has been cancelled, no more nodes start.
 *
 * A node that does not succeed skips every node that depends on it, and the others still run. The
 * run ends with the status of the failed node that has the lowest index, and value.i is that index.
 * If none failed but some were cancelled, it ends with BOBBIN_CANCELLED.
 *
 * The first run after a change checks the graph. If there is a cycle, no node runs: the task ends
 * with BOBBIN_DEADLOCK, and the report names the nodes of the cycle. Later runs allocate nothing.
 *
 * options.drop_arg receives the graph, which is by then no longer running. Setting options.copy or
 * options.blocking is an error. */
bobbin_task bobbin_graph_run(bobbin_graph *graph, const bobbin_options *options);

/* Writes the graph in Graphviz's DOT language, and flushes the stream. The graph may be running,
 * and may have a cycle. Returns BOBBIN_CLOSED if the stream cannot be written. */
int bobbin_graph_write_dot(const bobbin_graph *graph, FILE *out);

#ifdef __cplusplus
}
#endif

#endif
