#include "loop/children.h"

#include "group/ancestors.h"
#include "group/group.h"
#include "task/handle.h"

/* Puts a group that we hold open where its parent's cancel reaches it. */
static void children_link(struct task *scope) {
    if (!task_parent(scope))
        return;
    const uint64_t locked = task_lock(handle_of(scope), IF_LIVE, STATE_LINKED);
    const bool linked = group_link(scope);
    task_unlock(scope, locked);
    if (!linked)
        task_cancel(handle_of(scope), 0);
}

/* Tells whoever cancels the coroutine where its children are. True if that has happened already. */
static bool children_announce(struct task *task, struct task *scope) {
    const uint64_t locked = task_lock_pinned(task);
    task->coroutine.scope = scope;
    task_unlock(task, locked);
    return locked & STATE_CANCELLED;
}

struct task *children_group(void) {
    struct coroutine *coroutine = coroutine_of(current_context);
    bobbin_task *handle =
        &coroutine->children[coroutine->shielded ? CHILDREN_SHIELDED : CHILDREN_OPEN];
    if (handle->record)
        return task_of(*handle);
    struct task_thread *thread = task_thread_in(coroutine->loop->pool);
    struct task *scope = store_take(thread, STORE_RECORD);
    if (!scope)
        return NULL;
    struct task *owner = coroutine_task(coroutine);
    record_fill(scope, KIND_GROUP, NULL, owner, NULL);
    ancestors_set_parent(scope, task_parent(owner));
    scope->traits = TRAIT_HIDDEN;
    group_init(scope);
    if (task_parent(scope))
        group_enter(NULL, task_parent(scope));
    /* The coroutine counts as a member, so that a cancel cannot end the group while it may add. */
    group_enter(NULL, scope);
    *handle = record_publish(scope, PHASE_WAITING | STATE_WAS_LOCKED | STATE_REFERENCE);
    if (!coroutine->shielded) {
        children_link(scope);
        if (children_announce(owner, scope))
            task_cancel(*handle, 0);
    }
    return scope;
}

/* Coroutines that each start the next and return would otherwise nest groups without end. */
static void children_skip_retired_parents(struct task *scope) {
    for (struct task *parent; (parent = task_parent(scope)) && (parent->traits & TRAIT_HIDDEN) &&
                              (load_acquire(&parent->marks) & GROUP_OWNER_RETURNED);) {
        struct task *grandparent = task_parent(parent);
        if (task_has_cancel_flag(parent))
            return;
        if (grandparent)
            group_enter(NULL, grandparent);
        const uint64_t locked = task_lock_pinned(scope);
        group_unlink(scope);
        ancestors_set_parent(scope, grandparent);
        task_unlock(scope, locked);
        children_link(scope);
        group_leave(parent, 1);
    }
}

void children_retire(struct coroutine *coroutine) {
    for (size_t which = 0; which < CHILD_GROUPS; which++) {
        const bobbin_task handle = coroutine->children[which];
        struct task *scope = task_of(handle);
        if (!scope)
            continue;
        /* Its canceller may be slow to come down, and groups below must not move out of reach. */
        if (which == CHILDREN_OPEN && children_announce(coroutine_task(coroutine), NULL))
            task_cancel(handle, 0);
        if ((load_relaxed(&scope->group.members) & MEMBERS_COUNT) > 1) {
            if (which == CHILDREN_SHIELDED)
                children_link(scope);
            children_skip_retired_parents(scope);
            fetch_or(&scope->marks, GROUP_OWNER_RETURNED);
        }
        handle_release(handle);
        group_leave(scope, 1);
    }
}

void children_cancel(struct coroutine *coroutine) {
    for (size_t which = 0; which < CHILD_GROUPS; which++) {
        const bobbin_task handle = coroutine->children[which];
        if (!handle.record)
            continue;
        if (which == CHILDREN_OPEN)
            children_announce(coroutine_task(coroutine), NULL);
        task_cancel(handle, 0);
        group_leave(task_of(handle), 1);
    }
}

bool children_subscribe(struct coroutine *coroutine, struct waiter *waiter) {
    for (size_t which = 0; which < CHILD_GROUPS; which++) {
        bobbin_task *handle = &coroutine->children[which];
        if (handle->record && task_subscribe(*handle, waiter, 0))
            return true;
        handle_release(*handle);
        handle->record = NULL;
    }
    return false;
}
