#include "task/lock.h"

HOT_INLINE uint64_t lock_acquire(bobbin_task handle, enum lock_terms terms, uint64_t flags,
                                 enum lock_patience patience) {
    struct task *task = task_of(handle);
    uint64_t state = load_acquire(&task->state);
    for (struct spin spin = {0};;) {
        if (!(terms == IF_LIVE ? state_is_live(state, handle.generation)
                               : state_is_held(state, handle.generation)))
            return 0;
        const uint64_t locked = state | STATE_LOCKED | STATE_WAS_LOCKED | flags;
        if (LIKELY(!(state & STATE_LOCKED))) {
            if (compare_swap(&task->state, &state, locked))
                return locked;
            continue;
        }
        if (!spin_again(&spin, patience))
            return LOCK_IS_BUSY;
        state = load_acquire(&task->state);
    }
}

uint64_t task_lock(bobbin_task handle, enum lock_terms terms, uint64_t flags) {
    return lock_acquire(handle, terms, flags, LOCK_OR_WAIT);
}

uint64_t task_lock_live(bobbin_task handle, uint64_t flags, enum lock_patience patience) {
    return lock_acquire(handle, IF_LIVE, flags, patience);
}
