/* One way to wait, for tasks, guards and channels alike: a coroutine suspends, and a thread sleeps.
 *
 *     wait_begin; loop { wait_checkpoint; try; queue wait.waiter somewhere; wait_block }
 */
#ifndef BOBBIN_WAIT_WAIT_H
#define BOBBIN_WAIT_WAIT_H

#include "sched/thread_wait.h"
#include "task/context.h"
#include "wait/help.h"

struct wait {
    struct waiter waiter;
    /* Takes the waiter out of its queue. False if a wake is on its way instead. */
    bool (*withdraw)(struct wait *wait);
    /* The coroutine is stopped, and will not return from this wait. May be NULL. */
    void (*abandon)(struct wait *wait, bool was_woken);
    struct exec_context *context;
    union {
        struct sleeper sleeper;
        struct mail mail;
    };
};

/* What the layer of loops does for a wait. */
struct loop_hooks {
    /* These four are for a coroutine; all but the first for the running one. */
    void (*wake)(struct waiter *waiter, bobbin_result result, struct completion_list *completions);
    void (*checkpoint)(struct wait *wait);
    int (*suspend)(struct wait *wait, double seconds);
    struct task *(*scope)(void); /* the parent for a new child; NULL if there is no memory */
    /* These are for a loop's thread outside its coroutines. */
    void (*unwind_stopped)(void);
    bool (*has_coroutines)(void);
    bool (*is_needed_by)(bobbin_task task);      /* it cannot end unless one of them runs on */
    bool (*watch_mail)(struct sleeper *sleeper); /* false if there is some already */
    void (*unwatch_mail)(void);
};

/* NULL unless this thread owns a loop. */
DECLARE_SHARED THREAD_LOCAL const struct loop_hooks *own_loops;

struct wait_terms {
    const bobbin_pool *pool;
    double seconds;    /* or NEVER */
    void *waits_for;   /* for the dump */
    struct help *help; /* may be NULL */
};

INTERNAL void wait_wakes_thread(struct waiter *waiter, bobbin_result result,
                                struct completion_list *completions);
/* With the waiter queued. BOBBIN_OK once it has been woken. With any other status it has been
 * withdrawn: BOBBIN_TIMED_OUT, BOBBIN_NO_MEMORY, or BOBBIN_PENDING for "go round again". */
INTERNAL int wait_block(struct wait *wait, const struct wait_terms *terms);
/* No job beneath on this stack can end before the task has. A loop's thread may want to know. */
INTERNAL void jobs_note_awaited(const struct exec_context *context, struct task *task,
                                bool is_waiting);
/* For a thread wait of a thread that owns loops: it is poked when one of them has mail. */
INTERNAL bool wait_watches_mail(struct thread_wait *thread_wait);
INTERNAL void wait_unwatches_mail(struct thread_wait *thread_wait);
/* Reports and returns BOBBIN_WRONG_THREAD if the caller may not wait at all. */
INTERNAL int wait_check_allowed(const bobbin_pool *pool, const char *caller);

/* Whether a wait here must look after the thread's loops. */
HOT_INLINE bool wait_services_loops(const struct exec_context *context) {
    return own_loops && context->kind <= CONTEXT_JOB;
}

HOT_INLINE void wait_begin(struct wait *wait, bool (*withdraw)(struct wait *wait),
                           void (*abandon)(struct wait *wait, bool was_woken)) {
    wait->withdraw = withdraw;
    wait->abandon = abandon;
    wait->context = current_context;
    wait->waiter.wake =
        wait->context->kind == CONTEXT_COROUTINE ? own_loops->wake : wait_wakes_thread;
    store_relaxed(&wait->sleeper.word, 0);
}

/* Where a coroutine's stop lands and its frame budget is checked. `wait` may be NULL. */
HOT_INLINE void wait_checkpoint(struct wait *wait) {
    if (current_context->kind == CONTEXT_COROUTINE)
        own_loops->checkpoint(wait);
}

#endif
