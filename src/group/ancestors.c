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

bool group_encloses(const struct task *group, struct task *inner) {
    struct ancestor_iterator ancestors = {inner, false};
    while (ancestors.at && ancestors.at != group)
        ancestors_step(&ancestors);
    ancestors_end(&ancestors);
    return ancestors.at != NULL;
}
