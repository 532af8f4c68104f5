#include "wait/uninterruptible.h"

#include "group/ancestors.h"
#include "task/members.h"
#include "wait/wait.h"

/* Whether `owner` is a coroutine that `task` descends from. A stopping owner waits for `task`. */
static bool task_descends_from(const struct task *task, const struct task *owner) {
    struct ancestor_iterator ancestors = {task_parent(task), false};
    while (ancestors.at && !((ancestors.at->traits & TRAIT_HIDDEN) && ancestors.at->arg == owner &&
                             !(load_relaxed(&ancestors.at->marks) & GROUP_OWNER_RETURNED)))
        ancestors_step(&ancestors);
    ancestors_end(&ancestors);
    return ancestors.at != NULL;
}

/* If the task is a coroutine of this thread in such a wait, returns the task that it awaits. */
static struct task *task_awaited_uninterruptibly(struct task *task) {
    const uint64_t locked = task_lock(handle_of(task), IF_LIVE, 0);
    if (!locked)
        return NULL;
    const bool is_awaiting = task_is_own_coroutine(task) && state_phase(locked) == PHASE_RUNNING &&
                             task->coroutine.running &&
                             task->coroutine.running->wait_is_uninterruptible;
    task_unlock(task, locked);
    return is_awaiting ? load_relaxed(&task->waits_for) : NULL;
}

bool uninterruptible_would_deadlock(bobbin_task handle) {
    enum { LONGEST_CYCLE = 256 };
    const struct task *waiter = context_task(current_context);
    struct task *target = handle_is_live(handle) ? task_of(handle) : NULL;
    for (unsigned steps = 0; target && steps < LONGEST_CYCLE; steps++) {
        if (target == waiter ||
            (target->kind == KIND_COROUTINE && task_descends_from(waiter, target)))
            return true;
        target = task_awaited_uninterruptibly(target);
    }
    return false;
}

/* The lock keeps the task's parent from ending while its flag is read. */
static bool task_is_ended_or_cancelled(bobbin_task handle) {
    const uint64_t locked = handle.record ? task_lock(handle, IF_LIVE, 0) : 0;
    if (!locked)
        return true;
    const bool is_cancelled = task_is_cancelled(task_of(handle));
    task_unlock(task_of(handle), locked);
    return is_cancelled;
}

void uninterruptible_wait(bobbin_task handle) {
    struct coroutine *coroutine = coroutine_of(current_context);
    struct task *task = coroutine_task(coroutine);
    struct wait_state wait;
    wait_begin(&wait, NULL, NULL);
    while (handle_is_live(handle) && wait_subscribe(&wait, handle)) {
        coroutine_note_wait(task, handle.record, WAIT_NOTE_ENDLESS | WAIT_NOTE_SHIELDED);
        long_waits_recheck(&pool_of(task)->scheduler.long_waits);
        suspend_uninterruptibly(coroutine);
        store_relaxed(&task->waits_for, NULL);
    }
}

bool uninterruptible_await_after_stop(bobbin_task handle) {
    struct coroutine *coroutine = coroutine_of(current_context);
    if (current_context->kind != CONTEXT_COROUTINE ||
        (running_generator && coroutine_is_ending_generator(coroutine)) ||
        !task_is_ended_or_cancelled(handle) || uninterruptible_would_deadlock(handle) ||
        !coroutine_admit_wait_after_stop(coroutine))
        return false;
    uninterruptible_wait(handle);
    return true;
}
