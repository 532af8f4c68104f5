/* Frees a guard or a channel, once the calls that are still returning from it have done so. */
#ifndef BOBBIN_SYNC_DESTROY_H
#define BOBBIN_SYNC_DESTROY_H

#include "sync/wait_queue.h"

struct sync_object {
    void *block;
    size_t size;
    struct allocator *allocator;
    const struct wait_queue *queues;
    size_t queue_count;
    /* Called instead of freeing the block, if a queue has a waiter. */
    void (*report_in_use)(const void *block);
};

/* In a tick, the step thread of the loop's pool may do it later. */
INTERNAL void sync_object_destroy(struct sync_object object);

#endif
