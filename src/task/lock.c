#include "task/lock.h"

#include "task/complete.h"

uint64_t task_lock(bobbin_task handle, enum lock_terms terms, uint64_t flags) {
    struct task *task = task_of(handle);
    uint64_t state = load_acquire(&task->state);
    for (unsigned turns = 0;;) {
        if (!(terms == IF_LIVE ? state_is_live(state, handle.generation)
                               : state_is_held(state, handle.generation)))
            return 0;
        const uint64_t locked = state | STATE_LOCKED | STATE_WAS_LOCKED | flags;
        if (state & STATE_LOCKED) {
            spin_wait(&turns);
            state = load_acquire(&task->state);
        } else if (compare_swap(&task->state, &state, locked)) {
            return locked;
        }
    }
}

void task_unlock(struct task *task, uint64_t locked_state) {
    uint64_t state = locked_state;
    while (!compare_swap(&task->state, &state, state & ~(uint64_t)STATE_LOCKED)) {
        if (state_phase(state) == PHASE_DONE && state_phase(locked_state) != PHASE_DONE) {
            task_settle_for_ender(task);
            return;
        }
    }
    if (state_phase(state) == PHASE_DONE && !(state & STATE_REFERENCES))
        task_dispose(task, state);
}

bool task_subscribe(bobbin_task handle, struct waiter *waiter, uint64_t flags) {
    const uint64_t locked = task_lock(handle, IF_LIVE, flags);
    if (locked) {
        hlist_push(&task_of(handle)->waiters, &waiter->link);
        task_unlock(task_of(handle), locked);
    }
    return locked != 0;
}

bool task_unsubscribe(bobbin_task handle, struct waiter *waiter) {
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return false;
    const bool was_on = waiter->link.from != NULL;
    if (was_on)
        hlist_remove(&waiter->link);
    task_unlock(task_of(handle), locked);
    return was_on;
}
