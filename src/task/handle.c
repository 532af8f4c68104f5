#include "task/handle.h"

#include "task/exception.h"

bobbin_result handle_peek(bobbin_task handle, uint64_t flags, bool *stale) {
    struct task *task = task_of(handle);
    *stale = false;
    if (!task)
        return handle_result(handle);
    for (uint64_t state = load_acquire(&task->state); state_is_held(state, handle.generation);) {
        if (state_phase(state) != PHASE_DONE)
            return bobbin_fail(BOBBIN_PENDING);
        const bobbin_result result = result_for_c(task_result(task));
        if (flags & ~state && status_is_failure(result.status)) {
            if (compare_swap(&task->state, &state, state | flags))
                return result;
            continue;
        }
        /* With a borrowed handle the record may have been reused during the reads above. Pairs with
         * the fence in task_store_result. */
        fence_acquire();
        if (state_generation(load_relaxed(&task->state)) != handle.generation)
            break;
        return result;
    }
    *stale = true;
    return bobbin_fail(BOBBIN_STALE);
}

bool handle_retain(bobbin_task handle) {
    atomic_u64 *word = &task_of(handle)->state;
    for (uint64_t state = load_relaxed(word); state_is_held(state, handle.generation);)
        if (compare_swap(word, &state, state + STATE_REFERENCE))
            return true;
    return false;
}

bobbin_task bobbin_retain(bobbin_task task) {
    if (!task.record)
        return task;
    atomic_u64 *word = &task_of(task)->state;
    uint64_t state = load_relaxed(word);
    do {
        if (!state_is_held(state, task.generation))
            return handle_ended(fail_stale(task, "bobbin_retain"));
        /* The last 65,536 are kept for the library's own brief references. */
        if ((state & STATE_REFERENCES) > STATE_REFERENCES - 65536 * STATE_REFERENCE)
            return handle_ended(fail_call(pool_of(task.record), BOBBIN_NO_MEMORY, "bobbin_retain",
                                          "the task already has four million references"));
    } while (!compare_swap(word, &state, state + STATE_REFERENCE));
    return task;
}

static bobbin_result peek_for(bobbin_task task, const char *caller) {
    bool stale;
    const bobbin_result result = handle_peek(task, 0, &stale);
    if (stale)
        fail_stale(task, caller);
    turn_point(result.status == BOBBIN_PENDING ? TURN_POLL : TURN_CHECK);
    return result;
}

bobbin_result bobbin_peek(bobbin_task task) {
    return peek_for(task, "bobbin_peek");
}

bool bobbin_done(bobbin_task task) {
    return peek_for(task, "bobbin_done").status != BOBBIN_PENDING;
}
