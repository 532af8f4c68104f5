#include "group/group.h"

#include "group/ancestors.h"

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

void decrements_flush(struct task_thread *thread) {
    const uint64_t deferred_decrements = thread->deferred_decrements;
    thread->deferred_decrements = 0;
    if (deferred_decrements)
        group_leave(thread->deferred_group, deferred_decrements);
}

void bobbin_close(bobbin_task group) {
    if (handle_is_stale(group))
        fail_stale(group, "bobbin_close");
    else if (group.record && task_of(group)->kind != KIND_GROUP)
        fail_no_group(group, "bobbin_close");
    else if (group.record)
        group_close(group);
}
