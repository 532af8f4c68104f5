/* A guard: a mutex that owns its data, and that a coroutine waits for without blocking its loop.
 *
 *   1. To lock, a compare-and-swap puts the owner's address in `word`.
 *   2. To wait, the queue sets GUARD_HAS_WAITERS in `word` and adds an entry, if the guard is
 * locked.
 *   3. To unlock, a compare-and-swap clears the owner. If it finds GUARD_HAS_WAITERS, the thread
 *      then notifies the queue.
 *   4. A waiter that is notified goes back to step 1. If it is stopped, it notifies the queue.
 * So while the queue has an entry, the guard is locked or reserved (see sync/reservation.h), or
 * some waiter has been notified and has yet to try. */
#ifndef BOBBIN_SYNC_GUARD_H
#define BOBBIN_SYNC_GUARD_H

#include "sync/reservation.h"
#include "sync/wait_queue.h"
#include "task/hold.h"

#include <bobbin/sync.h>

enum { GUARD_HAS_WAITERS = 1 };

struct bobbin_guard {
    atomic_u64 word;
    atomic_ptr holding_thread; /* while a coroutine holds it: that coroutine's thread */
    atomic_ptr
        holding_task; /* while it is locked: the record of the task that locked it, or NULL */
    struct hold hold; /* in use while a coroutine or a job holds it */
    struct reservation reservation;
    struct wait_queue queue;
    bobbin_pool *pool;
    struct allocator *allocator;
    size_t size;
    atomic_ptr name;
    ALIGNED(CACHE_LINE) unsigned char data[];
};

/* A coroutine and its clean-ups are one owner, named by its context. All other code on one thread
 * is another, named by that thread's `thread_loops`. Zero means unlocked. */
HOT_INLINE uint64_t guard_owner(uint64_t word) {
    return word & ~(uint64_t)GUARD_HAS_WAITERS;
}

/* Prepares a zeroed guard whose `pool` is set. */
INTERNAL void guard_init(bobbin_guard *guard);

#endif
