#include "sched/deque.h"

#include "sched/queue_pages.h"

#ifndef DEQUE_FIRST_SIZE
#define DEQUE_FIRST_SIZE 256
#endif

/* What `slots` points at until the first push, so that deque_newest_owner needs no test. */
static struct work_slot deque_no_slot;

void deque_init(struct deque *deque, struct allocator *allocator, uint64_t origin) {
    deque->allocator = allocator;
    store_relaxed(&deque->bottom, origin);
    store_relaxed(&deque->top, origin);
    store_relaxed(&deque->buffer, NULL);
    deque->slots = &deque_no_slot;
    deque->mask = 0;
    deque->room_until = origin;
}

static struct deque_buffer *deque_buffer_owner(const struct deque *deque) {
    return (struct deque_buffer *)load_relaxed(&deque->buffer);
}

static size_t deque_slot_bytes(uint64_t mask) {
    return (size_t)(mask + 1) * sizeof(struct work_slot);
}

void deque_destroy(struct deque *deque) {
    struct deque_buffer *buffer = deque_buffer_owner(deque);
    while (buffer && buffer->larger)
        buffer = buffer->larger;
    while (buffer) {
        struct deque_buffer *smaller = buffer->smaller;
        queue_block_free(deque->allocator, buffer, buffer->slots, deque_slot_bytes(buffer->mask));
        buffer = smaller;
    }
}

static struct deque_buffer *deque_new_buffer(struct deque *deque, struct deque_buffer *smaller) {
    const uint64_t mask = smaller ? 2 * smaller->mask + 1 : DEQUE_FIRST_SIZE - 1;
    if (mask >= SIZE_MAX / 2 / sizeof(struct work_slot))
        return NULL;
    const struct queue_block block =
        queue_block_allocate(deque->allocator, deque_slot_bytes(mask), mask >= DEQUE_KEPT_SIZE);
    struct deque_buffer *buffer = block.header;
    if (!buffer)
        return NULL;
    *buffer = (struct deque_buffer){.mask = mask, .slots = block.slots, .smaller = smaller};
    if (smaller)
        smaller->larger = buffer;
    return buffer;
}

static void deque_use_buffer(struct deque *deque, struct deque_buffer *buffer) {
    deque->slots = buffer->slots;
    deque->mask = buffer->mask;
    store_release(&deque->buffer, buffer);
}

static bool deque_grow(struct deque *deque, struct deque_buffer *full, uint64_t top) {
    struct deque_buffer *buffer =
        full && full->larger ? full->larger : deque_new_buffer(deque, full);
    if (!buffer)
        return false;
    for (uint64_t index = top; index != load_relaxed(&deque->bottom); index++)
        work_write(&buffer->slots[index & buffer->mask],
                   work_read(&deque->slots[index & deque->mask]));
    deque_use_buffer(deque, buffer);
    return true;
}

void deque_shrink_owner(struct deque *deque) {
    ASSERT(deque_looks_empty(deque));
    struct deque_buffer *buffer = deque_buffer_owner(deque);
    for (; buffer->mask >= DEQUE_KEPT_SIZE; buffer = buffer->smaller)
        queue_block_purge(buffer->slots, deque_slot_bytes(buffer->mask));
    deque_use_buffer(deque, buffer);
    deque->room_until = load_relaxed(&deque->bottom);
}

bool deque_make_room(struct deque *deque) {
    struct deque_buffer *buffer = deque_buffer_owner(deque);
    /* Pairs with a thief's compare-and-swap: the thief has read its slot before a push reuses
     * it. */
    const uint64_t top = load_acquire(&deque->top);
    const bool is_full = !buffer || load_relaxed(&deque->bottom) - top > deque->mask;
    if (is_full && !deque_grow(deque, buffer, top))
        return false;
    deque->room_until = top + deque->mask + 1;
    return true;
}

bool deque_pop_contested(struct deque *deque, uint64_t index, uint64_t top) {
    const bool won = top == index && compare_swap(&deque->top, &top, index + 1);
    store_release(&deque->bottom, index + 1);
    return won;
}

enum take deque_steal(struct deque *deque, const struct work_filter *filter, struct work *work) {
    if (deque_looks_empty(deque))
        return TAKE_NONE;
    uint64_t top = load_acquire(&deque->top);
    /* Step 6. Pairs with the fence of step 3. */
    fence_full();
    if (distance(top, load_acquire(&deque->bottom)) <= 0)
        return TAKE_LOST;
    const struct deque_buffer *buffer = (const struct deque_buffer *)load_acquire(&deque->buffer);
    *work = work_read(&buffer->slots[top & buffer->mask]);
    if (!work_is_accepted(filter, work))
        return TAKE_NONE;
    return compare_swap(&deque->top, &top, top + 1) ? TAKE_GOT : TAKE_LOST;
}

static bool deque_is_mostly_stale(const struct deque *deque, const struct work_filter *stale,
                                  uint64_t *rng) {
    unsigned found = 0;
    for (unsigned sample = 0; sample < STALE_SAMPLES; sample++) {
        const struct work work = work_read(&deque->slots[rng_next(rng) & deque->mask]);
        found += work_is_accepted(stale, &work);
    }
    return found >= STALE_SAMPLES / 2;
}

bool deque_compact_owner(struct deque *deque, const struct work_filter *stale, uint64_t *rng) {
    const uint64_t end = load_relaxed(&deque->bottom);
    if (end - load_relaxed(&deque->top) <= deque->mask || !deque_is_mostly_stale(deque, stale, rng))
        return false;
    while (distance(load_relaxed(&deque->top), end) > 0) {
        struct work work;
        /* The steal has freed a slot, so deque_make_room allocates nothing and cannot fail. */
        if (deque_steal(deque, NULL, &work) == TAKE_GOT && !work_is_accepted(stale, &work) &&
            deque_make_room(deque))
            deque_push_owner(deque, work);
    }
    return true;
}
