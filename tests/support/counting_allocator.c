/* Every atomic step is relaxed, so that the counts hide no race from ThreadSanitizer. */
#include "support/counting_allocator.h"

#include "os/os.h"

#include <stdlib.h>

/* Lies just before each block. */
struct label {
    size_t size, alignment;
};

static size_t room_for_label(size_t alignment) {
    return alignment > sizeof(struct label) ? alignment : sizeof(struct label);
}

static void require_that(bool holds, const char *complaint) {
    if (holds)
        return;
    fprintf(stderr, "counting_allocator: %s\n", complaint);
    abort();
}

static void *counted_allocate(void *user, size_t size, size_t alignment) {
    struct allocator_counts *counts = user;
    require_that(size && !(alignment & (alignment - 1)) && size % alignment == 0, "a bad request");
    if (atomic_load_explicit(&counts->refuses, memory_order_relaxed))
        return NULL;
    char *start = os_heap_allocate(room_for_label(alignment) + size, alignment);
    if (!start)
        return NULL;
    struct label *block = (struct label *)(void *)(start + room_for_label(alignment));
    block[-1] = (struct label){size, alignment};
    atomic_fetch_add_explicit(&counts->bytes, size, memory_order_relaxed);
    if (size > atomic_load_explicit(&counts->largest, memory_order_relaxed))
        atomic_store_explicit(&counts->largest, size, memory_order_relaxed);
    return block;
}

static void counted_deallocate(void *user, void *block, size_t size, size_t alignment) {
    struct allocator_counts *counts = user;
    const struct label label = ((const struct label *)block)[-1];
    require_that(label.size == size && label.alignment == alignment,
                 "a block came back with another size or alignment");
    atomic_fetch_sub_explicit(&counts->bytes, size, memory_order_relaxed);
    os_heap_free((char *)block - room_for_label(alignment), alignment);
}

bobbin_allocator counting_allocator(struct allocator_counts *counts) {
    return (bobbin_allocator){counted_allocate, counted_deallocate, counts};
}
