/*   1. The caller writes the request, and adds STARTER_REQUESTED to `state`.
 *   2. The starter acquires that, creates the thread and writes `error`.
 *   3. The starter subtracts STARTER_REQUESTED, which the caller acquires.
 * Each sleeps on `state` while it is the other's turn. A posted `call` has a flag of its own. The
 * starter takes the call and subtracts that flag before the first attempt. */
#include "base/thread_starter.h"

#include "base/clock.h"
#include "base/futex.h"

enum starter_flag { STARTER_REQUESTED = 1, STARTER_POSTED = 2, STARTER_STOPPED = 4 };
enum { STARTER_STACK_BYTES = 256 * 1024 }; /* a posted call may use the user's allocator */
#define STARTER_RETRY_SECONDS 1e-3

static void starter_raise(struct thread_starter *starter, enum starter_flag flag) {
    fetch_add(&starter->state, (uint32_t)flag);
    futex_wake_all(&starter->state);
}

static void starter_main(struct os_thread_start *start) {
    struct thread_starter *starter = CONTAINER_OF(start, struct thread_starter, own_start);
    struct starter_call *call = NULL;
    for (uint32_t state; !((state = load_acquire(&starter->state)) & STARTER_STOPPED);) {
        if (state & STARTER_REQUESTED) {
            starter->error = os_thread_create(starter->thread, starter->start);
            fetch_sub(&starter->state, (uint32_t)STARTER_REQUESTED);
            futex_wake_all(&starter->state);
        } else if (state & STARTER_POSTED) {
            call = starter->call;
            fetch_sub(&starter->state, (uint32_t)STARTER_POSTED);
        } else if (call && call->attempt(call)) {
            call = NULL;
        } else {
            futex_wait(&starter->state, state, call ? STARTER_RETRY_SECONDS : NEVER);
        }
    }
}

int thread_starter_create(struct thread_starter *starter, struct os_thread *thread,
                          struct os_thread_start *start) {
    if (!starter->is_running) {
        starter->own_start = (struct os_thread_start){
            .run = starter_main, .stack_size = STARTER_STACK_BYTES, .name = "bobbin-start"};
        const int error = os_thread_create(&starter->own_handle, &starter->own_start);
        if (error)
            return error;
        starter->is_running = true;
    }
    starter->thread = thread;
    starter->start = start;
    starter_raise(starter, STARTER_REQUESTED);
    for (uint32_t state; (state = load_acquire(&starter->state)) & STARTER_REQUESTED;)
        futex_wait(&starter->state, state, NEVER);
    return starter->error;
}

void thread_starter_post(struct thread_starter *starter, struct starter_call *call) {
    starter->call = call;
    starter_raise(starter, STARTER_POSTED);
}

void thread_starter_stop(struct thread_starter *starter) {
    if (!starter->is_running)
        return;
    starter_raise(starter, STARTER_STOPPED);
    os_thread_join(starter->own_handle);
}
