#include "sync/queue.h"

#include "coroutine/state.h"

void queue_init(struct wait_queue *queue, pthread_mutex_t *lock) {
    list_init(&queue->threads);
    list_init(&queue->coroutines);
    queue->lock = lock;
    queue->spans_loops = false;
}

bool queue_is_empty(const struct wait_queue *queue) {
    return list_is_empty(&queue->threads) && list_is_empty(&queue->coroutines);
}

static const bobbin_loop *queued_loop(struct list *in_queue) {
    return coroutine_of(CONTAINER_OF(in_queue, struct queued_wait, in_queue)->wait.context)->loop;
}

void queue_add(struct wait_queue *queue, struct queued_wait *waiting) {
    if (waiting->wait.context->kind == CONTEXT_COROUTINE)
        queue->spans_loops = !list_is_empty(&queue->coroutines) &&
                             (queue->spans_loops || queued_loop(queue->coroutines.next) !=
                                                        queued_loop(&waiting->in_queue));
    list_append(waiting->wait.context->kind == CONTEXT_COROUTINE ? &queue->coroutines
                                                                 : &queue->threads,
                &waiting->in_queue);
}

static struct queued_wait *queue_take_from(struct list *list, bool all, struct queued_wait *woken) {
    for (bool more = true; more && !list_is_empty(list); more = all) {
        struct queued_wait *waiting =
            CONTAINER_OF(list_pop_front(list), struct queued_wait, in_queue);
        waiting->next_woken = woken;
        woken = waiting;
    }
    return woken;
}

struct queued_wait *queue_take(struct wait_queue *queue, bool all, struct queued_wait *woken) {
    woken = queue_take_from(&queue->coroutines, all || queue->spans_loops, woken);
    return queue_take_from(&queue->threads, all, woken);
}

void queue_wake(struct queued_wait *woken) {
    while (woken) {
        struct waiter *waiter = &woken->wait.waiter;
        woken = woken->next_woken;
        waiter->wake(waiter, bobbin_ok(), NULL);
    }
}

bool queue_withdraw(struct wait_state *wait) {
    struct queued_wait *waiting = CONTAINER_OF(wait, struct queued_wait, wait);
    pthread_mutex_lock(waiting->queue->lock);
    const bool was_queued = waiting->in_queue.next != NULL;
    if (was_queued)
        list_remove(&waiting->in_queue);
    pthread_mutex_unlock(waiting->queue->lock);
    return was_queued;
}
