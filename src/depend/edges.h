/* Subscribes a task's edges to its inputs, and lets any thread walk those that have not fired. */
#ifndef BOBBIN_DEPEND_EDGES_H
#define BOBBIN_DEPEND_EDGES_H

#include "task/edge.h"
#include "task/subscribe.h"

typedef void unpin_function(struct task *task, struct completion_list *completions);

/* The rest of edge_subscribe, if the edge has not been added. */
INTERNAL bool edge_subscribe_failed(struct edge *edge, uint64_t flags, enum subscription outcome,
                                    unpin_function *unpin);

/* Adds the edge to its input's waiters. False if the input has ended; the edge then has its status.
 *
 * If a tick gives up on the input's lock, this returns true, and the step thread adds the edge or
 * wakes it. That thread keeps the task pinned meanwhile, and then calls `unpin`. */
HOT_INLINE bool edge_subscribe(struct edge *edge, uint64_t flags, unpin_function *unpin) {
    const enum subscription outcome =
        edge->input.record ? task_add_waiter(edge->input, &edge->waiter, task_is_urgent(edge->task),
                                             flags, tick_patience())
                           : SUBSCRIPTION_TOO_LATE;
    return outcome == SUBSCRIPTION_CHANGED || edge_subscribe_failed(edge, flags, outcome, unpin);
}

/* Steps through the inputs that have not ended. *cursor starts as NULL. Returns a handle of none
 * when there are no more, or the task has ended. *kept is as from pool_retain_if_foreign; if `kept`
 * is NULL, inputs in other pools are skipped. */
INTERNAL bobbin_task edges_next_input(bobbin_task handle, const struct edge **cursor,
                                      bobbin_pool **kept);
/* True if the task is live, and none of its inputs has ended. */
INTERNAL bool edges_all_pending(bobbin_task handle);

#endif
