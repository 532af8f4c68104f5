/* Creates and destroys a channel. */
#include "base/memory.h"
#include "base/testing.h"
#include "sync/channel.h"

bobbin_channel *bobbin_channel_create(bobbin_pool *pool, size_t item_size, size_t capacity) {
    static const char caller[] = "bobbin_channel_create";
    if (!pool || !capacity)
        return fail_creation(pool, BOBBIN_INVALID, caller,
                             pool ? "the capacity must be 1 or more" : "the pool is NULL");
    const size_t cell_size = (item_size / 8 + 1 + (item_size % 8 != 0)) * sizeof(atomic_u64);
    bobbin_channel *channel = item_size < SIZE_MAX / 16 && capacity < SIZE_MAX / 16 / cell_size
                                  ? memory_allocate_lines(sizeof *channel + capacity * cell_size)
                                  : NULL;
    if (!channel)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    struct item_ring *ring = &channel->ring;
    *ring = (struct item_ring){.cells = (unsigned char *)(channel + 1),
                               .item_size = item_size,
                               .cell_size = cell_size,
                               .capacity = capacity,
                               .lap = END_STEP};
    while (ring->lap <= capacity * END_STEP)
        ring->lap *= 2;
    const uint64_t origin = counter_origin() * ring->lap;
    for (uint64_t position = origin; position != origin + capacity * END_STEP; position += END_STEP)
        store_relaxed(ring_stamp(ring, position), position);
    channel->pool = pool;
    pthread_mutex_init(&channel->lock, NULL);
    for (size_t end = END_SEND; end <= END_RECEIVE; end++) {
        store_relaxed(&ring->ends[end].word, origin);
        queue_init(&channel->queues[end], &channel->lock);
    }
    return channel;
}

void bobbin_channel_destroy(bobbin_channel *channel) {
    if (!channel)
        return;
    /* Whoever sent the last item may still be inside the mutex. */
    pthread_mutex_lock(&channel->lock);
    const bool is_in_use = load_acquire(&channel->suspended);
    pthread_mutex_unlock(&channel->lock);
    if (is_in_use) {
        fail_call(channel->pool, BOBBIN_INVALID, "bobbin_channel_destroy",
                  "somebody waits on the channel, so it is left as it is");
        return;
    }
    pthread_mutex_destroy(&channel->lock);
    free(channel);
}
