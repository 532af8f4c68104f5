#include "group/ancestors.h"

#include "task/complete.h"
#include "task/members.h"

static bool group_is_hidden(const struct task *group) {
    return group && (group->traits & TRAIT_HIDDEN);
}

void ancestors_step(struct ancestor_iterator *ancestors) {
    const struct ancestor_iterator from = *ancestors;
    const bool may_change = (uintptr_t)load_relaxed(&from.at->parent) & PARENT_MAY_CHANGE;
    const uint64_t locked = may_change ? task_lock_pinned(from.at) : 0;
    ancestors->at = task_parent(from.at);
    /* Only a hidden parent can be skipped by a move, but one move can skip several in a row. */
    ancestors->is_pinned = (may_change || from.is_pinned) && group_is_hidden(ancestors->at);
    if (ancestors->is_pinned)
        group_enter(NULL, ancestors->at);
    if (locked)
        task_unlock_pinned(from.at, locked);
    ancestors_end(&from);
}

void ancestors_end(const struct ancestor_iterator *ancestors) {
    if (ancestors->is_pinned)
        group_leave(ancestors->at, 1);
}

void ancestors_set_parent(struct task *group, struct task *parent) {
    store_relaxed(&group->parent, (void *)(parent_tagged(group, parent) |
                                           (group_is_hidden(parent) ? PARENT_MAY_CHANGE : 0)));
}

/* A group that is not hidden stays above `inner` for good, so a match is noted in `inner`. A walk
 * from there, or from a new group just below it, then ends at once. */
bool group_encloses(const struct task *group, struct task *inner) {
    if (inner == group || !inner || !(load_relaxed(&group->marks) & GROUP_HAS_GROUPS))
        return inner == group;
    bool is_found = false;
    struct ancestor_iterator ancestors = {inner, false};
    for (; !is_found && ancestors.at && ancestors.at->group.depth >= group->group.depth;
         ancestors_step(&ancestors))
        is_found =
            ancestors.at == group || load_relaxed(&ancestors.at->group.known_ancestor) == group;
    ancestors_end(&ancestors);
    if (is_found && !group_is_hidden(group))
        store_relaxed(&inner->group.known_ancestor, (void *)group);
    return is_found;
}
