/* Creates, names and destroys a channel. */
#include "base/memory.h"
#include "base/testing.h"
#include "sync/channel.h"
#include "sync/destroy.h"

static void ring_init(struct ring *ring, unsigned char *cells, size_t item_size, size_t cell_size,
                      size_t capacity) {
    ring->cells = cells;
    ring->item_size = item_size;
    ring->cell_size = cell_size;
    ring->capacity = capacity;
    const uint64_t positions = (uint64_t)capacity * END_STEP;
    for (ring->lap = END_STEP; ring->lap <= positions;)
        ring->lap *= 2;
    const uint64_t origin = counter_origin() * ring->lap;
    for (uint64_t position = origin; position != origin + positions; position += END_STEP)
        store_relaxed(ring_stamp(ring, position), position);
    store_relaxed(&ring->ends[END_SEND].word, origin);
    store_relaxed(&ring->ends[END_RECEIVE].word, origin);
}

bobbin_channel *bobbin_channel_create(bobbin_pool *pool, size_t item_size, size_t capacity) {
    static const char caller[] = "bobbin_channel_create";
    if (!pool || !capacity)
        return fail_creation(pool, BOBBIN_INVALID, caller,
                             pool ? "the capacity must be 1 or more" : "the pool is NULL");
    struct allocator *allocator = pool->scheduler.allocator;
    const size_t cell_size = (item_size / 8 + 1 + (item_size % 8 != 0)) * sizeof(atomic_u64);
    bobbin_channel *channel =
        item_size < SIZE_MAX / 16 && capacity < SIZE_MAX / 16 / cell_size
            ? memory_alloc_lines(allocator, sizeof *channel + capacity * cell_size)
            : NULL;
    if (!channel)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    channel->pool = pool;
    channel->allocator = allocator;
    ring_init(&channel->ring, (unsigned char *)(channel + 1), item_size, cell_size, capacity);
    channel_init_queues(channel);
    return channel;
}

void bobbin_channel_set_name(bobbin_channel *channel, const char *name) {
    if (!channel_check(channel, channel, "bobbin_channel_set_name"))
        store_release(&channel->name, (void *)name);
}

static void channel_report_in_use(const void *block) {
    const bobbin_channel *channel = block;
    fail_named(channel->pool, BOBBIN_INVALID, "bobbin_channel_destroy",
               "somebody waits on the channel, so it is left as it is", &channel->name);
}

void bobbin_channel_destroy(bobbin_channel *channel) {
    if (!channel)
        return;
    const size_t size = sizeof *channel + channel->ring.capacity * channel->ring.cell_size;
    sync_object_destroy((struct sync_object){channel, size, channel->allocator, channel->queues,
                                             sizeof channel->queues / sizeof *channel->queues,
                                             channel_report_in_use});
}
