/* Cancels a task and waits for its end, for code that cannot go on until then: a destructor. */
#include "wait/await.h"
#include "wait/deadlock.h"
#include "wait/uninterruptible.h"
#include "wait/wait.h"

static const char cancel_and_wait_name[] = "bobbin_cancel_and_wait";

static int cancel_and_wait_in_coroutine(bobbin_task task) {
    /* It must not suspend before the cancel, or the task could run on while its owner is freed. */
    if (uninterruptible_would_deadlock(task, LOCK_OR_WAIT))
        return fail_call(NULL, BOBBIN_DEADLOCK, cancel_and_wait_name,
                         "once it is cancelled, the task cannot end before the caller has");
    task_cancel(task, 0);
    if (!handle_is_live(task))
        return BOBBIN_OK;
    const int status = wait_check_allowed(NULL, cancel_and_wait_name);
    if (!status)
        uninterruptible_wait(task);
    return status;
}

static bool context_is_above_coroutine(const struct exec_context *context) {
    while (context && context->kind < CONTEXT_CLEANUP)
        context = context->outer;
    return context != NULL;
}

/* A callback's other waits do not unwind coroutines. This one does if no coroutine is running,
 * because a task's `arg` may own a coroutine, which its drop_arg then has to end. */
static int cancel_and_wait_in_callback(bobbin_task task) {
    if (context_is_above_coroutine(current_context))
        return deadlock_is_own_coroutine(task)
                   ? fail_call(pool_of(task.record), BOBBIN_DEADLOCK, cancel_and_wait_name,
                               "a callback cannot unwind a coroutine while another one is running")
                   : await_ended(task, true, cancel_and_wait_name);
    struct exec_context plain;
    context_begin(&plain, CONTEXT_PLAIN, NULL, NULL, NULL);
    const int status = await_ended(task, true, cancel_and_wait_name);
    context_end(&plain);
    return status;
}

int bobbin_cancel_and_wait(bobbin_task task) {
    const int status = await_prepare(task, cancel_and_wait_name);
    if (status || !handle_is_live(task))
        return status;
    if (current_context->kind == CONTEXT_COROUTINE)
        return cancel_and_wait_in_coroutine(task);
    task_cancel(task, 0);
    return current_context->kind == CONTEXT_CALLBACK && thread_loops
               ? cancel_and_wait_in_callback(task)
               : await_ended(task, true, cancel_and_wait_name);
}
