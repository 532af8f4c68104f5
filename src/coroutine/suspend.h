/* Suspends the running coroutine. Each function returns BOBBIN_OK once the
 * coroutine has been resumed. If the coroutine is stopped meanwhile, the function never returns,
 * or with the option stop_returns it returns BOBBIN_CANCELLED. */
#ifndef BOBBIN_COROUTINE_SUSPEND_H
#define BOBBIN_COROUTINE_SUSPEND_H

#include "coroutine/state.h"

/* Until it is this coroutine's turn in `list`. */
INTERNAL int suspend_in_list(struct coroutine *coroutine, struct list *list);
INTERNAL int suspend_until_next_frame(struct coroutine *coroutine);
/* Reports BOBBIN_NO_MEMORY in the name of `caller` if the alarm cannot be set. */
INTERNAL int suspend_until_deadline(struct coroutine *coroutine, enum loop_clock clock,
                                    double deadline, const char *caller);
/* The coroutine's side of wait_block and wait_checkpoint; see wait/wait.h. */
INTERNAL int suspend_until_woken(struct wait_state *wait, double seconds);
INTERNAL int suspend_checkpoint(struct wait_state *wait);
/* Stops the coroutine if it is cancelled, even if the stop is still in the mailbox. */
INTERNAL int suspend_if_cancelled(struct coroutine *coroutine);
/* Until its queued waiter is woken. If the coroutine is cancelled, the unwinding of stops resumes
 * it, so that it needs no frame to reach its next wait. */
INTERNAL void suspend_uninterruptibly(struct coroutine *coroutine);

/* Whether a cycle through a wait for `target` could go unnoticed if the loop is not called again.
 * A job that has started can wait only on a thread, which will ask for
 * a check itself, unless it has done so already. */
INTERNAL RARE bool suspension_needs_checker(const bobbin_loop *loop, const void *target);

/* These enclose a wait that has no time limit. `target` is as a task's `waits_for`. A stop ends the
 * wait too. */
HOT_INLINE void coroutine_begin_endless_wait(struct coroutine *coroutine, const void *target) {
    bobbin_loop *loop = coroutine->loop;
    suspension_open(&coroutine->suspension, &loop->suspensions, &loop->pool->scheduler.long_waits,
                    UNLIKELY(loop->clocks.is_watched) && suspension_needs_checker(loop, target));
}

HOT_INLINE void coroutine_end_endless_wait(struct coroutine *coroutine) {
    bobbin_loop *loop = coroutine->loop;
    suspension_close(&coroutine->suspension, &loop->suspensions, &loop->pool->scheduler.long_waits);
}

/* False if suspend_checkpoint would do nothing. */
HOT_INLINE bool coroutine_needs_checkpoint(const struct coroutine *coroutine) {
    return UNLIKELY(budget_is_set(&coroutine->loop->budget) ||
                    task_is_cancelled(coroutine_task(coroutine)));
}

/* Counts a wait that is to complete normally although the coroutine's stop has returned. Returns
 * false if there have been too many, and the wait must be stopped instead. */
static inline bool coroutine_admit_wait_after_stop(struct coroutine *coroutine) {
    if (coroutine->waits_after_stop == MOST_WAITS_AFTER_STOP)
        return false;
    coroutine->waits_after_stop++;
    return true;
}

/* Whether the running generator is being destroyed, so that the coroutine must not wait: a stop
 * that does not return would leave the rest of the destroy undone. */
static inline bool coroutine_is_ending_generator(const struct coroutine *coroutine) {
    return generator_is_ending(running_generator) ||
           (generator_is_stopping(running_generator) && !coroutine->stop_returns);
}

/* For the running coroutine. */
static inline bool coroutine_may_suspend(void) {
    return !running_generator || !coroutine_is_ending_generator(coroutine_of(current_context));
}

HOT_INLINE void coroutine_queue(struct coroutine *coroutine, struct list *list) {
    coroutine->order = ++coroutine->loop->switcher.waits_begun;
    list_append(list, &coroutine->turn);
}

HOT_INLINE void coroutine_queue_for_next_frame(struct coroutine *coroutine,
                                               struct run_queue *queue) {
    bobbin_loop *loop = coroutine->loop;
    coroutine_queue(coroutine, &queue->next_frame);
    prefetcher_record(&loop->prefetcher, coroutine, CALLER_STACK_POINTER());
}

/* Takes the first coroutine of a list that is in the order of the last frame's yields. */
HOT_INLINE struct coroutine *coroutine_take_next(bobbin_loop *loop, struct list *list) {
    prefetcher_step(&loop->prefetcher);
    return CONTAINER_OF(list_pop_front(list), struct coroutine, turn);
}

/* Returns the fiber that a suspending coroutine switches to. */
HOT_INLINE struct fiber *coroutine_successor(bobbin_loop *loop) {
    const struct switcher *switcher = &loop->switcher;
    struct list *successors = switcher->successors;
    if (UNLIKELY(list_is_empty(successors) || load_relaxed(&loop->stops.is_pending)))
        return switcher->resumer;
    struct coroutine *next = coroutine_take_next(loop, successors);
    current_context = &next->context.exec;
    return &next->fiber;
}

#endif
