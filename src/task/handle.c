#include "task/handle.h"

#include "group/cancel.h"
#include "group/group.h"
#include "task/complete.h"

bobbin_result handle_peek(bobbin_task handle, uint64_t flags, bool *stale) {
    struct task *task = task_of(handle);
    *stale = false;
    if (!task)
        return handle_result(handle);
    for (uint64_t state = load_acquire(&task->state); state_is_held(state, handle.generation);) {
        if (state_phase(state) != PHASE_DONE)
            return bobbin_fail(BOBBIN_PENDING);
        const bobbin_result result = task_result(task);
        if (flags & ~state && status_is_failure(result.status)) {
            if (compare_swap(&task->state, &state, state | flags))
                return result;
            continue;
        }
        /* A borrower's record can be reused while it reads. */
        fence_acquire();
        if (state_generation(load_relaxed(&task->state)) != handle.generation)
            break;
        return result;
    }
    *stale = true;
    return bobbin_fail(BOBBIN_STALE);
}

HOT_INLINE bool state_is_owned(uint64_t state, uint64_t generation) {
    return state_generation(state) == generation && (state & STATE_REFERENCES);
}

HOT_INLINE bool state_has_one_reference(uint64_t state) {
    return (state & STATE_REFERENCES) == STATE_REFERENCE;
}

HOT_INLINE void handle_dispose_if_last(struct task *task, uint64_t state) {
    if (!(state & (STATE_REFERENCES | STATE_PHASE | STATE_LOCKED)))
        task_dispose(task, state);
}

bool handle_take(bobbin_task handle, bobbin_result *result) {
    struct task *task = task_of(handle);
    if (!task) {
        *result = handle_result(handle);
        return true;
    }
    uint64_t state = load_acquire(&task->state);
    uint64_t taken;
    do {
        if (!state_is_owned(state, handle.generation))
            return false;
        *result = task_result(task);
        taken = (state - STATE_REFERENCE) | STATE_TAKEN | STATE_FAILURE_SEEN;
    } while (!compare_swap(&task->state, &state, taken));
    handle_dispose_if_last(task, taken);
    return true;
}

/* Nobody is left who could resolve the promise or close the group. */
static void handle_abandon(bobbin_task handle) {
    if (task_of(handle)->kind == KIND_PROMISE)
        task_cancel(handle, 0);
    else if (task_of(handle)->kind == KIND_GROUP)
        group_close(handle);
}

/* A caller who has seen the task end expects its drop or report to be over when the release is. */
static bool release_must_dispose(const struct task *task, uint64_t state) {
    return (state & (STATE_PHASE | STATE_LOCKED)) == STATE_LOCKED &&
           (task->drop_result || status_is_failure(task_result(task).status));
}

bool handle_release(bobbin_task handle) {
    struct task *task = task_of(handle);
    if (!task)
        return true;
    bool abandoned = false;
    unsigned turns = 0;
    for (uint64_t state = load_acquire(&task->state); state_is_owned(state, handle.generation);) {
        const bool is_last = state_has_one_reference(state);
        if (is_last && !abandoned && state_phase(state) == PHASE_WAITING) {
            handle_abandon(handle);
            abandoned = true;
            state = load_acquire(&task->state);
        } else if (is_last && release_must_dispose(task, state)) {
            spin_wait(&turns);
            state = load_acquire(&task->state);
        } else if (compare_swap(&task->state, &state, state - STATE_REFERENCE)) {
            handle_dispose_if_last(task, state - STATE_REFERENCE);
            return true;
        }
    }
    return false;
}

void bobbin_release(bobbin_task task) {
    if (!handle_release(task))
        fail_stale(task, "bobbin_release");
}

bobbin_task bobbin_retain(bobbin_task task) {
    if (!task.record)
        return task;
    atomic_u64 *word = &task_of(task)->state;
    uint64_t state = load_relaxed(word);
    do {
        if (!state_is_held(state, task.generation))
            return handle_ended(fail_stale(task, "bobbin_retain"));
        /* The last few are for the library, which takes one now and then for a moment. */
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
    return result;
}

bobbin_result bobbin_peek(bobbin_task task) {
    return peek_for(task, "bobbin_peek");
}

bool bobbin_done(bobbin_task task) {
    return peek_for(task, "bobbin_done").status != BOBBIN_PENDING;
}
