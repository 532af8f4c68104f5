#include "group/children.h"

#include "base/assert.h"
#include "group/ancestors.h"
#include "group/cancel.h"
#include "group/group.h"
#include "task/subscribe.h"

/* Links a hidden group into its parent, so that the parent's cancel reaches it. The caller keeps
 * the group from ending. */
static void children_link(struct task *group) {
    if (!task_parent(group))
        return;
    if (!(load_relaxed(&group->state) & STATE_LINKED))
        fetch_add(&group->state, STATE_LINKED);
    if (!group_link(group))
        hidden_group_cancel(group);
}

/* Stores `group` in the coroutine's record, where a thread that cancels the coroutine finds it.
 * Returns true if the coroutine has been cancelled already. Both threads read after their own
 * read-modify-write of the state, so the later of the two sees what the other wrote. */
static bool children_publish(const struct parent_context *owner, struct task *group) {
    struct task *task = context_task(&owner->exec);
    store_release(&task->coroutine.scope, group);
    return fetch_add(&task->state, 0) & STATE_CANCELLED;
}

/* Makes `group` a hidden member of `parent`, with one member of its own. */
static void children_fill_group(struct task *group, struct task *owner, struct task *parent) {
    record_fill(group, KIND_GROUP, NULL, owner, NULL);
    ancestors_set_parent(group, parent);
    group->traits = TRAIT_HIDDEN;
    group_init(group);
    if (parent)
        group_enter(NULL, parent);
    group_enter(NULL, group);
}

struct task *children_group_of_one(struct task_thread *thread, struct task *parent) {
    struct task *group = store_take(thread, STORE_RECORD);
    if (!group)
        return NULL;
    children_fill_group(group, NULL, parent);
    store_relaxed(&group->marks, GROUP_OWNER_RETURNED | GROUP_IS_SHIELD);
    group_close(record_publish(group, PHASE_WAITING | STATE_WAS_LOCKED));
    return group;
}

struct task *children_group(void) {
    ASSERT(current_context->kind == CONTEXT_COROUTINE);
    struct parent_context *owner = CONTAINER_OF(current_context, struct parent_context, exec);
    const bool shielded = owner->exec.shielded;
    bobbin_task *handle = &owner->children[shielded ? CHILDREN_SHIELDED : CHILDREN_UNSHIELDED];
    if (handle->record)
        return task_of(*handle);
    struct task *task = context_task(&owner->exec);
    struct task *group = store_take(task_thread_in(pool_of(task)), STORE_RECORD);
    if (!group)
        return NULL;
    /* The coroutine counts as a member, so that a cancel cannot end the group while the coroutine
     * may still add to it. */
    children_fill_group(group, task, task_parent(task));
    *handle = record_publish(group, PHASE_WAITING | STATE_WAS_LOCKED | STATE_REFERENCE);
    if (!shielded) {
        children_link(group);
        if (children_publish(owner, group))
            hidden_group_cancel(group);
    }
    return group;
}

/* Makes the group a member of its grandparent too, and links it there. False if a lock is busy. */
static bool children_move_up(struct task *group, struct task *grandparent) {
    const uint64_t locked = task_lock_live(handle_of(group), 0, LOCK_OR_GIVE_UP);
    if (locked == LOCK_IS_BUSY)
        return false;
    const bool moves = group_try_unlink(group);
    if (moves && grandparent)
        group_enter(NULL, grandparent);
    if (moves)
        ancestors_set_parent(group, grandparent);
    task_unlock_pinned(group, locked);
    if (moves)
        children_link(group);
    return moves;
}

/* Moves the group up past hidden groups whose coroutines have returned. Otherwise, coroutines that
 * each start the next one and return would nest groups without limit. If it gives up, the
 * next coroutine's group moves further. */
static void children_skip_returned_owners(struct task *group) {
    for (struct task *parent; (parent = task_parent(group)) && (parent->traits & TRAIT_HIDDEN) &&
                              (load_acquire(&parent->marks) & GROUP_OWNER_RETURNED);) {
        if (task_has_cancel_flag(parent) || (load_relaxed(&parent->marks) & GROUP_IS_SHIELD) ||
            !children_move_up(group, task_parent(parent)))
            return;
        group_leave(parent, 1);
    }
}

void children_hand_over(struct parent_context *owner) {
    for (size_t which = 0; which < CHILD_GROUPS; which++) {
        const bobbin_task handle = owner->children[which];
        struct task *group = task_of(handle);
        if (!group)
            continue;
        /* The thread that cancelled the coroutine may not have reached the group yet. Cancel the
         * group now, so that the groups below it cannot move out of that thread's reach. */
        if (which == CHILDREN_UNSHIELDED && children_publish(owner, NULL))
            hidden_group_cancel(group);
        if ((load_relaxed(&group->group.members) & MEMBERS_COUNT) > 1) {
            if (which == CHILDREN_SHIELDED)
                children_link(group);
            children_skip_returned_owners(group);
            fetch_or(&group->marks, GROUP_OWNER_RETURNED);
            long_waits_recheck(&pool_of(group)->scheduler.long_waits);
        }
        handle_release(handle);
        group_leave(group, 1);
    }
}

bool children_cancel(struct parent_context *owner, struct children_stop *stop) {
    for (; stop->which < CHILD_GROUPS; stop->which++) {
        const bobbin_task handle = owner->children[stop->which];
        if (!handle.record)
            continue;
        if (cancel_walk_is_over(&stop->walk)) {
            if (stop->which == CHILDREN_UNSHIELDED)
                children_publish(owner, NULL);
            stop->walk = (struct cancel_walk){.next.handle = handle, .patience = LOCK_OR_GIVE_UP};
        }
        if (!cancel_walk_advance(&stop->walk, &(struct slice){0}))
            return false;
        group_leave(task_of(handle), 1);
    }
    return true;
}

enum subscription children_subscribe(struct parent_context *owner, struct waiter *waiter) {
    struct task *task = context_task(&owner->exec);
    store_relaxed(&task->waits_for, NULL);
    for (size_t which = 0; which < CHILD_GROUPS; which++) {
        bobbin_task *handle = &owner->children[which];
        if (!handle->record)
            continue;
        const enum subscription outcome =
            task_add_waiter(*handle, waiter, false, 0, LOCK_OR_GIVE_UP);
        if (outcome == SUBSCRIPTION_CHANGED) {
            coroutine_note_wait(task, handle->record, WAIT_NOTE_ENDLESS | WAIT_NOTE_STOPPING);
            long_waits_recheck(&pool_of(task)->scheduler.long_waits);
        }
        if (outcome != SUBSCRIPTION_TOO_LATE)
            return outcome;
        handle_release(*handle);
        handle->record = NULL;
    }
    return SUBSCRIPTION_TOO_LATE;
}
