/* The execution context: what kind of code the calling thread is running now. It decides the parent
 * of a new task, which task bobbin_cancelled asks about, and whether a wait suspends or sleeps.
 * A stolen fork runs in the context of the thread that forked it. */
#ifndef BOBBIN_TASK_CONTEXT_H
#define BOBBIN_TASK_CONTEXT_H

#include "task/store.h"

enum context_kind {
    CONTEXT_PLAIN, /* outside any task */
    CONTEXT_JOB,
    CONTEXT_CALLBACK,  /* a drop, a cancel callback or a report: a wait sleeps, and runs no job */
    CONTEXT_CLEANUP,   /* a coroutine's clean-up or predicate: a wait for a task is an error */
    CONTEXT_COROUTINE, /* a wait suspends */
};

struct exec_context {
    enum context_kind kind;
    bool shielded;              /* by bobbin_shield */
    atomic_ptr task;            /* NULL outside a task, and in a spawned job that has no record */
    struct task *parent;        /* the task's parent */
    struct task_thread *thread; /* in a job, the state of the thread that began it; else NULL */
    struct exec_context *outer; /* the context below this one on the same stack */
};

/* The forks of a job share its context, on several threads, so bobbin_shield cannot change that. It
 * switches the calling thread to a second context instead, which is filled in on first use. A fork
 * runs in the one that was current when it was forked. */
enum twin_stage { TWIN_EMPTY, TWIN_FILLING, TWIN_READY };
struct job_context {
    atomic_u32 twin_stage;
    struct exec_context unshielded, shielded;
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

/* Whether a parallel call, a send or a receive is to give up early. A coroutine is stopped instead.
 */
HOT_INLINE bool context_must_stop(const struct exec_context *context) {
    return context->kind == CONTEXT_JOB && context_is_cancelled(context) && !context->shielded;
}

/* The same context whether a job's shield is on or off. */
HOT_INLINE struct exec_context *context_unshielded(struct exec_context *context) {
    return context->kind == CONTEXT_JOB && context->shielded
               ? &CONTAINER_OF(context, struct job_context, shielded)->unshielded
               : context;
}

static inline const struct exec_context *
context_below_callbacks(const struct exec_context *context) {
    while (context->kind == CONTEXT_CALLBACK)
        context = context->outer;
    return context;
}

/* The trace's id of the coroutine on whose stack this context lies, or 0. */
static inline uint64_t context_coroutine_id(const struct exec_context *context) {
    context = context_below_callbacks(context);
    return context->kind == CONTEXT_COROUTINE ? task_trace_id(handle_of(context_task(context))) : 0;
}

/* For any kind but a job. */
HOT_INLINE void context_begin(struct exec_context *context, enum context_kind kind,
                              struct task *task, struct task *parent, struct task_thread *thread) {
    context->kind = kind;
    context->shielded = false;
    store_relaxed(&context->task, task);
    context->parent = parent;
    context->thread = thread;
    context->outer = current_context;
    current_context = context;
}

HOT_INLINE void job_context_begin(struct job_context *job, struct task *task, struct task *parent,
                                  struct task_thread *thread) {
    store_relaxed(&job->twin_stage, TWIN_EMPTY);
    context_begin(&job->unshielded, CONTEXT_JOB, task, parent, thread);
}

HOT_INLINE void context_end(const struct exec_context *context) {
    ASSERT(context_unshielded(current_context) == context);
    current_context = context->outer;
}

static inline void callback_begin(struct exec_context *context) {
    context_begin(context, CONTEXT_CALLBACK, NULL, NULL, NULL);
}

/* bobbin_shield, in a job. */
INTERNAL bool job_context_shield(bool on);

/* Calls one of the user's callbacks, outside whatever task this thread is in. */
INTERNAL void callback_run(bobbin_callback fn, void *arg);

#endif
