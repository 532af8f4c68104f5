/* The clean-ups of a coroutine or a generator, newest first. */
#ifndef BOBBIN_FIBER_CLEANUP_H
#define BOBBIN_FIBER_CLEANUP_H

#include "base/memory.h"

#include <bobbin/result.h>
#include <stdbool.h>

/* All zero is an empty list. */
struct cleanup_list {
    struct cleanup_array *items;
    size_t count;
};

/* False if there is no memory. */
INTERNAL bool cleanup_add(struct cleanup_list *list, struct allocator *allocator,
                          bobbin_callback fn, void *arg);
/* Removes the newest, and with `run` calls it. False if the list is empty. */
INTERNAL bool cleanup_pop(struct cleanup_list *list, bool run);
INTERNAL void cleanup_drain(struct cleanup_list *list);

/* Runs them all, those that they add included, and frees the list. */
static inline void cleanup_run_all(struct cleanup_list *list) {
    if (list->items)
        cleanup_drain(list);
}

#endif
