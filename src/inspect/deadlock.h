/* Finds and reports cycles of waits, on the thread that sched/long_waits.h starts for it.
 *
 * One scan proves nothing, since its edges are from different moments. So a node counts as stuck
 * only if it was stuck, in the same wait, in each of three scans in a row. Every wait of a cycle of
 * such nodes lasted through the whole second scan, which therefore saw a state that really existed,
 * and that nothing in the graph can change. */
#ifndef BOBBIN_INSPECT_DEADLOCK_H
#define BOBBIN_INSPECT_DEADLOCK_H

#include "task/pool_state.h"

INTERNAL void deadlock_checks_init(bobbin_pool *pool);
INTERNAL void deadlock_checks_dispose(bobbin_pool *pool);

/* For bobbin_pool_destroy: reports each cycle, and breaks it. It cancels a task that has not
 * started if the cycle has one, and otherwise makes an await or a lock fail. */
INTERNAL void deadlock_break_cycles(bobbin_pool *pool);

#endif
