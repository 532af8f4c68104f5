/* The wrappers behind holdings.h. */
#include "stress/holdings.h"

#include "stress/check.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_BLOCKS = 2048, DESCRIPTORS_TO_TRY = 64 };

#define WRAP(type, name, parameters)                                                               \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

/* The blocks are listed, since free also gets some that the C library allocated for itself. Every
 * step is relaxed, so that the list hides no race from ThreadSanitizer. */
static void *_Atomic blocks[MOST_BLOCKS];
static atomic_long mapped_bytes;

static bool replace_block(void *old, void *new) {
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        void *seen = atomic_load_explicit(&blocks[i], memory_order_relaxed);
        if (seen == old && atomic_compare_exchange_strong_explicit(
                               &blocks[i], &seen, new, memory_order_relaxed, memory_order_relaxed))
            return true;
    }
    return false;
}

static void *counted(void *block) {
    CHECK(replace_block(NULL, block));
    return block;
}

/* clang-format off */
WRAP(void *, malloc, (size_t size)) {
    return counted(__real_malloc(size));
}

WRAP(void *, calloc, (size_t items, size_t size)) {
    return counted(__real_calloc(items, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
    return counted(__real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, (void *block, size_t size)) {
    replace_block(block, NULL);
    void *resized = __real_realloc(block, size);
    counted(resized ? resized : block);
    return resized;
}

WRAP(void, free, (void *block)) {
    replace_block(block, NULL);
    __real_free(block);
}

WRAP(void *, mmap, (void *at, size_t size, int protection, int flags, int file, off_t offset)) {
    void *start = __real_mmap(at, size, protection, flags, file, offset);
    atomic_fetch_add_explicit(&mapped_bytes, start == MAP_FAILED ? 0 : (long)size, memory_order_relaxed);
    return start;
}

WRAP(int, munmap, (void *start, size_t size)) {
    const int failed = __real_munmap(start, size);
    atomic_fetch_sub_explicit(&mapped_bytes, failed ? 0 : (long)size, memory_order_relaxed);
    return failed;
}
/* clang-format on */

struct holdings holdings_now(void) {
    struct holdings holdings = {.mapped_bytes = mapped_bytes};
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        holdings.blocks += blocks[i] != NULL;
    for (int descriptor = 0; descriptor < DESCRIPTORS_TO_TRY; descriptor++)
        holdings.descriptors += fcntl(descriptor, F_GETFD) >= 0;
    return holdings;
}
