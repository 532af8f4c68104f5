#include "sched/deque.h"

#include "base/memory.h"

#ifndef DEQUE_FIRST_SIZE
#define DEQUE_FIRST_SIZE 256
#endif

/* What `slots` points at until the first push, so that deque_newest_owner needs no test. */
static struct work_slot deque_no_slot;

void deque_init(struct deque *deque, uint64_t origin) {
    store_relaxed(&deque->bottom, origin);
    store_relaxed(&deque->top, origin);
    store_relaxed(&deque->buffer, NULL);
    deque->slots = &deque_no_slot;
    deque->mask = 0;
    deque->room_until = origin;
}

void deque_destroy(struct deque *deque) {
    for (struct deque_buffer *buffer = (struct deque_buffer *)load_relaxed(&deque->buffer);
         buffer;) {
        struct deque_buffer *older = buffer->older;
        free(buffer);
        buffer = older;
    }
}

static bool deque_grow(struct deque *deque, struct deque_buffer *older, uint64_t top) {
    const uint64_t size = older ? 2 * (older->mask + 1) : DEQUE_FIRST_SIZE;
    struct deque_buffer *buffer =
        (struct deque_buffer *)memory_allocate_lines(CACHE_LINE + size * sizeof(struct work_slot));
    if (!buffer)
        return false;
    buffer->mask = size - 1;
    buffer->older = older;
    buffer->slots = (struct work_slot *)(void *)((char *)buffer + CACHE_LINE);
    for (uint64_t index = top; index != load_relaxed(&deque->bottom); index++)
        work_write(&buffer->slots[index & buffer->mask],
                   work_read(&deque->slots[index & deque->mask]));
    deque->slots = buffer->slots;
    deque->mask = buffer->mask;
    store_release(&deque->buffer, buffer);
    return true;
}

bool deque_make_room(struct deque *deque) {
    struct deque_buffer *buffer = (struct deque_buffer *)load_relaxed(&deque->buffer);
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
