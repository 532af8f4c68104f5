/* Iterates over a group and the groups above it. A task keeps its parent from ending, so most steps
 * are one load. The exception is a hidden group whose parent is also hidden (PARENT_MAY_CHANGE).
 * When its coroutine returns, it may be given a parent further up, and the old parent may then end.
 * A step from such a group pins the parent, and takes no lock, since a tick may take the step:
 *   1. It reads `parent`, that record's state, and `parent` again. If that is unchanged, the state
 *      is the parent's.
 *   2. It adds a reference to that state, so that the record is not freed.
 *   3. It pins the parent, unless that is ending, and gives back the reference.
 * If any of those fails, it starts again. A parent in another pool may be
 * gone with its pool, so that one is read under the group's lock. */
#ifndef BOBBIN_GROUP_ANCESTORS_H
#define BOBBIN_GROUP_ANCESTORS_H

#include "task/record.h"

/* Starts as {group, false}, for a group that cannot end meanwhile. Hold no task's lock. */
struct ancestor_iterator {
    struct task *at; /* NULL after the outermost group */
    bool is_pinned;
};

INTERNAL void ancestors_step(struct ancestor_iterator *ancestors);
INTERNAL void ancestors_end(const struct ancestor_iterator *ancestors);

/* Gives a hidden group its parent, before it is published or under its lock. */
INTERNAL void ancestors_set_parent(struct task *group, struct task *parent);

/* Whether `group` is `inner`, which may be NULL, or is above it. */
INTERNAL bool group_encloses(const struct task *group, struct task *inner);

#endif
