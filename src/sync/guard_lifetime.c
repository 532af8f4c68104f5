/* Creates, names and destroys a guard. */
#include "base/memory.h"
#include "sync/destroy.h"
#include "sync/guard.h"
#include "task/error.h"

#include <string.h>

bobbin_guard *bobbin_guard_create(bobbin_pool *pool, const void *initial, size_t size) {
    static const char caller[] = "bobbin_guard_create";
    if (!pool)
        return fail_creation(NULL, BOBBIN_INVALID, caller, "the pool is NULL");
    struct allocator *allocator = pool->scheduler.allocator;
    bobbin_guard *guard =
        size < SIZE_MAX / 2 ? memory_alloc_lines(allocator, sizeof *guard + size) : NULL;
    if (!guard)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    guard->pool = pool;
    guard->allocator = allocator;
    guard->size = size;
    guard_init(guard);
    if (initial)
        memcpy(guard->data, initial, size);
    return guard;
}

void bobbin_guard_set_name(bobbin_guard *guard, const char *name) {
    if (guard)
        store_release(&guard->name, (void *)name);
    else
        fail_call(NULL, BOBBIN_INVALID, "bobbin_guard_set_name", "the guard is NULL");
}

static void guard_report_in_use(const void *block) {
    const bobbin_guard *guard = block;
    fail_named(guard->pool, BOBBIN_INVALID, "bobbin_guard_destroy",
               "the guard is held or waited for, so it is left as it is", &guard->name);
}

void bobbin_guard_destroy(bobbin_guard *guard) {
    if (guard && guard_owner(load_acquire(&guard->word)))
        guard_report_in_use(guard);
    else if (guard)
        sync_object_destroy((struct sync_object){guard, sizeof *guard + guard->size,
                                                 guard->allocator, &guard->queue, 1,
                                                 guard_report_in_use});
}
