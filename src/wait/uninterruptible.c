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

/* As task_lock with IF_LIVE. If it gives up, the coroutine suspends until its loop's next
 * update or poll, and then this returns LOCK_IS_BUSY. */
static uint64_t task_lock_or_suspend(bobbin_task handle, enum lock_patience patience) {
    const uint64_t locked = task_lock_live(handle, 0, patience);
    if (locked == LOCK_IS_BUSY) {
        delivery_stall(coroutine_of(current_context));
        suspend_uninterruptibly(coroutine_of(current_context));
    }
    return locked;
}

/* If the locked task is a coroutine of this thread in such a wait, returns the task that it awaits.
 */
static struct task *task_awaited_uninterruptibly(const struct task *task, uint64_t locked) {
    const bool is_awaiting = task_is_own_coroutine(task) && state_phase(locked) == PHASE_RUNNING &&
                             task->coroutine.running &&
                             task->coroutine.running->wait_is_uninterruptible;
    return is_awaiting ? load_relaxed(&task->waits_for) : NULL;
}

/* BOBBIN_DEADLOCK or BOBBIN_OK; or BOBBIN_PENDING if it has suspended, and must start again. */
static int uninterruptible_find_cycle(bobbin_task handle, enum lock_patience patience) {
    enum { LONGEST_CYCLE = 256 };
    const struct task *waiter = context_task(current_context);
    struct task *target = handle_is_live(handle) ? task_of(handle) : NULL;
    for (unsigned steps = 0; target && target->kind == KIND_COROUTINE && steps < LONGEST_CYCLE;
         steps++) {
        if (target == waiter || task_descends_from(waiter, target))
            return BOBBIN_DEADLOCK;
        const uint64_t locked = task_lock_or_suspend(handle_of(target), patience);
        if (!locked || locked == LOCK_IS_BUSY)
            return locked ? BOBBIN_PENDING : BOBBIN_OK;
        struct task *awaited = task_awaited_uninterruptibly(target, locked);
        task_unlock(target, locked);
        target = awaited;
    }
    return BOBBIN_OK;
}

bool uninterruptible_would_deadlock(bobbin_task handle, enum lock_patience patience) {
    int status;
    while ((status = uninterruptible_find_cycle(handle, patience)) == BOBBIN_PENDING) {
    }
    return status == BOBBIN_DEADLOCK;
}

/* The lock keeps the task's parent from ending while its flag is read. */
static bool task_is_ended_or_cancelled(bobbin_task handle) {
    uint64_t locked = 0;
    while (handle.record &&
           (locked = task_lock_or_suspend(handle, LOCK_OR_GIVE_UP)) == LOCK_IS_BUSY) {
    }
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
    if (current_context->kind != CONTEXT_COROUTINE || !coroutine_may_suspend() ||
        !task_is_ended_or_cancelled(handle) ||
        uninterruptible_would_deadlock(handle, LOCK_OR_GIVE_UP) ||
        !coroutine_admit_wait_after_stop(coroutine))
        return false;
    uninterruptible_wait(handle);
    return true;
}
