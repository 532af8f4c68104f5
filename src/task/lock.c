#include "task/lock.h"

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
