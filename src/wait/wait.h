/* One way to wait for a task, a guard or a channel. A coroutine suspends, and a thread sleeps.
 *
 * Call wait_begin once. Then repeat: call wait_checkpoint; try the operation; if it cannot be done
 * yet, queue the waiter and call wait_block.
 *
 * If a coroutine is stopped in wait_checkpoint or wait_block, the wait's `abandon` is called. Then
 * the function never returns, or with the option stop_returns it returns BOBBIN_CANCELLED, which
 * the caller must return at once. */
#ifndef BOBBIN_WAIT_WAIT_H
#define BOBBIN_WAIT_WAIT_H

#include "coroutine/delivery.h"
#include "coroutine/own_loops.h"
#include "coroutine/suspend.h"
#include "sched/thread_wait.h"
#include "wait/help.h"

struct wait_terms {
    const bobbin_pool *pool;
    double seconds;    /* or NEVER */
    void *waits_for;   /* for the dump */
    struct help *help; /* may be NULL */
    /* NULL if the wait has a time limit or cannot be part of a deadlock. Otherwise `seconds` only
     * says when the caller wants to look around before it waits again. The caller passes this to
     * long_wait_end in the end. If it may be refused, the caller must return BOBBIN_DEADLOCK,
     * without a report, when wait_block does. */
    struct long_wait *long_wait;
};

/* The wake function of a thread's waiter. */
INTERNAL void wait_wakes_thread(struct waiter *waiter, bobbin_result result,
                                struct completion_list *completions);
/* Queues the waiter on the task. False if that has ended. If the task's lock is busy, a coroutine's
 * waiter is woken at its loop's next update or poll instead, even if the task has not ended. */
INTERNAL bool wait_subscribe(struct wait_state *wait, bobbin_task task);
/* The clock that times the caller's waits. A coroutine's is its loop's real time. */
INTERNAL double wait_clock(void);
/* Waits for the queued waiter to be woken, and then returns BOBBIN_OK. With any other status the
 * waiter has been withdrawn: BOBBIN_TIMED_OUT, BOBBIN_NO_MEMORY, or BOBBIN_PENDING if one of the
 * thread's loops has mail. After that last one, unwind the stopped coroutines and try again. */
INTERNAL int wait_block(struct wait_state *wait, const struct wait_terms *terms);
/* Records, in each job on this thread's stack, that it cannot end before `task` has; or erases that
 * record. wait/deadlock.c reads it. */
INTERNAL void jobs_note_awaited(const struct exec_context *context, struct task *task,
                                bool is_waiting);
/* Sleeps until the sleeper is signalled, one of the thread's loops has mail, or the deadline. The
 * dump shows the thread as waiting for `awaited`, which may be NULL. */
INTERNAL void wait_for_mail(const bobbin_loop *loop, struct sleeper *sleeper, double deadline,
                            const struct task *awaited);
/* Reports and returns BOBBIN_WRONG_THREAD if the caller may not wait at all. */
INTERNAL int wait_check_allowed(const bobbin_pool *pool, const char *caller);

/* Whether a wait in this context must unwind the stopped coroutines of the thread's loops. */
HOT_INLINE bool wait_services_loops(const struct exec_context *context) {
    return thread_loops && context->kind <= CONTEXT_JOB;
}

HOT_INLINE void wait_begin(struct wait_state *wait,
                           enum subscription (*withdraw)(struct wait_state *wait),
                           void (*abandon)(struct wait_state *wait, bool was_woken)) {
    wait->withdraw = withdraw;
    wait->abandon = abandon;
    wait->context = current_context;
    wait->waiter.wake = wait->context->kind == CONTEXT_COROUTINE ? deliver_wake : wait_wakes_thread;
    store_relaxed(&wait->sleeper.word, 0);
}

HOT_INLINE bool wait_is_urgent(const struct wait_state *wait) {
    return wait->context->kind == CONTEXT_COROUTINE && task_is_urgent(context_task(wait->context));
}

HOT_INLINE enum lock_patience wait_patience(const struct wait_state *wait) {
    return wait->context->kind == CONTEXT_COROUTINE ? LOCK_OR_GIVE_UP : LOCK_OR_WAIT;
}

/* In a coroutine: stops it if it is cancelled, and yields if the frame budget is spent. `wait` is
 * abandoned on a stop, and may be NULL. */
HOT_INLINE int wait_checkpoint(struct wait_state *wait) {
    turn_point(TURN_CHECK);
    const struct exec_context *context = current_context;
    return context->kind == CONTEXT_COROUTINE && coroutine_needs_checkpoint(coroutine_of(context))
               ? suspend_checkpoint(wait)
               : BOBBIN_OK;
}

/* Whether the caller is a coroutine to which a wait has returned BOBBIN_CANCELLED. That stop
 * unlocked its guards. */
static inline bool wait_stop_has_returned(void) {
    return current_context->kind >= CONTEXT_CLEANUP &&
           coroutine_of(current_context)->stops_returned;
}

#endif
