/* Moves a coroutine to another run queue when its priority changes. */
#ifndef BOBBIN_COROUTINE_REQUEUE_H
#define BOBBIN_COROUTINE_REQUEUE_H

#include "coroutine/state.h"

/* Its wait, if it is in one, ends no earlier than it would have. */
INTERNAL void coroutine_requeue(struct coroutine *coroutine, struct run_queue *queue);

HOT_INLINE void coroutine_set_queue(struct coroutine *coroutine, struct run_queue *queue) {
    coroutine->queue = queue;
    coroutine->yields_inline =
        queue == &coroutine->loop->queues[PRIORITY_NORMAL] && !coroutine->stop_returns;
}

#endif
