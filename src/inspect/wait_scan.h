/* Builds the wait-for graph of a pool, from its records and its list of long waits. It locks one
 * task at a time while the program runs on, so its edges are from different moments. */
#ifndef BOBBIN_INSPECT_WAIT_SCAN_H
#define BOBBIN_INSPECT_WAIT_SCAN_H

#include "inspect/wait_graph.h"
#include "task/pool_state.h"

struct wait_scan {
    bobbin_pool *pool;
    bool ignores_timeouts; /* set by the caller: a timeout does not count as a way out */
    struct wait_graph graph;
    bool has_waits; /* some thread or coroutine was in a wait with no time limit */
    bool has_blocked_loop, has_run;
};

/* `scan` is zero, apart from its first two fields. Destroy the graph afterwards. */
INTERNAL void wait_scan_run(struct wait_scan *scan);

#endif
