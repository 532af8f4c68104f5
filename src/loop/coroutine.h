/* A coroutine's life: its first switch, each resume and suspend, and its end. */
#ifndef BOBBIN_LOOP_COROUTINE_H
#define BOBBIN_LOOP_COROUTINE_H

#include "loop/state.h"

enum { PREFETCH_HINTS_AHEAD = 14 };

/* Gives a RUNNING task its stack, and runs it up to its first wait. `begins_at` is 0, or game time.
 */
INTERNAL void coroutine_begin(bobbin_loop *loop, struct task *task, double begins_at);
/* Returns once a coroutine has suspended with nobody in `direct` left to switch to. */
INTERNAL void coroutine_resume(struct coroutine *coroutine, struct list *direct);
/* For the running coroutine, once it is queued for whatever will resume it. */
INTERNAL void coroutine_suspend(struct coroutine *coroutine);
/* From outside it: runs its clean-ups, frees its stack and ends its task. */
INTERNAL void coroutine_finish(struct coroutine *coroutine, bobbin_result result);
/* Those that this makes ready run in the same phase. */
INTERNAL void coroutine_end_task(bobbin_loop *loop, struct task *task, bobbin_result result);
INTERNAL void coroutine_release_holds(struct coroutine *coroutine);

/* Takes the first of a ring that is in yield order. Resuming is all cache misses, so it starts to
 * load the one that is a few turns behind. */
HOT_INLINE struct coroutine *coroutine_take_next(bobbin_loop *loop, struct list *list) {
    const struct prefetch_hint *ahead =
        &loop->prefetch_hints[(loop->prefetch_hints_read++ + PREFETCH_HINTS_AHEAD) &
                              loop->prefetch_hint_mask];
    __builtin_prefetch(ahead->coroutine, 1);
    __builtin_prefetch(ahead->coroutine + CACHE_LINE, 1);
    __builtin_prefetch(ahead->frame, 1);
    __builtin_prefetch(ahead->frame + CACHE_LINE - 8, 1);
    return CONTAINER_OF(list_pop_front(list), struct coroutine, turn);
}

/* Whom a coroutine that suspends switches to. */
HOT_INLINE struct fiber *coroutine_successor(bobbin_loop *loop) {
    if (UNLIKELY(list_is_empty(loop->direct) || load_relaxed(&loop->has_stops)))
        return loop->resumer;
    struct coroutine *next = coroutine_take_next(loop, loop->direct);
    current_context = &next->context;
    return &next->fiber;
}

/* Around whatever runs coroutines, so that their time is charged to the frame's budget. */
static inline void budget_enter(bobbin_loop *loop) {
    if (UNLIKELY(loop->options.frame_budget > 0) && !loop->entries++)
        loop->budget_ends_at = clock_now() + loop->budget_left;
}

static inline void budget_leave(bobbin_loop *loop) {
    if (UNLIKELY(loop->options.frame_budget > 0) && !--loop->entries)
        loop->budget_left = loop->budget_ends_at - clock_now();
}

static inline bool budget_is_spent(const bobbin_loop *loop) {
    return UNLIKELY(loop->options.frame_budget > 0) && clock_now() >= loop->budget_ends_at;
}

#endif
