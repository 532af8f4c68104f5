/* Tells a thread what it is to a pool, and sets how many of the pool's threads run at once. */
#include "sched/scheduler.h"
#include "task/context.h"
#include "task/error.h"

#include <limits.h>

static bobbin_pool *pool_of_role(const struct thread_role *role) {
    return CONTAINER_OF(role->threads, bobbin_pool, scheduler.threads);
}

bobbin_thread bobbin_this_thread(bobbin_pool *pool) {
    const struct thread_role *role = thread_set_own_role();
    if (!pool)
        pool = role ? pool_of_role(role) : context_pool(current_context);
    if (!pool)
        return (bobbin_thread){BOBBIN_THREAD_EXTERNAL, UINT_MAX};
    struct scheduler *scheduler = &pool->scheduler;
    bobbin_thread_kind kind = BOBBIN_THREAD_EXTERNAL;
    if (role && pool_of_role(role) == pool) {
        /* A worker's thread state is reserved before the thread starts, and until it has stopped.
         */
        if (role->body == scheduler->worker_main) {
            const uint32_t index = ((const struct thread_state *)role->subject)->index;
            return (bobbin_thread){
                index < scheduler->workers ? BOBBIN_THREAD_WORKER : BOBBIN_THREAD_SPARE, index};
        }
        kind = role->subject == &pool->blocking ? BOBBIN_THREAD_BLOCKING : BOBBIN_THREAD_SERVICE;
    }
    const struct thread_state *thread = thread_state_in(scheduler);
    if (!thread)
        fail_no_memory(pool, "bobbin_this_thread");
    return (bobbin_thread){kind, thread ? thread->index : UINT_MAX};
}

int bobbin_pool_set_active_workers(bobbin_pool *pool, unsigned workers) {
    static const char caller[] = "bobbin_pool_set_active_workers";
    if (!pool)
        return fail_call(NULL, BOBBIN_INVALID, caller, "the pool is NULL");
    if (workers < 1 || workers > pool->scheduler.workers)
        return fail_call(pool, BOBBIN_INVALID, caller,
                         "the number must be from 1 to bobbin_pool_workers()");
    /* A job that this starts may wake the thread that then destroys the pool. */
    const struct call_in_flight call = call_begin(&pool->scheduler);
    scheduler_set_slots(&pool->scheduler, workers);
    call_end(call);
    return BOBBIN_OK;
}
