#include "sync/wait_queue.h"

void wait_queue_init(struct wait_queue *queue, const struct wait_queue_type *type,
                     bobbin_pool *pool) {
    store_relaxed(&queue->requests, NULL);
    store_relaxed(&queue->notifications, 0);
    store_relaxed(&queue->users, 0);
    queue->notify.entry = NULL;
    list_init(&queue->firsts);
    queue->type = type;
    queue->pool = pool;
}

static struct queue_entry *queue_first_of(struct wait_queue *queue, const bobbin_loop *loop) {
    for (struct list *link = queue->firsts.next; link != &queue->firsts; link = link->next) {
        struct queue_entry *first = CONTAINER_OF(link, struct queue_entry, in_firsts);
        if (first->loop == loop)
            return first;
    }
    return NULL;
}

static void queue_replace_first(struct queue_entry *first, struct queue_entry *replacement) {
    list_append(&first->in_firsts, &replacement->in_firsts);
    list_remove(&first->in_firsts);
}

static void queue_link(struct wait_queue *queue, struct queue_entry *entry) {
    struct queue_entry *first = queue_first_of(queue, entry->loop);
    if (!first) {
        list_init(&entry->same_loop);
        list_append(&queue->firsts, &entry->in_firsts);
        return;
    }
    list_append(&first->same_loop, &entry->same_loop);
    if (entry->goes_first)
        queue_replace_first(first, entry);
}

static void queue_unlink(struct queue_entry *entry, struct queue_request **finished) {
    if (entry->in_firsts.next && list_is_empty(&entry->same_loop))
        list_remove(&entry->in_firsts);
    else if (entry->in_firsts.next)
        queue_replace_first(entry,
                            CONTAINER_OF(entry->same_loop.next, struct queue_entry, same_loop));
    list_remove(&entry->same_loop);
    request_push(finished, &entry->add);
}

static void entry_notify(struct queue_entry *entry, struct queue_request **finished) {
    entry->was_notified = true;
    request_push(finished, &entry->add);
}

/* `first` has been taken out of `firsts`. */
static void queue_notify_first(struct wait_queue *queue, struct queue_entry *first,
                               struct queue_request **finished) {
    struct list *others = &first->same_loop;
    /* A pool that could not start a thread runs other jobs on top of a wait. The waiter below
     * cannot try until they have returned, so it must not be the only thread that is notified. */
    if (!first->loop && scheduler_has_lacked_threads(&queue->pool->scheduler))
        while (!list_is_empty(others))
            entry_notify(CONTAINER_OF(list_pop_front(others), struct queue_entry, same_loop),
                         finished);
    if (!list_is_empty(others))
        list_append(&queue->firsts,
                    &CONTAINER_OF(others->next, struct queue_entry, same_loop)->in_firsts);
    list_remove(others);
    entry_notify(first, finished);
}

static void queue_notify(struct wait_queue *queue, uint64_t count,
                         struct queue_request **finished) {
    for (; count && !list_is_empty(&queue->firsts); count--) {
        struct list round;
        list_init(&round);
        list_splice(&round, &queue->firsts);
        while (!list_is_empty(&round))
            queue_notify_first(queue,
                               CONTAINER_OF(list_pop_front(&round), struct queue_entry, in_firsts),
                               finished);
    }
}

static void queue_carry_out(struct wait_queue *queue, struct queue_request *request,
                            struct queue_request **finished) {
    ASSERT(load_relaxed(&queue->requests));
    struct queue_entry *entry = request->entry;
    if (!entry) {
        queue_notify(queue, exchange(&queue->notifications, 0), finished);
    } else if (request == &entry->withdraw) {
        if (entry->same_loop.next)
            queue_unlink(entry, finished);
        request_push(finished, request);
    } else if (queue->type->must_wait(queue, entry)) {
        queue_link(queue, entry);
    } else {
        request_push(finished, request);
    }
    if (list_is_empty(&queue->firsts))
        queue->type->on_empty(queue);
}

/* Step 2. True if the caller now holds the lock, and still has its request. */
static bool queue_lock_or_push(struct wait_queue *queue, struct queue_request *request) {
    void *newest = NULL;
    while (!compare_swap(&queue->requests, &newest, newest ? (void *)request : queue))
        request->next = newest;
    return !newest;
}

/* Step 3. Returns NULL if it has unlocked the queue, and otherwise the requests, oldest first. */
static struct queue_request *queue_unlock_or_take(struct wait_queue *queue) {
    void *newest = queue;
    if (compare_swap(&queue->requests, &newest, NULL))
        return NULL;
    struct queue_request *oldest = NULL;
    for (newest = exchange(&queue->requests, queue); newest != queue;) {
        struct queue_request *request = newest;
        newest = request->next;
        request_push(&oldest, request);
    }
    return oldest;
}

void wait_queue_submit(struct wait_queue *queue, struct queue_request *request,
                       struct queue_request **finished) {
    ASSERT(load_relaxed(&queue->users));
    if (!queue_lock_or_push(queue, request))
        return;
    request->next = NULL;
    while (request) {
        /* A request that has been carried out may be reused at once. */
        struct queue_request *next = request->next;
        queue_carry_out(queue, request, finished);
        request = next ? next : queue_unlock_or_take(queue);
    }
}

void wait_queue_submit_notify(struct wait_queue *queue, uint64_t count,
                              struct queue_request **finished) {
    if (!fetch_add(&queue->notifications, count))
        wait_queue_submit(queue, &queue->notify, finished);
}
