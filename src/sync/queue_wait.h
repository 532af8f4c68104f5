/* One wait in any number of wait queues and tasks, which ends as soon as one of them wakes it.
 *
 *     queue_wait_init; set each entry
 *     repeat { queue_wait_block; try }
 *     queue_wait_end
 *
 * The entries are in the waiter's memory, and another thread may be the one that takes them out of
 * their queues. So the waiter is woken only when no other thread can reach any of them:
 *   1. The waiter sets `state` to WAIT_ADDING, with one reference for each entry, and adds them.
 *   2. The first thread that has a reason to end the wait sets WAIT_ENDING, and takes a reference.
 *      The reason is a finished `add` request, a cancellation, a timeout or a stop.
 *   3. That thread submits a `withdraw` request, with a reference, for each other entry. If it saw
 *      WAIT_ADDING, it leaves this step to the waiter, who does it after step 1.
 *   4. Each finished request gives back its reference. The thread that gives back the last one
 *      wakes the waiter.
 *
 * Neither a coroutine nor a tick waits for a task's lock. If the lock is busy in step 1, the
 * entry's `add` is finished at once. If it is busy in step 3, a reference is taken, and the
 * coroutine's loop tries again, or for a thread's wait the step thread does. */
#ifndef BOBBIN_SYNC_QUEUE_WAIT_H
#define BOBBIN_SYNC_QUEUE_WAIT_H

#include "sync/wait_queue.h"
#include "wait/wait.h"

struct queue_wait {
    struct wait_state wait;
    atomic_u64 state;
    struct queue_entry *entries;
    size_t count;
    bobbin_pool *pool;
    /* If it is not NULL, it replaces queue_wait_end when the waiter is a coroutine that is stopped
     * in queue_wait_block, and must call queue_wait_end itself. */
    void (*on_stop)(struct queue_wait *waiting);
    /* NULL unless the wait could be part of a deadlock. As in struct wait_terms. */
    struct long_wait *long_wait;
};

/* The caller then sets each of the entries with one of the two functions below. */
INTERNAL void queue_wait_init(struct queue_wait *waiting, bobbin_pool *pool,
                              struct queue_entry *entries, size_t count);
INTERNAL void queue_wait_set_queue(struct queue_wait *waiting, size_t index,
                                   struct wait_queue *queue);
INTERNAL void queue_wait_set_task(struct queue_wait *waiting, size_t index, bobbin_task task);

/* Waits for at most `seconds`, or until it is worth trying again. It returns:
 * - BOBBIN_OK or BOBBIN_TIMED_OUT: try again.
 * - BOBBIN_NO_MEMORY: a coroutine could not set its timer.
 * - BOBBIN_CLOSED: queue_wait_cancel has been called.
 * - BOBBIN_DEADLOCK: bobbin_pool_destroy has ended the `long_wait`, to break a cycle.
 * - BOBBIN_CANCELLED: the coroutine has been stopped, and the wait has been ended already.
 * If an entry can proceed at once, a coroutine still suspends until its loop's next poll at the
 * latest. That is how it waits for another thread that is in the middle of a copy. */
INTERNAL int queue_wait_block(struct queue_wait *waiting, double seconds);
/* Ends the present and every later queue_wait_block. It has the signature of a cancel callback. */
INTERNAL void queue_wait_cancel(void *waiting);
/* Passes on the notification of each entry that still has `was_notified`, and leaves the queues.
 * Until then a destroy of any of them spins, so the caller must not run the user's code. */
INTERNAL void queue_wait_end(struct queue_wait *waiting);

/* Notifies the queue `count` times, and wakes the waiters. The caller has begun a call on it. */
INTERNAL void queue_wake(struct wait_queue *queue, uint64_t count);
/* The same for every waiter of a queue that none can join any more, and it ends the caller's call.
 * A tick may leave a part of that to the step thread. */
INTERNAL void queue_wake_all(struct wait_queue *queue);

#endif
