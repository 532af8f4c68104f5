/* Clean-up lists. They live on the heap, as they outlast the frames that add to them. */
#include "fiber/cleanup.h"

#include <string.h>

struct cleanup {
    bobbin_callback fn;
    void *arg;
};

struct cleanup_array {
    struct allocator *allocator;
    size_t capacity;
    struct cleanup at[];
};

static size_t cleanup_array_size(size_t capacity) {
    return sizeof(struct cleanup_array) + capacity * sizeof(struct cleanup);
}

static void cleanup_array_free(struct cleanup_array *array) {
    memory_free(array->allocator, array, cleanup_array_size(array->capacity));
}

static bool cleanup_grow(struct cleanup_list *list, struct allocator *allocator) {
    const size_t capacity = list->items ? 2 * list->count : 4;
    struct cleanup_array *grown = memory_alloc(allocator, cleanup_array_size(capacity));
    if (!grown)
        return false;
    *grown = (struct cleanup_array){allocator, capacity};
    if (list->items) {
        memcpy(grown->at, list->items->at, list->count * sizeof(struct cleanup));
        cleanup_array_free(list->items);
    }
    list->items = grown;
    return true;
}

bool cleanup_add(struct cleanup_list *list, struct allocator *allocator, bobbin_callback fn,
                 void *arg) {
    if ((!list->items || list->count == list->items->capacity) && !cleanup_grow(list, allocator))
        return false;
    list->items->at[list->count++] = (struct cleanup){fn, arg};
    return true;
}

bool cleanup_pop(struct cleanup_list *list, bool run) {
    if (list->count == 0)
        return false;
    /* A copy, since the call may add to the list and move it. */
    const struct cleanup newest = list->items->at[--list->count];
    if (run)
        newest.fn(newest.arg);
    return true;
}

void cleanup_drain(struct cleanup_list *list) {
    while (cleanup_pop(list, true))
        continue;
    cleanup_array_free(list->items);
    *list = (struct cleanup_list){0};
}
