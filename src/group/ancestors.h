/* Walks up from a group through those above it. A task keeps its parent from ending, so most steps
 * are one load. The exception is a hidden group below another: when its coroutine returns it may
 * move further up, and the parent that it leaves may end. Such a step pins that parent. */
#ifndef BOBBIN_GROUP_ANCESTORS_H
#define BOBBIN_GROUP_ANCESTORS_H

#include "task/record.h"

/* It begins, unpinned, at a group that cannot end meanwhile. The walker may hold no task's lock. */
struct ancestor_iterator {
    struct task *at; /* NULL above the top */
    bool is_pinned;
};

INTERNAL void ancestors_step(struct ancestor_iterator *ancestors);
INTERNAL void ancestors_end(const struct ancestor_iterator *ancestors);
/* Gives a hidden group its parent, before it is published or under its lock. */
INTERNAL void ancestors_set_parent(struct task *scope, struct task *parent);
/* Whether `group` is `inner`, which may be NULL, or is above it. */
INTERNAL bool group_encloses(const struct task *group, struct task *inner);

#endif
