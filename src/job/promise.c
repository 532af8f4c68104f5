/* The tasks that have no body: promises and groups. */
#include "group/cancel.h"
#include "job/launch.h"

bobbin_task bobbin_group(bobbin_pool *pool, const bobbin_options *options) {
    return task_make(&(struct task_request){
        .caller = "bobbin_group", .pool = pool, .kind = KIND_GROUP, .options = options});
}

bobbin_task bobbin_promise(bobbin_pool *pool, const bobbin_options *options) {
    const struct task_request request = {
        .caller = "bobbin_promise", .pool = pool, .kind = KIND_PROMISE, .options = options};
    bobbin_task failure;
    struct task *task = task_create(&request, &failure);
    if (!task)
        return failure;
    task->promise.on_last_release = task_cancel_soon;
    return task_launch(task, options);
}

#define PENDING_ERROR "a task cannot end as BOBBIN_PENDING"

int bobbin_resolve(bobbin_task promise, bobbin_result result) {
    static const char caller[] = "bobbin_resolve";
    turn_point(TURN_CALL);
    struct task *task = task_of(promise);
    if (!task)
        return promise.generation ? BOBBIN_CLOSED
                                  : fail_call(NULL, BOBBIN_INVALID, caller, "the handle is none");
    if (handle_is_stale(promise))
        return fail_stale(promise, caller);
    const bool is_promise = task->kind == KIND_PROMISE && !task->promise.on_cancel;
    if (!is_promise || result.status == BOBBIN_PENDING)
        return fail_call(pool_of(task), BOBBIN_INVALID, caller,
                         is_promise ? PENDING_ERROR : "the handle is not a promise");
    if (!task_advance(promise, PHASE_WAITING, PHASE_RUNNING, 0))
        return BOBBIN_CLOSED;
    task_end(task, result);
    return BOBBIN_OK;
}

bobbin_task bobbin_resolved(bobbin_pool *pool, bobbin_result result) {
    static const char caller[] = "bobbin_resolved";
    if (!pool || result.status == BOBBIN_PENDING)
        return handle_ended(
            fail_call(pool, BOBBIN_INVALID, caller, pool ? PENDING_ERROR : "the pool is NULL"));
    struct task *task = store_take(task_thread_in(pool), STORE_RECORD);
    if (!task)
        return handle_ended(fail_no_memory(pool, caller));
    record_fill(task, KIND_PROMISE, NULL, NULL, NULL);
    task_store_result(task, result);
    return record_publish(task, PHASE_DONE | STATE_REFERENCE);
}
