/* Subscribes a task's edges to its inputs, and lets any thread walk those that have not fired. */
#ifndef BOBBIN_DEPEND_EDGES_H
#define BOBBIN_DEPEND_EDGES_H

#include "task/edge.h"
#include "task/subscribe.h"

/* Adds the edge to its input's waiters. False if the input has ended; the edge then has its status.
 */
INTERNAL bool edge_subscribe(struct edge *edge, uint64_t flags);
/* Steps through the inputs that have not ended. *cursor starts as NULL. Returns a handle of none
 * when there are no more, or the task has ended. *kept is as from pool_retain_if_foreign; if `kept`
 * is NULL, inputs in other pools are skipped. */
INTERNAL bobbin_task edges_next_input(bobbin_task handle, const struct edge **cursor,
                                      bobbin_pool **kept);
/* True if the task is live, and none of its inputs has ended. */
INTERNAL bool edges_all_pending(bobbin_task handle);

#endif
