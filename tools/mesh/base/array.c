/* The allocations behind growing arrays. */
#include "mesh/base/array.h"

#include "common/portable.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef USES_LINUX_CALLS
#include <malloc.h>
#endif

enum { SMALLEST_CAPACITY = 16, LARGE_BLOCK = 4 << 20 };

/* Filling a large array is mostly page faults, and huge pages take far fewer. The advice covers the
 * whole block: a mapping that it split could no longer grow without being copied. */
static void advise_huge_pages(void *block) {
#ifdef USES_LINUX_CALLS
    size_t size = malloc_usable_size(block), before = (uintptr_t)block % (size_t)getpagesize();
    if (size >= LARGE_BLOCK)
        madvise((char *)block - before, before + size, MADV_HUGEPAGE);
#else
    (void)block;
#endif
}

void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size) {
    size_t wanted;
    if (__builtin_add_overflow(count, extra, &wanted))
        return items;
    if (wanted < *capacity * 2)
        wanted = *capacity * 2;
    if (wanted < SMALLEST_CAPACITY)
        wanted = SMALLEST_CAPACITY;
    void *grown = reallocate_items(items, wanted, item_size);
    if (!grown)
        return items;
    advise_huge_pages(grown);
    *capacity = wanted;
    return grown;
}

void *array_allocate(size_t count, size_t item_size) {
    return reallocate_items(NULL, count ? count : 1, item_size);
}
