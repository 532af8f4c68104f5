/* Where a loop keeps its suspended coroutines until they resume, and its posts until they start.
 *
 * A suspended coroutine has its `turn` in one list, or its `alarm` in one heap, or neither while it
 * waits for a wake. Coroutines that are due together resume in the order in which their waits
 * began. Yields are queued in that order. The others are sorted into it before they run. */
#ifndef BOBBIN_COROUTINE_RUN_QUEUE_H
#define BOBBIN_COROUTINE_RUN_QUEUE_H

#include "base/heap.h"
#include "base/list.h"
#include "coroutine/clocks.h"

/* Coroutines that are due together, and the tasks that are to start after them. */
struct batch {
    struct list in_order;         /* yields */
    struct list sorted, unsorted; /* the others; `sorted` runs first */
    struct list posts;
};

struct run_queue {
    struct list next_frame; /* those that have yielded */
    struct list polled;     /* also due next frame, but unsorted: mostly predicates */
    struct heap alarms[LOOP_CLOCKS];
    struct batch due;        /* to run in this frame's update */
    struct batch ready;      /* to run in the next update or poll */
    struct batch same_phase; /* made ready by the running phase, and to run before it ends */
    struct batch updating;   /* what the update runs; a spent budget leaves some for the next one */
};

INTERNAL void run_queue_init(struct run_queue *queue, struct allocator *allocator);
/* Whether it has coroutines that only a frame can resume, apart from those that wait for a time. */
INTERNAL bool run_queue_needs_frame(const struct run_queue *queue);
INTERNAL void run_queue_destroy(struct run_queue *queue);

static inline void batch_init(struct batch *batch) {
    list_init(&batch->in_order);
    list_init(&batch->sorted);
    list_init(&batch->unsorted);
    list_init(&batch->posts);
}

static inline bool batch_is_empty(const struct batch *batch) {
    return list_is_empty(&batch->in_order) && list_is_empty(&batch->sorted) &&
           list_is_empty(&batch->unsorted) && list_is_empty(&batch->posts);
}

/* Moves everything in `from` to the end of `to`. */
static inline void batch_splice(struct batch *to, struct batch *from) {
    if (batch_is_empty(from))
        return;
    list_splice(&to->in_order, &from->in_order);
    const bool has_woken = !list_is_empty(&to->sorted) || !list_is_empty(&to->unsorted);
    list_splice(has_woken ? &to->unsorted : &to->sorted, &from->sorted);
    list_splice(&to->unsorted, &from->unsorted);
    list_splice(&to->posts, &from->posts);
}

#endif
