/*   1. The caller writes the request, and sets `state` to STARTER_REQUESTED with a release.
 *   2. The starter acquires that, creates the thread and writes `error`.
 *   3. The starter sets `state` to STARTER_IDLE with a release, which the caller acquires.
 * Each sleeps on `state` while it is the other's turn. */
#include "base/thread_starter.h"

#include "base/clock.h"
#include "base/futex.h"

enum starter_state { STARTER_IDLE, STARTER_REQUESTED, STARTER_STOPPED };
enum { STARTER_STACK_BYTES = 128 * 1024 };

static void starter_set_state(struct thread_starter *starter, enum starter_state state) {
    store_release(&starter->state, state);
    futex_wake_all(&starter->state);
}

/* Returns the next state. */
static uint32_t starter_wait_while(const struct thread_starter *starter, enum starter_state state) {
    uint32_t seen;
    while ((seen = load_acquire(&starter->state)) == state)
        futex_wait(&starter->state, state, NEVER);
    return seen;
}

static void starter_main(struct os_thread_start *start) {
    struct thread_starter *starter = CONTAINER_OF(start, struct thread_starter, own_start);
    while (starter_wait_while(starter, STARTER_IDLE) == STARTER_REQUESTED) {
        starter->error = os_thread_create(starter->thread, starter->start);
        starter_set_state(starter, STARTER_IDLE);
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
    starter_set_state(starter, STARTER_REQUESTED);
    starter_wait_while(starter, STARTER_REQUESTED);
    return starter->error;
}

void thread_starter_stop(struct thread_starter *starter) {
    if (!starter->is_running)
        return;
    starter_set_state(starter, STARTER_STOPPED);
    os_thread_join(starter->own_handle);
}
