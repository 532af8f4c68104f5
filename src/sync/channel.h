/* A channel: a ring buffer with a wait queue at each end, and the steps on it that never wait.
 *
 * While one end's queue has an entry, the other end's word has END_HAS_WAITERS. The flag is set by
 * a compare-and-swap on a word that showed the ring to be full or empty. So every claim that could
 * let the waiter proceed comes later, sees the flag, and notifies the queue once. */
#ifndef BOBBIN_SYNC_CHANNEL_H
#define BOBBIN_SYNC_CHANNEL_H

#include "sync/ring.h"
#include "sync/wait_queue.h"
#include "task/error.h"

#include <bobbin/sync.h>

struct bobbin_channel {
    struct ring ring;
    struct wait_queue queues[2]; /* indexed by enum ring_end */
    bobbin_pool *pool;
    struct allocator *allocator;
    atomic_ptr name;
};

/* What to do when the next cell is claimed by a thread that is still copying its item. */
enum copy_policy {
    COPY_WAIT,    /* wait for that thread, even if it has been preempted */
    COPY_GIVE_UP, /* return BOBBIN_PENDING after a few microseconds */
};

/* Each of these moves one item and returns BOBBIN_OK, or returns BOBBIN_CLOSED or BOBBIN_PENDING.
 */
INTERNAL OUT_OF_LINE int channel_try_flagged(bobbin_channel *channel, enum ring_end end,
                                             void *item);
INTERNAL int channel_try_during_copy(bobbin_channel *channel, enum ring_end end, void *item,
                                     enum copy_policy policy);

/* BOBBIN_PENDING may also mean that a copy is in progress, or that the channel is closed and empty.
 */
HOT_INLINE int channel_try_once(bobbin_channel *channel, enum ring_end end, void *item) {
    uint64_t position;
    const enum claim claim = ring_claim(&channel->ring, end, END_FLAGS, &position);
    if (UNLIKELY(claim != CLAIM_MADE))
        return claim == CLAIM_FLAGGED ? channel_try_flagged(channel, end, item) : BOBBIN_PENDING;
    ring_transfer(&channel->ring, end, position, item);
    return BOBBIN_OK;
}

/* True if the ring is full, for a sender, or empty. *status is then what a try returns. */
HOT_INLINE bool channel_has_no_cell(const bobbin_channel *channel, enum ring_end end, int *status) {
    uint64_t other;
    const bool must_wait = ring_must_wait(&channel->ring, end, &other);
    *status = other & END_CLOSED ? BOBBIN_CLOSED : BOBBIN_PENDING;
    return must_wait;
}

/* The rest of channel_try, after channel_try_once has returned BOBBIN_PENDING. */
HOT_INLINE int channel_try_again(bobbin_channel *channel, enum ring_end end, void *item,
                                 enum copy_policy policy) {
    int status;
    return channel_has_no_cell(channel, end, &status)
               ? status
               : channel_try_during_copy(channel, end, item, policy);
}

static inline int channel_try(bobbin_channel *channel, enum ring_end end, void *item,
                              enum copy_policy policy) {
    const int status = channel_try_once(channel, end, item);
    return status == BOBBIN_PENDING ? channel_try_again(channel, end, item, policy) : status;
}

/* Reports a bad argument, and returns BOBBIN_INVALID or BOBBIN_OK. */
HOT_INLINE int channel_check(const bobbin_channel *channel, const void *item, const char *caller) {
    if (UNLIKELY(!channel))
        return fail_call(NULL, BOBBIN_INVALID, caller, "the channel is NULL");
    if (UNLIKELY(!item && channel->ring.item_size))
        return fail_call(channel->pool, BOBBIN_INVALID, caller, "the item is NULL");
    return BOBBIN_OK;
}

INTERNAL void channel_init_queues(bobbin_channel *channel);

static inline bobbin_channel *channel_of_queue(struct wait_queue *queue) {
    return CONTAINER_OF(queue - (queue->type->kind == WAITS_FOR_RECEIVE), bobbin_channel, queues);
}

#endif
