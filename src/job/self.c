#include "job/self.h"

#include "base/clock.h"
#include "group/group.h"

static struct task *context_need_record(struct exec_context *context) {
    struct task *task = context_task(context);
    if (task || !context->parent)
        return task;
    task = store_take(task_thread_in(pool_of(context->parent)), STORE_RECORD);
    if (!task)
        return NULL;
    record_fill(task, KIND_JOB, NULL, NULL, context->parent);
    task->created_ms = clock_coarse_ms();
    record_publish(task, PHASE_RUNNING | STATE_FAILURE_SEEN);
    /* Forks of one job share its context, and may get here together. The loser ends its record. */
    void *winner = NULL;
    if (compare_swap(&context->task, &winner, task))
        return task;
    group_enter(NULL, context->parent);
    task_end(task, bobbin_ok());
    return winner;
}

struct task *context_record(void) {
    struct exec_context *unshielded = context_unshielded(current_context);
    struct task *task = context_need_record(unshielded);
    if (task && unshielded != current_context)
        store_release(&current_context->task, task);
    return task;
}

bobbin_task bobbin_self(void) {
    struct task *task = context_record();
    if (!task)
        return handle_ended(current_context->parent ? fail_no_memory(NULL, "bobbin_self")
                                                    : BOBBIN_OK);
    uint64_t state = load_relaxed(&task->state);
    while (!(state & STATE_LENT) && !compare_swap(&task->state, &state, state | STATE_LENT)) {
    }
    return handle_of(task);
}
