/* What a coroutine's task knows of the loop that runs it. */
#ifndef BOBBIN_TASK_HOST_H
#define BOBBIN_TASK_HOST_H

#include "task/waiter.h"

struct task_host {
    /* The task's inputs have ended. Unless `input_status` is success, it must end with that. */
    void (*start)(struct task *task, int input_status, struct completion_list *completions);
    /* The task has been cancelled, or has a new priority. Called under its lock, with a new
     * reference. True if the host keeps that reference. */
    bool (*notify)(struct task *task);
    /* How many of its tasks have ended while another thread held their lock, and that thread has
     * yet to finish ending them. It may be using the loop, so the loop's destroy waits for zero.
     * The loop thread adds after it has ended the task, so the holder may subtract first. */
    atomic_u32 ended_while_locked;
    bool has_budget;
};

/* NULL unless the task is a coroutine that has a loop. */
HOT_INLINE struct task_host *task_host(const struct task *task) {
    return task->kind == KIND_COROUTINE ? task->coroutine.host : NULL;
}

/* Whether the task is a coroutine that the budget must never postpone. */
HOT_INLINE bool task_is_urgent(const struct task *task) {
    const struct task_host *host = task_host(task);
    return host && UNLIKELY(host->has_budget) && task_priority(task) == PRIORITY_HIGH;
}

/* For a coroutine that was live when it was locked. */
static inline void task_notify_host(struct task *task) {
    struct task_host *host = task->coroutine.host;
    if (!host)
        return;
    fetch_add(&task->state, STATE_REFERENCE);
    if (!host->notify(task))
        fetch_sub(&task->state, STATE_REFERENCE);
}

#endif
