/* Puts a cycle of a wait-for graph into words. */
#ifndef BOBBIN_INSPECT_DEADLOCK_TEXT_H
#define BOBBIN_INSPECT_DEADLOCK_TEXT_H

#include "inspect/wait_graph.h"
#include "task/pool_state.h"

/* Reports BOBBIN_DEADLOCK: the headline, and then each step of the cycle through `first`. */
INTERNAL void deadlock_report(const bobbin_pool *pool, const char *headline,
                              const struct wait_graph *graph, wait_node_id first);

#endif
