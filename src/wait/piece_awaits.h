/* Finds deadlocks behind a loop thread that waits in a parallel call.
 *
 * That thread cannot leave the call while another thread runs a piece of it. So if a piece awaits a
 * task that needs one of the loop thread's coroutines, it is the piece's await that is refused, as
 * it would be if the loop thread ran the piece itself.
 *   1. A thread that runs a piece points `current_piece_awaits` at the call's list.
 *   2. Each await that it makes joins that list, and sleeps only for a limited time.
 *   3. The loop thread also sleeps only for a limited time. It then unwinds stopped coroutines,
 *      which a piece may be awaiting, and sets `must_fail` in each await that cannot end.
 *   4. That await sees the flag when it next wakes, and reports the deadlock. */
#ifndef BOBBIN_WAIT_PIECE_AWAITS_H
#define BOBBIN_WAIT_PIECE_AWAITS_H

#include "task/record.h"

struct piece_awaits {
    atomic_u32 is_locked;
    struct hlist_node *first;
};

struct piece_await {
    struct piece_awaits *list; /* NULL if the await is in no list */
    struct hlist_node link;
    bobbin_task target;
    atomic_u32 must_fail;
};

/* NULL unless this thread is running a piece of a loop thread's call. */
DECLARE_SHARED THREAD_LOCAL struct piece_awaits *current_piece_awaits;

/* Step 2. The caller holds a reference to `target` until piece_await_end. */
INTERNAL void piece_await_begin(struct piece_await *await, bobbin_task target);
INTERNAL void piece_await_end(struct piece_await *await);
/* Step 3. */
INTERNAL void piece_awaits_serve(struct piece_awaits *list);

HOT_INLINE void piece_awaits_init(struct piece_awaits *list) {
    store_relaxed(&list->is_locked, 0);
    list->first = NULL;
}

#endif
