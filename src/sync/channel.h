/* What a channel is made of. */
#ifndef BOBBIN_SYNC_CHANNEL_H
#define BOBBIN_SYNC_CHANNEL_H

#include "sync/buffer.h"
#include "sync/queue.h"

#include <bobbin/sync.h>

struct bobbin_channel {
    struct item_ring ring;
    bobbin_pool *pool;
    pthread_mutex_t lock;
    struct wait_queue queues[2]; /* by enum ring_end */
    atomic_u32 suspended;        /* those queued, or woken and yet to try again */
};

#endif
