/* An edge makes a task follow one of its inputs: a `previous`, an `after` or part of a combination.
 * Invariant: `unmet` counts the edges that may yet fire, and whoever takes it to zero moves the
 * task on. Edges are freed under the task's lock, once it has ended. */
#ifndef BOBBIN_DEPEND_EDGES_H
#define BOBBIN_DEPEND_EDGES_H

#include "task/lock.h"

/* A cell. */
struct edge {
    struct waiter waiter;
    struct task *task;
    struct edge *next;
    bobbin_task input;
    atomic_u32 status; /* the input's, or BOBBIN_PENDING */
    bool owns_input;
    bool keeps_pool; /* the input's, which is not the task's */
};
_Static_assert(sizeof(struct edge) <= CELL_SIZE, "an edge is one cell");

/* Adds an edge at *end, and moves `end` on. NULL if there is no memory. */
INTERNAL struct edge *edges_append(struct task_thread *thread, struct task *task,
                                   struct edge ***end, bobbin_task input);
/* Says whether the edge holds a reference to its input: after it got one, or has given it up. */
INTERNAL void edge_set_owning(struct edge *edge, bool owns_input);
/* Puts the edge on its input. False if that has ended; the edge then has its status. */
INTERNAL bool edge_subscribe(struct edge *edge, uint64_t flags);
/* The first failure among these edges, else BOBBIN_CANCELLED if there is one, else success. */
INTERNAL int edges_status(const struct edge *edge);
INTERNAL void edges_release_inputs(struct edge *edge);
INTERNAL void edges_free(struct edge *edge);
/* Steps through the inputs that have not ended, from any thread. *cursor starts as NULL. A handle
 * of none when there are no more, or the task has ended. *kept is as from pool_retain_if_foreign;
 * with no `kept`, inputs in other pools are passed over. */
INTERNAL bobbin_task edges_next_input(bobbin_task handle, const struct edge **cursor,
                                      bobbin_pool **kept);

/* True if the task is live, and none of its inputs has ended. */
INTERNAL bool edges_all_pending(bobbin_task handle);

HOT_INLINE int edge_status(const struct edge *edge) {
    return (int32_t)load_relaxed(&edge->status);
}

#endif
