#include "base/memory.h"

#include "base/assert.h"
#include "base/atomic.h"
#include "base/report.h"
#include "os/fault.h"
#include "os/os.h"

#include <errno.h>
#include <string.h>

#define LARGEST_BLOCK ((size_t)PTRDIFF_MAX / 2)
#define PLAIN_ALIGNMENT _Alignof(max_align_t)

struct allocator {
    bobbin_allocator functions;
    struct trimmer *trimmer;
    /* The total of its blocks, plus one until allocator_release. It is also the reference count. */
    atomic_u64 heap_bytes;
    atomic_u64 mapped_bytes;
};

static void *system_allocate(void *user, size_t size, size_t alignment) {
    (void)user;
    return os_heap_allocate(size, alignment);
}

static void system_deallocate(void *user, void *block, size_t size, size_t alignment) {
    (void)user;
    (void)size;
    os_heap_free(block, alignment);
}

static const bobbin_allocator system_functions = {system_allocate, system_deallocate, NULL};

/* The size that an allocator is asked for. aligned_alloc needs a multiple of the alignment. It is
 * never 0, so that an empty block keeps its allocator alive too. */
static size_t block_bytes(size_t size, size_t alignment) {
    return size ? (size + alignment - 1) & ~(alignment - 1) : alignment;
}

static void call_deallocate(bobbin_allocator functions, void *block, size_t size,
                            size_t alignment) {
    const int saved_errno = errno;
    functions.deallocate(functions.user, block, block_bytes(size, alignment), alignment);
    errno = saved_errno;
}

static void *call_allocate(const bobbin_allocator *functions, size_t size, size_t alignment) {
    if (size > LARGEST_BLOCK || fault_strikes(FAULT_ALLOCATION))
        return NULL;
    const int saved_errno = errno;
    void *block = functions->allocate(functions->user, block_bytes(size, alignment), alignment);
    errno = saved_errno;
    if (LIKELY(((uintptr_t)block & (alignment - 1)) == 0) || functions->allocate == system_allocate)
        return block;
    /* Not to the pool's on_error, since the caller may hold a lock. */
    report(NULL, BOBBIN_INVALID, "the allocator returned a block that is not aligned to %zu bytes",
           alignment);
    call_deallocate(*functions, block, size, alignment);
    return NULL;
}

static void *block_allocate(struct allocator *allocator, size_t size, size_t alignment) {
    if (!allocator)
        return call_allocate(&system_functions, size, alignment);
    void *block = call_allocate(&allocator->functions, size, alignment);
    if (block)
        fetch_add(&allocator->heap_bytes, block_bytes(size, alignment));
    return block;
}

static void allocator_subtract(struct allocator *allocator, uint64_t bytes) {
    const uint64_t before = fetch_sub(&allocator->heap_bytes, bytes);
    ASSERT(before >= bytes);
    if (before == bytes)
        call_deallocate(allocator->functions, allocator, sizeof *allocator, PLAIN_ALIGNMENT);
}

struct allocator *allocator_create(const bobbin_allocator *functions) {
    functions = functions ? functions : &system_functions;
    struct allocator *allocator = call_allocate(functions, sizeof *allocator, PLAIN_ALIGNMENT);
    if (allocator)
        *allocator = (struct allocator){.functions = *functions, .heap_bytes = {1}};
    return allocator;
}

uint64_t allocator_heap_bytes(const struct allocator *allocator) {
    return load_relaxed(&allocator->heap_bytes) + block_bytes(sizeof *allocator, PLAIN_ALIGNMENT);
}

uint64_t allocator_mapped_bytes(const struct allocator *allocator) {
    return load_relaxed(&allocator->mapped_bytes);
}

struct trimmer *allocator_trimmer(const struct allocator *allocator) {
    return allocator ? allocator->trimmer : NULL;
}

void allocator_set_trimmer(struct allocator *allocator, struct trimmer *trimmer) {
    allocator->trimmer = trimmer;
}

void allocator_count_mapped(struct allocator *allocator, int64_t bytes) {
    if (allocator)
        fetch_add(&allocator->mapped_bytes, (uint64_t)bytes);
}

void allocator_release(struct allocator *allocator) {
    allocator_subtract(allocator, 1);
}

void *memory_alloc(struct allocator *allocator, size_t size) {
    return block_allocate(allocator, size, PLAIN_ALIGNMENT);
}

void memory_free(struct allocator *allocator, void *block, size_t size) {
    memory_free_aligned(allocator, block, size, PLAIN_ALIGNMENT);
}

void *memory_alloc_array(struct allocator *allocator, size_t count, size_t item_size) {
    return !item_size || count <= LARGEST_BLOCK / item_size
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
    call_deallocate(allocator ? allocator->functions : system_functions, block, size, alignment);
    if (allocator)
        allocator_subtract(allocator, block_bytes(size, alignment));
}

char *memory_reserve(struct allocator *allocator, size_t size) {
    char *start = os_pages_reserve(size);
    if (start)
        allocator_count_mapped(allocator, (int64_t)size);
    return start;
}

void memory_release(struct allocator *allocator, char *start, size_t size) {
    os_pages_release(start, size);
    allocator_count_mapped(allocator, -(int64_t)size);
}
