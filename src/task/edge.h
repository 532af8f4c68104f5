/* An edge makes a task wait for one of its inputs: a `previous`, an `after` task, or a part of a
 * combination. The task's `unmet` counts the edges that may still fire, plus one for each thread
 * that is working on them. The thread that takes it to zero moves the task on. Other threads read
 * `edges` under the task's lock; the edges are freed once the task has ended. */
#ifndef BOBBIN_TASK_EDGE_H
#define BOBBIN_TASK_EDGE_H

#include "task/store.h"
#include "task/waiter.h"

struct edge {
    struct waiter waiter; /* on the input */
    struct task *task;
    struct edge *next;
    bobbin_task input;
    atomic_u32 status; /* the input's, or BOBBIN_PENDING */
    bool owns_input;   /* it holds a reference to the input */
    bool keeps_pool;   /* it holds a reference to the input's pool, which is not the task's */
};
_Static_assert(sizeof(struct edge) <= CELL_SIZE, "an edge is one cell");

/* Adds an edge at *end, and moves `end` on. NULL if there is no memory. */
INTERNAL struct edge *edges_append(struct task_thread *thread, struct task *task,
                                   struct edge ***end, bobbin_task input);
/* Notes that the edge has been given a reference to its input, or has given it up. */
INTERNAL void edge_set_owning(struct edge *edge, bool owns_input);
/* The first failure among these edges, else BOBBIN_CANCELLED if there is one, else success. */
INTERNAL int edges_status(const struct edge *edge);
INTERNAL void edges_free(struct edge *edge);

/* Adds one to `unmet`, which keeps the task where it is. False if that had reached zero. */
static inline bool task_pin_edges(struct task *task) {
    uint32_t unmet = load_relaxed(&task->unmet);
    while (unmet && !compare_swap(&task->unmet, &unmet, unmet + 1)) {
    }
    return unmet != 0;
}

HOT_INLINE int edge_status(const struct edge *edge) {
    return (int32_t)load_relaxed(&edge->status);
}

#endif
