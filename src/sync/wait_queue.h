/* The queue of those who wait for a guard, or at one end of a channel.
 *
 * A waiter that is notified is not given anything: it tries again. A coroutine cannot try until its
 * loop next runs, and that loop may never run again. So one notification takes the first thread and
 * the first coroutine of each loop out of the queue, and none of them delays another.
 *
 * A loop thread must not wait for a thread that was preempted while it held the queue's lock. So
 * nobody waits for the lock. Each change is a request, which the lock's holder carries out:
 *   1. `requests` is NULL while the queue is unlocked. Otherwise it is a stack of requests that
 * ends in the queue's own address.
 *   2. A thread that finds it NULL stores the queue's address, and now holds the lock. A thread
 * that finds anything else pushes its request, and returns.
 *   3. The holder carries out its own request, and tries to swap `requests` back to NULL. If that
 *      fails, it takes the whole stack, carries it out oldest first, and tries again.
 *   4. The holder returns the requests that are finished. Its caller wakes their waiters.
 * A notifier has no memory that outlives its call. It adds to `notifications`, and if that was
 * zero, it submits the queue's own `notify` request. The holder resets the count as it carries that
 * out. */
#ifndef BOBBIN_SYNC_WAIT_QUEUE_H
#define BOBBIN_SYNC_WAIT_QUEUE_H

#include "coroutine/state.h"

struct queue_request {
    struct queue_request *next;
    struct queue_entry *entry; /* NULL in a queue's `notify` */
};

/* One waiter's place in one queue. */
struct queue_entry {
    struct queue_request add; /* finished when the entry has left the queue, or did not join it */
    struct queue_request withdraw; /* finished once it has been carried out */
    struct wait_queue *queue;      /* NULL if the entry waits for a task instead */
    struct queue_wait *wait;
    /* The waiter must try again, or else pass the notification on to the next waiter. */
    bool was_notified;
    union {
        struct {
            const bobbin_loop *loop; /* a coroutine's loop, or NULL for a thread */
            bool goes_first;
            const void *condition; /* for the queue's `must_wait` */
            /* Under the queue's lock. */
            struct list
                same_loop; /* a circular list, with no head, of the entries with this `loop` */
            struct list in_firsts; /* in use in the first of those entries */
        };
        struct {
            bobbin_task task;
            struct waiter task_waiter;
            struct loop_message retry; /* see sync/queue_wait.h */
        };
    };
};

/* How a queue learns the state of its guard or channel. Both run under the queue's lock. */
struct wait_queue_type {
    enum wait_kind kind;
    /* True if the entry cannot proceed. In the same atomic step, it must set a flag that makes
     * every thread that changes this notify the queue. */
    bool (*must_wait)(struct wait_queue *queue, const struct queue_entry *entry);
    /* Clears that flag. */
    void (*on_empty)(struct wait_queue *queue);
};

struct wait_queue {
    ALIGNED(WAIT_KIND_MASK + 1) atomic_ptr requests; /* aligned for sync/wait_target.h */
    atomic_u64 notifications;
    atomic_u64
        users; /* QUEUE_CALL and QUEUE_WAITER for each, which keep the queue from being freed */
    struct queue_request notify;
    struct list firsts; /* under the lock: the first entry of each loop, and the first thread's */
    const struct wait_queue_type *type;
    bobbin_pool *pool;
};

/* A call is running code that will soon stop using the queue. A waiter may use it for ever. */
#define QUEUE_CALL UINT64_C(1)
#define QUEUE_WAITER (UINT64_C(1) << 32)

INTERNAL void wait_queue_init(struct wait_queue *queue, const struct wait_queue_type *type,
                              bobbin_pool *pool);

/* These two push the requests that they finish, which may be other threads', on *finished. */
INTERNAL void wait_queue_submit(struct wait_queue *queue, struct queue_request *request,
                                struct queue_request **finished);
INTERNAL void wait_queue_submit_notify(struct wait_queue *queue, uint64_t count,
                                       struct queue_request **finished);

static inline void request_push(struct queue_request **stack, struct queue_request *request) {
    request->next = *stack;
    *stack = request;
}

/* A thread that is about to release a guard or move an item, and then notify, begins a call first.
 * Otherwise the thread that it lets through could free the queue before the notification. */
static inline void wait_queue_begin_call(struct wait_queue *queue) {
    fetch_add(&queue->users, QUEUE_CALL);
}

static inline void wait_queue_end_call(struct wait_queue *queue) {
    ASSERT(load_relaxed(&queue->users) % QUEUE_WAITER);
    fetch_sub(&queue->users, QUEUE_CALL);
}

#endif
