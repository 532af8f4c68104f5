/* Stops the coroutines of a group by name. */
#include "group/cancel.h"
#include "group/group.h"

#include <string.h>

/* The parent is locked, so the child's record is not yet free. */
static bool child_is_named(const struct task *child, const char *name) {
    return child->kind == KIND_COROUTINE &&
           state_phase(load_acquire(&child->state)) != PHASE_DONE &&
           (!name || (child->name && strcmp(child->name, name) == 0));
}

/* Pins the first hidden group from `link` on whose coroutine has returned. */
static struct task *group_pin_returned(struct hlist_node *link) {
    for (; link; link = link->next) {
        struct task *child = CONTAINER_OF(link, struct task, in_parent);
        if ((child->traits & TRAIT_HIDDEN) &&
            (load_acquire(&child->marks) & GROUP_OWNER_RETURNED) && group_pin(child, 0))
            return child;
    }
    return NULL;
}

/* Cancels among a pinned group's own members, adding to `count`. Returns the first of its hidden
 * groups whose coroutine has returned, pinned. */
static struct task *cancel_named_members(struct task *group, const char *name, size_t *count) {
    struct hlist_node *chosen = NULL;
    const uint64_t locked = group_lock_children(group, LOCK_OR_WAIT);
    for (struct hlist_node *link = group->group.children, *next; link; link = next) {
        next = link->next;
        if (child_is_named(CONTAINER_OF(link, struct task, in_parent), name)) {
            hlist_remove(link);
            hlist_push(&chosen, link);
        }
    }
    struct task *returned = group_pin_returned(group->group.children);
    task_unlock(group, locked);

    struct task_visit child;
    while (group_take_child(group, &chosen, LOCK_OR_WAIT, &child) && child.handle.record) {
        *count += task_cancel(child.handle, 0);
        pool_release(child.kept);
    }
    return returned;
}

/* Unpins such a hidden group, and pins the next one in its parent, if any. If a cancel of the
 * parent has unlinked the group, that cancel reaches the remaining ones. */
static struct task *group_pin_sibling(struct task *hidden, struct task *parent) {
    const uint64_t locked = group_lock_children(parent, LOCK_OR_WAIT);
    struct task *next = hidden->in_parent.from ? group_pin_returned(hidden->in_parent.next) : NULL;
    task_unlock(parent, locked);
    group_leave(hidden, 1);
    return next;
}

/* The group is pinned. The children of a coroutine that has returned count as the group's own, and
 * their hidden groups can nest to any depth. Those no longer change parent, so the walk returns
 * through `parent`. Every group on the path stays pinned. */
static size_t cancel_named_in(struct task *group, const char *name) {
    size_t count = 0;
    for (struct task *hidden = group, *next; hidden; hidden = next) {
        next = cancel_named_members(hidden, name, &count);
        while (!next && hidden != group) {
            struct task *parent = task_parent(hidden);
            next = group_pin_sibling(hidden, parent);
            hidden = parent;
        }
    }
    return count;
}

size_t bobbin_cancel_named(bobbin_task group, const char *name) {
    static const char caller[] = "bobbin_cancel_named";
    struct task *task = task_of(group);
    if (!task)
        return 0;
    const uint64_t locked = task_lock(group, IF_HELD, 0);
    if (!locked) {
        fail_stale(group, caller);
        return 0;
    }
    const bool is_group = task->kind == KIND_GROUP;
    const bool pinned = is_group && group_pin(task, 0);
    task_unlock(task, locked);
    if (!is_group)
        fail_call(pool_of(task), BOBBIN_INVALID, caller, "the handle is not a group");
    if (!pinned)
        return 0;
    const size_t count = cancel_named_in(task, name);
    group_leave(task, 1);
    return count;
}
