/* What is woken when a task ends, and the list of tasks that are to end next. */
#ifndef BOBBIN_TASK_WAITER_H
#define BOBBIN_TASK_WAITER_H

#include "base/tick.h"
#include "task/record.h"

/* One task's end can end others, to any depth. They are added to this list instead of being ended
 * by a recursive call, and task/complete.c runs the list. It starts as all zero. */
struct completion_list {
    struct task *first, *last;
    struct slice slice; /* for the tasks in the list, and for the waiters that their ends wake */
};

/* A sleeping thread, a suspended coroutine or an edge to another task. It is woken once, and is
 * given the result, so it never needs to read the record again. */
struct waiter {
    struct hlist_node link;
    void (*wake)(struct waiter *waiter, bobbin_result result, struct completion_list *completions);
};

/* The caller has the sole right to end the task, whose body will not run. */
static inline void completions_add(struct completion_list *completions, struct task *task,
                                   bobbin_result result) {
    ASSERT(task_phase(task) != PHASE_DONE);
    task_store_result(task, result);
    task->next_to_end = NULL;
    if (completions->first)
        completions->last->next_to_end = task;
    else
        completions->first = task;
    completions->last = task;
}

#endif
