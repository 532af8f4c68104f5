#include "group/group.h"

#include "group/ancestors.h"
#include "task/complete.h"
#include "task/handle.h"

#include <stdio.h>

void group_init(struct task *group) {
    task_store_result(group, bobbin_ok());
    store_relaxed(&group->marks, 0);
    store_relaxed(&group->group.members, ~handle_of(group).generation * STATE_GENERATION);
}

static int fail_no_group(bobbin_task handle, const char *caller) {
    return fail_call(pool_of(handle.record), BOBBIN_INVALID, caller, "the handle is not a group");
}

int group_admit(struct task_thread *thread, bobbin_task group, const char *caller) {
    struct task *task = task_of(group);
    uint64_t members = load_acquire(&task->group.members);
    for (;;) {
        const uint64_t state = load_acquire(&task->state);
        if (!state_is_held(state, group.generation))
            return fail_stale(group, caller);
        if (task->kind != KIND_GROUP)
            return fail_no_group(group, caller);
        if (state & STATE_CANCELLED)
            return BOBBIN_CANCELLED;
        if ((members & MEMBERS_COUNT) >= MEMBERS_COUNT / 2)
            return fail_call(pool_of(task), BOBBIN_NO_MEMORY, caller,
                             "the group already has a billion members");
        if (members & MEMBERS_CLOSED) {
            if (!group_encloses(task, current_context->parent))
                return fail_call(pool_of(task), BOBBIN_CLOSED, caller,
                                 "the group is closed, and only its members may add to it");
            group_enter(thread, task);
            return BOBBIN_OK;
        }
        if (compare_swap(&task->group.members, &members, members + 1))
            return BOBBIN_OK;
    }
}

static void group_end_into(struct task *group, struct completion_list *completions) {
    bobbin_result result = task_result(group);
    if (result.status == BOBBIN_OK && task_has_cancel_flag(group))
        result.status = BOBBIN_CANCELLED;
    completions_add(completions, group, result);
}

void group_leave_into(struct task *group, uint64_t count, struct completion_list *completions) {
    if ((uint32_t)(fetch_sub(&group->group.members, count) - count) == MEMBERS_CLOSED)
        group_end_into(group, completions);
}

void group_leave(struct task *group, uint64_t count) {
    struct completion_list completions = {NULL, NULL};
    group_leave_into(group, count, &completions);
    completions_run(&completions);
}

void decrements_flush(struct task_thread *thread) {
    const uint64_t deferred_decrements = thread->deferred_decrements;
    thread->deferred_decrements = 0;
    if (deferred_decrements)
        group_leave(thread->deferred_group, deferred_decrements);
}

void group_close(bobbin_task group) {
    atomic_u64 *word = &task_of(group)->group.members;
    uint64_t members = load_relaxed(word);
    do {
        if (state_generation(~members) != group.generation || (members & MEMBERS_CLOSED) ||
            !handle_is_live(group))
            return;
    } while (!compare_swap(word, &members, members | MEMBERS_CLOSED));
    if (!(members & MEMBERS_COUNT)) {
        struct completion_list completions = {NULL, NULL};
        group_end_into(task_of(group), &completions);
        completions_run(&completions);
    }
}

bool group_pin(struct task *group, uint64_t closed) {
    uint64_t members = load_relaxed(&group->group.members);
    while ((uint32_t)members != MEMBERS_CLOSED)
        if (compare_swap(&group->group.members, &members, (members + 1) | closed))
            return true;
    return false;
}

/* A name is borrowed only until its task is gone, and the group's report comes later. */
static void group_name_first_failed(struct task *group, const struct task *member) {
    const char *name = member->kind == KIND_GROUP && member->group.first_failed
                           ? member->group.first_failed
                           : member->name;
    if (name &&
        (group->group.first_failed = store_take(task_thread_in(pool_of(group)), STORE_CELL)))
        snprintf(group->group.first_failed, CELL_SIZE, "%s", name);
}

bool group_record_failure(struct task *parent, const struct task *member, bobbin_result result) {
    /* A live coroutine answers for its own children. */
    for (; parent && (parent->traits & TRAIT_HIDDEN); parent = task_parent(parent))
        if (!(load_acquire(&parent->marks) & GROUP_OWNER_RETURNED))
            return false;
    uint32_t none = BOBBIN_OK;
    if (!parent || !compare_swap(&parent->status, &none, (uint32_t)result.status))
        return false;
    store_relaxed(&parent->value, (uint64_t)result.value.i);
    if (member)
        group_name_first_failed(parent, member);
    return true;
}

bool group_link(struct task *task) {
    struct task *parent = task_parent(task);
    const uint64_t locked = task_lock_pinned(parent);
    if (!(locked & STATE_CANCELLED))
        hlist_push(&parent->group.children, &task->in_parent);
    task_unlock(parent, locked);
    return !(locked & STATE_CANCELLED);
}

void group_unlink(struct task *task) {
    struct task *parent = task_parent(task);
    if (!parent)
        return;
    const uint64_t locked = task_lock_pinned(parent);
    if (task->in_parent.from)
        hlist_remove(&task->in_parent);
    task_unlock(parent, locked);
}

bobbin_task group_take_child(struct task *group, struct hlist_node *const *chain,
                             bobbin_pool **kept) {
    bobbin_task child = {NULL, 0};
    const uint64_t locked = task_lock_pinned(group);
    if (*chain) {
        child = handle_of(CONTAINER_OF(*chain, struct task, in_parent));
        *kept = pool_retain_if_foreign(group, child.record);
        hlist_remove(*chain);
    }
    task_unlock(group, locked);
    return child;
}

void bobbin_close(bobbin_task group) {
    if (handle_is_stale(group))
        fail_stale(group, "bobbin_close");
    else if (group.record && task_of(group)->kind != KIND_GROUP)
        fail_no_group(group, "bobbin_close");
    else if (group.record)
        group_close(group);
}
