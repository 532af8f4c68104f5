/* The memory of a deque's buffer or an inbox's segment: a header of one cache line, and slots.
 * Slots follow the header on the heap, or are mapped. Mapped slots can be purged while a slow thief
 * is still reading them, which freeing them would not allow. */
#ifndef BOBBIN_SCHED_QUEUE_PAGES_H
#define BOBBIN_SCHED_QUEUE_PAGES_H

#include "base/memory.h"
#include "os/os.h"

struct queue_block {
    void *header, *slots;
};

static inline size_t queue_pages_size(size_t slot_bytes) {
    const size_t page = os_page_size();
    return (slot_bytes + page - 1) / page * page;
}

static inline bool queue_block_is_mapped(const void *header, const void *slots) {
    return slots != (const char *)header + CACHE_LINE;
}

/* Both parts are zeroed. `header` is NULL if there is no memory. */
static inline struct queue_block queue_block_allocate(struct allocator *allocator,
                                                      size_t slot_bytes, bool is_mapped) {
    if (!is_mapped) {
        char *header = memory_alloc_lines(allocator, CACHE_LINE + slot_bytes);
        return (struct queue_block){header, header ? header + CACHE_LINE : NULL};
    }
    const size_t size = queue_pages_size(slot_bytes);
    char *slots = memory_reserve(allocator, size);
    /* Two lines, so that the mapping cannot happen to begin where slots on the heap would. */
    void *header = slots && os_pages_commit(slots, size)
                       ? memory_alloc_lines(allocator, (size_t)2 * CACHE_LINE)
                       : NULL;
    if (slots && !header)
        memory_release(allocator, slots, size);
    return (struct queue_block){header, slots};
}

/* For mapped slots. */
static inline void queue_block_purge(void *slots, size_t slot_bytes) {
    os_pages_purge(slots, queue_pages_size(slot_bytes));
}

static inline void queue_block_free(struct allocator *allocator, void *header, void *slots,
                                    size_t slot_bytes) {
    const bool is_mapped = queue_block_is_mapped(header, slots);
    if (is_mapped)
        memory_release(allocator, slots, queue_pages_size(slot_bytes));
    memory_free_lines(allocator, header, CACHE_LINE + (is_mapped ? CACHE_LINE : slot_bytes));
}

#endif
