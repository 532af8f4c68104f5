#include "base/memory.h"

#include "base/testing.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static bool memory_refused(size_t count, size_t item_size) {
    if (count <= (size_t)PTRDIFF_MAX / 2 / item_size && !fault_strikes(FAULT_ALLOCATION))
        return false;
    errno = ENOMEM;
    return true;
}

void *memory_allocate(size_t size) {
    return memory_refused(size, 1) ? NULL : malloc(size);
}

void *memory_allocate_aligned(size_t size, size_t alignment) {
    if (memory_refused(size, 1))
        return NULL;
    const size_t rounded = (size + alignment - 1) & ~(alignment - 1);
    void *block = aligned_alloc(alignment, rounded);
    return block ? memset(block, 0, rounded) : NULL;
}

void *memory_allocate_lines(size_t size) {
    return memory_allocate_aligned(size, CACHE_LINE);
}

void *memory_allocate_huge_page(void) {
    void *block = memory_refused(HUGE_PAGE, 1) ? NULL : aligned_alloc(HUGE_PAGE, HUGE_PAGE);
    if (!block)
        return NULL;
    const int saved_errno = errno;
    (void)madvise(block, HUGE_PAGE, MADV_HUGEPAGE);
    errno = saved_errno;
    return memset(block, 0, HUGE_PAGE);
}

void *memory_resize(void *block, size_t count, size_t item_size) {
    return memory_refused(count, item_size) ? NULL : realloc(block, count * item_size);
}
