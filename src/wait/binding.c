/* The calls of bobbin/binding.h that only open a part of the library to bobbin.hpp. */
#include "task/exception.h"
#include "task/handle.h"
#include "wait/await.h"
#include "wait/wait.h"

_Static_assert((int)BOBBIN_BLOCK_SIZE <= (int)BLOCK_SIZE_IN_SLAB &&
                   CACHE_LINE % BOBBIN_BLOCK_ALIGNMENT == 0,
               "the slabs give what bobbin/binding.h promises");

static enum store_class block_class(size_t size) {
    return size <= CELL_SIZE ? STORE_CELL : STORE_BLOCK;
}

void *bobbin_block_allocate(bobbin_pool *pool, size_t size) {
    static const char caller[] = "bobbin_block_allocate";
    if (UNLIKELY(!pool || size > BOBBIN_BLOCK_SIZE))
        return fail_creation(pool, BOBBIN_INVALID, caller,
                             pool ? "the size is over BOBBIN_BLOCK_SIZE" : "the pool is NULL");
    void *block = store_take(task_thread_in(pool), block_class(size));
    return LIKELY(block) ? block : fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
}

void bobbin_block_free(void *block, size_t size) {
    if (block)
        store_give(block, block_class(size));
}

/* It releases the reference rather than take it. The last release of a failed task frees the record
 * on the calling thread, so the exception is not destroyed later on the thread that threw it. */
static RARE bobbin_result take_with_exception(bobbin_task task) {
    const bobbin_result result = result_with_exception(bobbin_exception_of(task));
    bool stale;
    handle_peek(task, STATE_FAILURE_SEEN, &stale);
    handle_release(task);
    return result;
}

int bobbin_await_with_exception(bobbin_task task, bobbin_result *result) {
    static const char caller[] = "bobbin::task::get";
    await_run_if_newest(task);
    if (current_context->kind == CONTEXT_COROUTINE || handle_is_live(task)) {
        const int status = await_ended(task, true, caller);
        if (status)
            return status;
    }
    if (task.record && UNLIKELY(result_exception(task_result(task_of(task)))) &&
        !handle_is_stale(task)) {
        *result = take_with_exception(task);
        return BOBBIN_OK;
    }
    return handle_take(task, result) ? BOBBIN_OK : fail_stale(task, caller);
}

bobbin_pool *bobbin_loop_pool(const bobbin_loop *loop) {
    return loop ? loop->pool : NULL;
}

int bobbin_report(int status, const char *caller, const char *why) {
    return fail_call(NULL, status, caller, why);
}
