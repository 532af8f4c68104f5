/* Brings every plain access of the checked code to the shadow. That code is compiled with the
 * sanitizers' hooks, and linked with these in place of their runtime. */
#include "base/atomic.h"
#include "model/checker/engine.h"
#include "model/checker/shadow.h"
#include "model/checker/system.h"

#include <errno.h>
#include <sanitizer/tsan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CALLER __builtin_return_address(0)

/* The engine gives each thread an errno of its own, at one address. */
#define DEFINE_HOOK(name, size, flags)                                                             \
    void __sanitizer_cov_##name##size(const void *address);                                        \
    void __sanitizer_cov_##name##size(const void *address) {                                       \
        if ((size) != sizeof errno || address != &errno)                                           \
            shadow_access(address, size, flags, CALLER);                                           \
    }
#define DEFINE_HOOKS(size)                                                                         \
    DEFINE_HOOK(load, size, ACCESS_READ)                                                           \
    DEFINE_HOOK(store, size, ACCESS_WRITE)

DEFINE_HOOKS(1)
DEFINE_HOOKS(2)
DEFINE_HOOKS(4)
DEFINE_HOOKS(8)
DEFINE_HOOKS(16)

void __tsan_init(void);
void __tsan_init(void) {
}

/* The inline bobbin_join of the public header makes a relaxed load with the compiler's builtin. */
uint32_t __tsan_atomic32_load(const atomic_u32 *word, int order);
uint32_t __tsan_atomic32_load(const atomic_u32 *word, int order) {
    (void)order;
    return load_relaxed(word);
}

/* A coroutine is part of its thread here, so a change of stack needs no record. */
void *__tsan_get_current_fiber(void) {
    return NULL;
}

void *__tsan_create_fiber(unsigned flags) {
    (void)flags;
    return NULL;
}

void __tsan_switch_to_fiber(void *fiber, unsigned flags) {
    (void)fiber;
    (void)flags;
}

void __tsan_destroy_fiber(void *fiber) {
    (void)fiber;
}

DECLARE_STAND_IN(memset);
void *stand_in_memset(void *to, int byte, size_t size) {
    shadow_access(to, size, ACCESS_WRITE, CALLER);
    return memset(to, byte, size);
}

static void *copy(void *to, const void *from, size_t size, const void *code) {
    shadow_access(from, size, ACCESS_READ, code);
    shadow_access(to, size, ACCESS_WRITE, code);
    return memmove(to, from, size);
}

DECLARE_STAND_IN(memcpy);
void *stand_in_memcpy(void *to, const void *from, size_t size) {
    return copy(to, from, size, CALLER);
}

DECLARE_STAND_IN(memmove);
void *stand_in_memmove(void *to, const void *from, size_t size) {
    return copy(to, from, size, CALLER);
}

static void *allocate(size_t size, size_t alignment, const void *code) {
    /* Before any run, a constructor gets nothing. */
    return settings.refuses_memory || !engine.clock ? NULL : shadow_allocate(size, alignment, code);
}

DECLARE_STAND_IN(malloc);
void *stand_in_malloc(size_t size) {
    return allocate(size, 1, CALLER);
}

DECLARE_STAND_IN(aligned_alloc);
void *stand_in_aligned_alloc(size_t alignment, size_t size) {
    return allocate(size, alignment, CALLER);
}

DECLARE_STAND_IN(free);
void stand_in_free(void *memory) {
    if (memory)
        shadow_free(memory, CALLER);
}

/* A slab is cut from a mapping of twice its size. That one comes from the model's heap, so that a
 * leak or a use after its release is caught. Stacks and trace buffers are real mappings. */
enum { SLAB_MAPPING = 4096 };

DECLARE_STAND_IN(mmap);
void *stand_in_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    if (size != SLAB_MAPPING)
        return mmap(at, size, protection, flags, file, offset);
    void *block = allocate(size, size, CALLER);
    return block ? memset(block, 0, size) : MAP_FAILED;
}

DECLARE_STAND_IN(munmap);
int stand_in_munmap(void *start, size_t size) {
    if (!shadow_holds(start))
        return munmap(start, size);
    if ((uintptr_t)start % SLAB_MAPPING == 0)
        shadow_free(start, CALLER);
    return 0;
}

/* A purge leaves the contents, as it may. It counts as an atomic write: it must be ordered with the
 * plain accesses to the pages, but a stale handle's atomic load may race with it. */
DECLARE_STAND_IN(madvise);
int stand_in_madvise(void *start, size_t size, int advice) {
    if (!shadow_holds(start))
        return madvise(start, size, advice);
    if (advice == MADV_DONTNEED)
        shadow_access(start, size, ACCESS_WRITE | ACCESS_ATOMIC, CALLER);
    return 0;
}
