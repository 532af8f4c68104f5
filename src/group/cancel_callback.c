#include "group/cancel_callback.h"

#include "group/cancel.h"
#include "task/links.h"

/* Adds the callback to a locked task, and unlocks it. A task with a callback must be linked into
 * its parent, so that the parent's canceller visits it. */
static void hook_arm_and_unlock(bobbin_task handle, uint64_t locked, struct hook *hook) {
    struct task *task = task_of(handle);
    store_relaxed(&hook->called_by, NULL);
    hlist_push(&task->armed_hooks, &hook->link);
    bool parent_cancelled = false;
    if (state_phase(locked) != PHASE_DONE && !(locked & STATE_LINKED) && task_parent(task)) {
        fetch_add(&task->state, STATE_LINKED);
        parent_cancelled = !group_link(task);
    }
    if (!(locked & STATE_CANCELLED) && !parent_cancelled) {
        task_unlock(task, locked);
        return;
    }
    fetch_add(&task->state, STATE_REFERENCE);
    if (locked & STATE_CANCELLED) { /* it stays locked, so that no canceller is left calling it */
        hook_unlock_and_call(task, locked, hook);
    } else {
        task_unlock(task, locked);
        task_cancel(handle, 0);
        hooks_run(task);
    }
    long_waits_recheck(&pool_of(task)->scheduler.long_waits);
    handle_release(handle);
}

/* Under the task's lock. False if a thread is calling it. */
static bool hook_disarm(struct hook *hook) {
    if (hook->link.from)
        hlist_remove(&hook->link);
    return !load_acquire(&hook->called_by);
}

bool hook_attach(bobbin_task handle, struct hook *hook, enum lock_terms terms) {
    const uint64_t locked = task_lock(handle, terms, 0);
    if (locked)
        hook_arm_and_unlock(handle, locked, hook);
    return locked != 0;
}

void hook_detach(struct task *task, struct hook *hook) {
    for (unsigned turns = 0;; spin_wait(&turns)) {
        const uint64_t locked = hooks_lock(task);
        const bool is_free = hook_disarm(hook);
        task_unlock(task, locked);
        if (is_free)
            return;
    }
}

int bobbin_on_cancel(bobbin_task task, bobbin_callback fn, void *arg) {
    static const char caller[] = "bobbin_on_cancel";
    bobbin_pool *pool = task.record ? pool_of(task.record) : NULL;
    if (!fn)
        return fail_call(pool, BOBBIN_INVALID, caller, "the callback is NULL");
    if (!pool)
        return BOBBIN_OK;
    struct task_thread *thread = task_thread_in(pool);
    const uint64_t locked = task_lock(task, IF_HELD, 0);
    if (!locked)
        return fail_stale(task, caller);
    struct task_extras *extras = record_need_extras(thread, task_of(task));
    struct hook *hook = extras ? store_take(thread, STORE_CELL) : NULL;
    if (!hook) {
        task_unlock(task_of(task), locked);
        return fail_no_memory(pool, caller);
    }
    hook->fn = fn;
    hook->arg = arg;
    store_relaxed(&extras->has_hooks, 1);
    hook_index_add(&extras->hooks, hook);
    hook_arm_and_unlock(task, locked, hook);
    return BOBBIN_OK;
}

/* Under the task's lock. BOBBIN_PENDING if another thread is calling the callback, and
 * BOBBIN_INVALID if there is none. */
static int hook_remove(const struct task *task, bobbin_callback fn, const void *arg) {
    struct task_extras *extras = task_extras(task);
    struct hook **place = extras ? hook_index_find(&extras->hooks, fn, arg) : NULL;
    struct hook *hook = place ? *place : NULL;
    if (!hook)
        return BOBBIN_INVALID;
    /* A callback that removes itself must not wait for its own return. It is freed with the task.
     */
    if (!hook_disarm(hook))
        return load_relaxed(&hook->called_by) == &current_context ? BOBBIN_OK : BOBBIN_PENDING;
    hook_index_remove(place);
    store_give(hook, STORE_CELL);
    return BOBBIN_OK;
}

int bobbin_off_cancel(bobbin_task task, bobbin_callback fn, void *arg) {
    static const char caller[] = "bobbin_off_cancel";
    for (unsigned turns = 0; task.record; spin_wait(&turns)) {
        const uint64_t locked = task_lock(task, IF_HELD, 0);
        if (!locked)
            return fail_stale(task, caller);
        const int status = hook_remove(task_of(task), fn, arg);
        task_unlock(task_of(task), locked);
        if (status == BOBBIN_INVALID)
            return fail_call(pool_of(task.record), BOBBIN_INVALID, caller,
                             "the task has no such callback with that argument");
        if (status == BOBBIN_OK) {
            long_waits_recheck(&pool_of(task.record)->scheduler.long_waits);
            break;
        }
        step_thread_before_wait();
    }
    return BOBBIN_OK;
}
