#include "base/memory.h"

#include "base/assert.h"
#include "base/atomic.h"
#include "os/fault.h"
#include "os/os.h"

#include <string.h>

#define LARGEST_BLOCK ((size_t)PTRDIFF_MAX / 2)
#define PLAIN_ALIGNMENT _Alignof(max_align_t)

struct allocator {
    /* Also its reference count: it includes this struct's own size until allocator_release. */
    atomic_u64 heap_bytes;
    atomic_u64 mapped_bytes;
};

/* An empty block counts as one byte, so that it keeps its allocator alive too. */
static size_t block_bytes(size_t size) {
    return size ? size : 1;
}

static void *block_allocate(struct allocator *allocator, size_t size, size_t alignment) {
    if (size > LARGEST_BLOCK || fault_strikes(FAULT_ALLOCATION))
        return NULL;
    void *block = os_heap_allocate(block_bytes(size), alignment);
    if (block && allocator)
        fetch_add(&allocator->heap_bytes, block_bytes(size));
    return block;
}

static void allocator_subtract(struct allocator *allocator, uint64_t bytes) {
    const uint64_t before = fetch_sub(&allocator->heap_bytes, bytes);
    ASSERT(before >= bytes);
    if (before == bytes)
        os_heap_free(allocator, PLAIN_ALIGNMENT);
}

struct allocator *allocator_create(void) {
    struct allocator *allocator = block_allocate(NULL, sizeof *allocator, PLAIN_ALIGNMENT);
    if (allocator)
        *allocator = (struct allocator){.heap_bytes = {sizeof *allocator}};
    return allocator;
}

void allocator_release(struct allocator *allocator) {
    allocator_subtract(allocator, sizeof *allocator);
}

void *memory_alloc(struct allocator *allocator, size_t size) {
    return block_allocate(allocator, size, PLAIN_ALIGNMENT);
}

void memory_free(struct allocator *allocator, void *block, size_t size) {
    memory_free_aligned(allocator, block, size, PLAIN_ALIGNMENT);
}

void *memory_alloc_array(struct allocator *allocator, size_t count, size_t item_size) {
    return count <= LARGEST_BLOCK / block_bytes(item_size)
               ? memory_alloc(allocator, count * item_size)
               : NULL;
}

void *memory_grow_array(struct allocator *allocator, void *array, size_t old_count,
                        size_t new_count, size_t item_size) {
    ASSERT(new_count >= old_count);
    void *grown = memory_alloc_array(allocator, new_count, item_size);
    if (grown && array) {
        memcpy(grown, array, old_count * item_size);
        memory_free(allocator, array, old_count * item_size);
    }
    return grown;
}

void *memory_alloc_aligned(struct allocator *allocator, size_t size, size_t alignment) {
    void *block = block_allocate(allocator, size, alignment);
    return block ? memset(block, 0, size) : NULL;
}

void memory_free_aligned(struct allocator *allocator, void *block, size_t size, size_t alignment) {
    if (!block)
        return;
    os_heap_free(block, alignment);
    if (allocator)
        allocator_subtract(allocator, block_bytes(size));
}

char *memory_reserve(struct allocator *allocator, size_t size) {
    char *start = os_pages_reserve(size);
    if (start && allocator)
        fetch_add(&allocator->mapped_bytes, size);
    return start;
}

void memory_release(struct allocator *allocator, char *start, size_t size) {
    os_pages_release(start, size);
    if (allocator)
        fetch_sub(&allocator->mapped_bytes, (uint64_t)size);
}
