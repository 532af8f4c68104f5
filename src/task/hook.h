/* A task's cancel callbacks, and an index that finds one of the user's by function and argument.
 * The index is a digital search tree on a hash of the two, so it allocates nothing and needs no
 * balancing. All of it is under the task's lock. */
#ifndef BOBBIN_TASK_HOOK_H
#define BOBBIN_TASK_HOOK_H

#include "task/store.h"

struct hook {
    struct hlist_node link; /* in the task's `armed_hooks`, until it is called */
    bobbin_callback fn;
    void *arg;
    /* Identifies the thread that is in `fn`, or is NULL. That thread clears it without the lock. */
    atomic_ptr called_by;
    struct hook *children[2];
    /* Has the same `fn` and `arg`, and takes this one's place in the tree when it is removed. */
    struct hook *older_twin;
};
_Static_assert(sizeof(struct hook) <= CELL_SIZE, "a callback is one cell");

/* Returns the pointer to the newest callback with this function and argument. If there is none,
 * that pointer is NULL, and is where one would go. */
INTERNAL struct hook **hook_index_find(struct hook **root, bobbin_callback fn, const void *arg);
INTERNAL void hook_index_add(struct hook **root, struct hook *hook);
/* `place` is from hook_index_find. */
INTERNAL void hook_index_remove(struct hook **place);
/* Whether a thread is calling one of the callbacks in the tree. */
INTERNAL bool hook_index_has_call(const struct hook *root);
/* Frees every callback in the tree. */
INTERNAL void hook_index_free(struct hook *root);

#endif
