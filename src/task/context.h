/* What the calling thread is in the middle of. That decides who is the parent of a new task, who is
 * asked by bobbin_cancelled, and how a wait waits. A stolen fork shares its owner's execution
 * context. */
#ifndef BOBBIN_TASK_CONTEXT_H
#define BOBBIN_TASK_CONTEXT_H

#include "task/store.h"

enum context_kind {
    CONTEXT_PLAIN, /* outside any task */
    CONTEXT_JOB,
    CONTEXT_CALLBACK,  /* a drop, a cancel hook or a report: a wait blocks, and runs nothing */
    CONTEXT_CLEANUP,   /* a coroutine's clean-up or predicate: a wait for a task is refused */
    CONTEXT_COROUTINE, /* a wait suspends */
};

struct exec_context {
    enum context_kind kind;
    atomic_ptr task;     /* NULL outside a task, and in a spawned job until it needs a record */
    struct task *parent; /* the task's parent */
    struct task_thread *thread; /* a job's */
    struct exec_context *outer; /* what lies beneath it on this stack */
};

/* Never NULL. */
DECLARE_SHARED THREAD_LOCAL struct exec_context *current_context;

HOT_INLINE struct task *context_task(const struct exec_context *context) {
    return (struct task *)load_acquire(&context->task);
}

/* NULL outside a task. */
HOT_INLINE bobbin_pool *context_pool(const struct exec_context *context) {
    const struct task *task = context_task(context);
    if (!task)
        task = context->parent;
    return task ? pool_of(task) : NULL;
}

HOT_INLINE bool context_is_cancelled(const struct exec_context *context) {
    const bobbin_pool *pool = context_pool(context);
    return pool && (task_has_cancel_flag(context_task(context)) ||
                    task_has_cancel_flag(context->parent) || load_relaxed(&pool->closing));
}

HOT_INLINE void context_begin(struct exec_context *context, enum context_kind kind,
                              struct task *task, struct task *parent, struct task_thread *thread) {
    context->kind = kind;
    store_relaxed(&context->task, task);
    context->parent = parent;
    context->thread = thread;
    context->outer = current_context;
    current_context = context;
}

HOT_INLINE void context_end(const struct exec_context *context) {
    current_context = context->outer;
}

static inline void callback_begin(struct exec_context *context) {
    context_begin(context, CONTEXT_CALLBACK, NULL, NULL, NULL);
}

/* Calls one of the user's callbacks, outside whatever task this thread is in. */
INTERNAL void callback_run(bobbin_callback fn, void *arg);
/* The current task's record, made now if it is a spawned job. NULL outside a task, or if there is
 * no memory. */
INTERNAL struct task *context_record(void);

#endif
