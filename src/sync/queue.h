/* Those who wait for a guard or a channel, under its mutex. A wake is only a call to try again, and
 * a coroutine may not try until its next frame. So one thread and one coroutine are woken together,
 * and neither kind is held up by the other. */
#ifndef BOBBIN_SYNC_QUEUE_H
#define BOBBIN_SYNC_QUEUE_H

#include "wait/wait.h"

#include <pthread.h>

struct wait_queue {
    struct list threads, coroutines;
    pthread_mutex_t *lock;
    bool spans_loops; /* then all coroutines are woken, since one loop may not be ticking */
};

struct queued_wait {
    struct wait_state wait;
    struct list in_queue;
    struct wait_queue *queue;
    struct queued_wait *next_woken;
};

INTERNAL void queue_init(struct wait_queue *queue, pthread_mutex_t *lock);
INTERNAL bool queue_is_empty(const struct wait_queue *queue);
INTERNAL void queue_add(struct wait_queue *queue, struct queued_wait *waiting);
/* Takes out the first of each kind, or more, or all, and adds them to `woken`, a list for
 * queue_wake. */
INTERNAL struct queued_wait *queue_take(struct wait_queue *queue, bool all,
                                        struct queued_wait *woken);

/* These two are called without the mutex. */
INTERNAL void queue_wake(struct queued_wait *woken);
INTERNAL bool queue_withdraw(struct wait_state *wait);

#endif
