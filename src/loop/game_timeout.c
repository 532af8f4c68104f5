#include "loop/game_timeout.h"

struct game_timeout {
    struct heap_node node; /* only the loop thread uses this */
    struct loop_message message;
    struct waiter waiter;
    atomic_u32 owners;
    bobbin_loop *loop;
    const void *loop_thread; /* this and `allocator` stay valid after the loop is freed */
    struct allocator *allocator;
    bobbin_task task;
    double seconds;
    struct cancel_walk cancel; /* once it has expired */
};

static void game_timeout_release(struct game_timeout *timeout, uint32_t owners) {
    if (fetch_sub(&timeout->owners, owners) == owners)
        memory_free(timeout->allocator, timeout, sizeof *timeout);
}

static void game_timeout_task_ends(struct waiter *waiter, bobbin_result result,
                                   struct completion_list *completions) {
    (void)result;
    (void)completions;
    struct game_timeout *timeout = CONTAINER_OF(waiter, struct game_timeout, waiter);
    const bool leaves_heap = timeout->loop_thread == &thread_loops && timeout->node.place;
    if (leaves_heap)
        heap_remove(&timeout->loop->game_timeouts, &timeout->node);
    game_timeout_release(timeout, leaves_heap ? 2 : 1);
}

static void game_timeout_arrives(struct loop_message *message) {
    struct game_timeout *timeout = CONTAINER_OF(message, struct game_timeout, message);
    bobbin_loop *loop = timeout->loop;
    if (load_relaxed(&timeout->owners) == 2) {
        const double deadline = clocks_deadline(&loop->clocks, LOOP_CLOCK_GAME, timeout->seconds);
        if (heap_add(&loop->game_timeouts, &timeout->node, deadline))
            return;
        fail_call(loop->pool, BOBBIN_NO_MEMORY, "a coroutine's game_timeout",
                  "out of memory, so the coroutine is cancelled now");
        task_cancel_soon(timeout->task);
    }
    game_timeout_release(timeout, 1);
}

struct game_timeout *game_timeout_create(bobbin_loop *loop, double seconds) {
    struct game_timeout *timeout = memory_alloc(loop->allocator, sizeof *timeout);
    if (!timeout)
        return NULL;
    *timeout = (struct game_timeout){.message.receive = game_timeout_arrives,
                                     .waiter.wake = game_timeout_task_ends,
                                     .loop = loop,
                                     .loop_thread = loop->thread,
                                     .allocator = loop->allocator,
                                     .seconds = seconds};
    store_relaxed(&timeout->owners, 2);
    /* The task may end, and the loop be destroyed, before this thread has started the timeout. */
    if (!loop_is_mine(loop))
        fetch_add(&loop->references, 1);
    return timeout;
}

void game_timeout_attach(struct game_timeout *timeout, struct task *task) {
    hlist_push(&task->waiters, &timeout->waiter.link);
}

void game_timeout_start(struct game_timeout *timeout, bobbin_task task) {
    bobbin_loop *loop = timeout->loop;
    timeout->task = task;
    if (!task.record)
        game_timeout_release(timeout, 2);
    else if (loop_is_mine(loop))
        game_timeout_arrives(&timeout->message);
    else if (!loop_send_message(loop, &timeout->message))
        game_timeout_release(timeout, 1);
    if (!loop_is_mine(loop))
        loop_release(loop);
}

/* If a lock is busy or the budget is spent, the message brings the loop back here, so that cancel
 * callbacks run on its thread. A closed loop has no frame to keep. */
static void game_timeout_cancels(struct loop_message *message) {
    struct game_timeout *timeout = CONTAINER_OF(message, struct game_timeout, message);
    while (!cancel_walk_advance(&timeout->cancel, &(struct slice){0})) {
        if (loop_send_message(timeout->loop, message))
            return;
        timeout->cancel.patience = LOCK_OR_WAIT;
    }
    game_timeout_release(timeout, 1);
}

bool game_timeouts_expire(bobbin_loop *loop) {
    const double reached = clocks_reached(&loop->clocks, LOOP_CLOCK_GAME);
    for (struct slice slice = {0}; !slice_is_over(&slice);) {
        struct heap_node *node = heap_take_due(&loop->game_timeouts, reached);
        if (!node)
            return true;
        struct game_timeout *timeout = CONTAINER_OF(node, struct game_timeout, node);
        timeout->cancel = (struct cancel_walk){
            .next.handle = timeout->task, .flags = STATE_TIMED_OUT, .patience = LOCK_OR_GIVE_UP};
        timeout->message.receive = game_timeout_cancels;
        game_timeout_cancels(&timeout->message);
    }
    return false;
}

void game_timeouts_destroy(bobbin_loop *loop) {
    for (struct heap_node *node; (node = heap_take_due(&loop->game_timeouts, NEVER));)
        game_timeout_release(CONTAINER_OF(node, struct game_timeout, node), 1);
    heap_destroy(&loop->game_timeouts);
}
