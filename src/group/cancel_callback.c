#include "group/cancel_callback.h"

#include "group/cancel.h"
#include "group/group.h"
#include "task/handle.h"

bool hook_attach(bobbin_task handle, struct hook *hook, enum lock_terms terms) {
    struct task *task = task_of(handle);
    const uint64_t locked = task_lock(handle, terms, 0);
    if (!locked)
        return false;
    hook->called_by = NULL;
    hlist_push(&task->armed_hooks, &hook->link);
    bool parent_cancelled = false;
    if (state_phase(locked) != PHASE_DONE && !(locked & STATE_LINKED) && task_parent(task)) {
        fetch_add(&task->state, STATE_LINKED);
        parent_cancelled = !group_link(task);
    }
    const bool is_due = parent_cancelled || (locked & STATE_CANCELLED);
    if (is_due)
        fetch_add(&task->state, STATE_REFERENCE);
    task_unlock(task, locked);
    if (parent_cancelled)
        task_cancel(handle, 0);
    if (is_due) {
        hooks_run(task);
        handle_release(handle);
    }
    return true;
}

void hook_detach(struct task *task, struct hook *hook) {
    for (unsigned turns = 0;; spin_wait(&turns)) {
        const uint64_t locked = hooks_lock(task);
        const bool is_free = !hook->called_by;
        if (is_free)
            hlist_remove(&hook->link);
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
    struct hook *hook = store_take(task_thread_in(pool), STORE_CELL);
    if (!hook)
        return fail_no_memory(pool, caller);
    hook->fn = fn;
    hook->arg = arg;
    if (hook_attach(task, hook, IF_HELD))
        return BOBBIN_OK;
    store_give(hook, STORE_CELL);
    return fail_stale(task, caller);
}

static struct hook *hook_find(struct hlist_node *link, bobbin_callback fn, const void *arg) {
    for (; link; link = link->next) {
        struct hook *hook = CONTAINER_OF(link, struct hook, link);
        if (hook->fn == fn && hook->arg == arg)
            return hook;
    }
    return NULL;
}

int bobbin_off_cancel(bobbin_task task, bobbin_callback fn, void *arg) {
    static const char caller[] = "bobbin_off_cancel";
    struct task *record = task_of(task);
    for (unsigned turns = 0; record; spin_wait(&turns)) {
        const uint64_t locked = task_lock(task, IF_HELD, 0);
        if (!locked)
            return fail_stale(task, caller);
        struct hook *hook = hook_find(record->armed_hooks, fn, arg);
        if (!hook)
            hook = hook_find(record->spent_hooks, fn, arg);
        const void *called_by = hook ? hook->called_by : NULL;
        if (hook && !called_by)
            hlist_remove(&hook->link);
        task_unlock(record, locked);
        if (!hook)
            return fail_call(pool_of(record), BOBBIN_INVALID, caller,
                             "the task has no such callback with that argument");
        if (!called_by)
            store_give(hook, STORE_CELL);
        /* A callback that removes itself must not wait for its own return. */
        if (!called_by || called_by == &current_context)
            break;
    }
    return BOBBIN_OK;
}
