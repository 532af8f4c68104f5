#include "group/cancel_callback.h"

#include "group/cancel.h"
#include "group/group.h"
#include "task/handle.h"

/* The caller has a reference, or is the task's body. */
static uint64_t hooks_lock(struct task *task) {
    const uint64_t locked = task_lock(handle_of(task), IF_LIVE, 0);
    return locked ? locked : task_lock(handle_of(task), IF_HELD, 0);
}

void hooks_run(struct task *task) {
    uint64_t locked = hooks_lock(task);
    while (task->armed_hooks) {
        struct hook *hook = CONTAINER_OF(task->armed_hooks, struct hook, link);
        hlist_remove(&hook->link);
        hlist_push(&task->spent_hooks, &hook->link);
        hook->called_by = &current_context;
        task_unlock(task, locked);
        callback_run(hook->fn, hook->arg);
        locked = hooks_lock(task);
        hook->called_by = NULL;
    }
    task_unlock(task, locked);
}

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

static void hook_chain_free(struct hlist_node *link) {
    while (link) {
        struct hlist_node *next = link->next;
        store_give(CONTAINER_OF(link, struct hook, link), STORE_CELL);
        link = next;
    }
}

void hooks_free(struct task *task) {
    hook_chain_free(task->armed_hooks);
    hook_chain_free(task->spent_hooks);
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
        /* A callback that takes itself off cannot wait for itself. */
        if (!called_by || called_by == &current_context)
            break;
    }
    return BOBBIN_OK;
}
