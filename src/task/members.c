#include "task/members.h"

#include "task/exception.h"
#include "task/handle.h"
#include "task/links.h"

#include <stdio.h>

void group_init(struct task *group) {
    task_store_result(group, bobbin_ok());
    store_relaxed(&group->marks, 0);
    store_relaxed(&group->link_requests, NULL);
    struct task *parent = task_parent(group);
    group->group.depth = parent ? parent->group.depth + 1 : 0;
    if (parent && !(load_relaxed(&parent->marks) & GROUP_HAS_GROUPS))
        fetch_or(&parent->marks, GROUP_HAS_GROUPS);
    store_relaxed(&group->group.members, ~handle_of(group).generation * STATE_GENERATION);
}

static void group_end_into(struct task *group, struct completion_list *completions) {
    group_serve_requests(group);
    bobbin_result result = task_result(group);
    if (result.status == BOBBIN_OK && task_has_cancel_flag(group))
        result.status = BOBBIN_CANCELLED;
    completions_add(completions, group, result);
}

void group_leave_into(struct task *group, uint64_t count, struct completion_list *completions) {
    const uint64_t members = fetch_sub(&group->group.members, count);
    ASSERT((members & MEMBERS_COUNT) >= count);
    if ((uint32_t)(members - count) == MEMBERS_CLOSED)
        group_end_into(group, completions);
}

void group_close_into(bobbin_task group, struct completion_list *completions) {
    atomic_u64 *word = &task_of(group)->group.members;
    uint64_t members = load_relaxed(word);
    do {
        if (state_generation(~members) != group.generation || (members & MEMBERS_CLOSED) ||
            !handle_is_live(group))
            return;
    } while (!compare_swap(word, &members, members | MEMBERS_CLOSED));
    if (!(members & MEMBERS_COUNT))
        group_end_into(task_of(group), completions);
}

bool group_pin(struct task *group, uint64_t closed) {
    uint64_t members = load_relaxed(&group->group.members);
    while ((uint32_t)members != MEMBERS_CLOSED)
        if (compare_swap(&group->group.members, &members, (members + 1) | closed))
            return true;
    return false;
}

/* The name is copied, since the member may be gone by the time that the group is reported. */
static void group_name_first_failed(struct task *group, const struct task *member) {
    const char *name = member->kind == KIND_GROUP && member->group.first_failed
                           ? member->group.first_failed
                           : member->name;
    if (name &&
        (group->group.first_failed = store_take(task_thread_in(pool_of(group)), STORE_CELL)))
        snprintf(group->group.first_failed, CELL_SIZE, "%s", name);
}

bool group_record_failure(struct task *parent, const struct task *member, bobbin_result result) {
    /* While a coroutine runs, its children's failures are for it to await, and go no further. */
    for (; parent && (parent->traits & TRAIT_HIDDEN); parent = task_parent(parent))
        if (!(load_acquire(&parent->marks) & GROUP_OWNER_RETURNED))
            return false;
    uint32_t none = BOBBIN_OK;
    if (!parent || !compare_swap(&parent->status, &none, (uint32_t)result.status))
        return false;
    store_relaxed(&parent->value, (uint64_t)result_shared(result).value.i);
    if (member)
        group_name_first_failed(parent, member);
    return true;
}
