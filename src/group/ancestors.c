#include "group/ancestors.h"

#include "task/complete.h"
#include "task/members.h"

static bool group_is_hidden(const struct task *group) {
    return group && (group->traits & TRAIT_HIDDEN);
}

/* Steps 1 to 3. `tagged` is the group's `parent`. */
static bool group_try_pinning_parent(const struct task *group, const void *tagged,
                                     struct task *parent) {
    uint64_t state = load_acquire(&parent->state);
    if (state_phase(state) == PHASE_DONE || load_relaxed(&group->parent) != tagged ||
        !compare_swap(&parent->state, &state, state + STATE_REFERENCE))
        return false;
    const bool is_pinned = group_pin(parent, 0);
    handle_release((bobbin_task){parent, state_generation(state)});
    return is_pinned;
}

static struct ancestor_iterator group_parent_under_lock(struct task *group) {
    const uint64_t locked = task_lock_pinned(group);
    const struct ancestor_iterator above = {task_parent(group),
                                            group_is_hidden(task_parent(group))};
    if (above.is_pinned)
        group_enter(NULL, above.at);
    task_unlock_pinned(group, locked);
    return above;
}

static struct ancestor_iterator group_parent(struct task *group) {
    for (;;) {
        const void *tagged = load_relaxed(&group->parent);
        struct task *parent = (struct task *)((uintptr_t)tagged & ~(uintptr_t)PARENT_TAGS);
        if (!((uintptr_t)tagged & PARENT_MAY_CHANGE))
            return (struct ancestor_iterator){parent, false};
        if ((uintptr_t)tagged & PARENT_IS_FOREIGN)
            return group_parent_under_lock(group);
        if (group_try_pinning_parent(group, tagged, parent))
            return (struct ancestor_iterator){parent, true};
    }
}

void ancestors_step(struct ancestor_iterator *ancestors) {
    const struct ancestor_iterator from = *ancestors;
    *ancestors = group_parent(from.at);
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
