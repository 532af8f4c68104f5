/* Turns a graph's nodes and edges into the form in which it runs, and checks it for a cycle. */
#ifndef BOBBIN_GRAPH_PLAN_H
#define BOBBIN_GRAPH_PLAN_H

#include "graph/structure.h"

enum { PLAN_ERROR_SIZE = 320 };

/* Makes graph->plan. The caller has acquired the graph. On failure it returns BOBBIN_NO_MEMORY or
 * BOBBIN_DEADLOCK, and says why in `error`. */
INTERNAL int plan_make(bobbin_graph *graph, char error[PLAN_ERROR_SIZE]);

#endif
