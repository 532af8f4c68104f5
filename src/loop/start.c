/* The three ways to start a coroutine. */
#include "coroutine/delivery.h"
#include "coroutine/lifetime.h"
#include "group/group.h"
#include "job/launch.h"
#include "loop/game_timeout.h"

static uint8_t stack_log2_for(size_t size) {
    if (!size)
        return 0;
    return size <= 2 ? 1 : (uint8_t)(64 - count_leading_zeros((size - 1) & (SIZE_MAX >> 1)));
}

HOT_INLINE void coroutine_start_now(bobbin_loop *loop, struct task *task, double begins_at) {
    budget_enter(&loop->budget);
    coroutine_begin(loop, task, begins_at);
    budget_leave(&loop->budget);
}

static bobbin_task coroutine_launch_at_once(bobbin_loop *loop, struct task *task,
                                            const bobbin_options *options) {
    /* If it must wait for its inputs or for a permit, it is posted afterwards. */
    const bool may_be_posted = task->edges || (task->traits & TRAIT_LIMITED);
    if (may_be_posted)
        fetch_add(&loop->references, 1);
    struct start_at_once start = {.task = task};
    struct start_at_once *outer = loop->status.starting;
    loop->status.starting = &start;
    const bobbin_task handle = task_launch(task, options);
    loop->status.starting = outer;
    if (!start.is_ready)
        return handle;
    if (may_be_posted)
        loop_release(loop);
    if (start.input_status) {
        coroutine_end_task(loop, task, bobbin_fail(start.input_status));
        return handle;
    }
    const double delay = task->coroutine.delay;
    task_advance(handle, PHASE_WAITING, PHASE_RUNNING, 0);
    coroutine_start_now(loop, task,
                        delay > 0 ? clocks_deadline(&loop->clocks, LOOP_CLOCK_GAME, delay) : 0);
    return handle;
}

/* `timeout` may be NULL. */
static bobbin_task coroutine_launch(bobbin_loop *loop, struct task_request *request,
                                    struct game_timeout *timeout, bool at_once) {
    request->kind = KIND_COROUTINE;
    request->pool = loop ? loop->pool : NULL;
    request->error = loop ? NULL : "the loop is NULL";
    bobbin_task failure;
    struct task *task = task_create(request, &failure);
    if (!task || !loop)
        return failure;
    const bobbin_options *options = request->options;
    task->coroutine.host = &loop->host;
    task->coroutine.delay = options ? options->delay : 0;
    task->stack_log2 = stack_log2_for(options ? options->stack_size : 0) & 63U;
    if (timeout)
        game_timeout_attach(timeout, task);
    /* The walk ends at a hidden group. The groups above it were marked when its coroutine was made,
     * and its parent may be changing. */
    for (struct task *group = task_parent(task);
         group && !(load_relaxed(&group->marks) & GROUP_HAS_COROUTINES);
         group = group->traits & TRAIT_HIDDEN ? NULL : task_parent(group))
        fetch_or(&group->marks, GROUP_HAS_COROUTINES);
    if (at_once)
        return coroutine_launch_at_once(loop, task, options);
    fetch_add(&loop->references, 1);
    return task_launch(task, options);
}

/* The task is made without the timeout, which would otherwise count real time. */
static RARE bobbin_task coroutine_launch_with_game_timeout(bobbin_loop *loop,
                                                           struct task_request request,
                                                           bobbin_options options, bool at_once) {
    struct game_timeout *timeout = game_timeout_create(loop, options.timeout);
    options.timeout = 0;
    request.options = &options;
    request.lacks_memory = !timeout;
    request.traits |= TRAIT_GAME_TIMEOUT;
    const bobbin_task task = coroutine_launch(loop, &request, timeout, at_once);
    if (timeout)
        game_timeout_start(timeout, task);
    return task;
}

static OUT_OF_LINE bobbin_task coroutine_make(bobbin_loop *loop, struct task_request *request,
                                              bool at_once) {
    const bobbin_options *options = request->options;
    if (UNLIKELY(options && options->game_timeout) && options->timeout > 0 && loop)
        return coroutine_launch_with_game_timeout(loop, *request, *options, at_once);
    return coroutine_launch(loop, request, NULL, at_once);
}

static OUT_OF_LINE bobbin_task start_in_full(bobbin_loop *loop, bobbin_fn fn, void *arg,
                                             const bobbin_options *options) {
    return coroutine_make(
        loop,
        &(struct task_request){.caller = "bobbin_start", .fn = fn, .arg = arg, .options = options},
        loop && bobbin_on_loop_thread(loop) && !loop->status.closing);
}

/* The fast path is for a coroutine with no options and no parent. */
bobbin_task bobbin_start(bobbin_loop *loop, bobbin_fn fn, void *arg,
                         const bobbin_options *options) {
    const bool is_plain = !options && fn && loop && current_context->kind == CONTEXT_PLAIN &&
                          loop_is_mine(loop) && !loop->status.closing;
    struct task *task = is_plain ? store_take(task_thread_in(loop->pool), STORE_RECORD) : NULL;
    if (!task)
        return start_in_full(loop, fn, arg, options);
    record_fill(task, KIND_COROUTINE, fn, arg, NULL);
    task->created_ms = clock_coarse_ms();
    task->coroutine.host = &loop->host;
    const bobbin_task handle = record_publish(task, PHASE_RUNNING | STATE_REFERENCE);
    coroutine_start_now(loop, task, 0);
    return handle;
}

bobbin_task bobbin_post(bobbin_loop *loop, bobbin_fn fn, void *arg, const bobbin_options *options) {
    return coroutine_make(
        loop,
        &(struct task_request){.caller = "bobbin_post", .fn = fn, .arg = arg, .options = options},
        false);
}

bobbin_task bobbin_then_on_loop(bobbin_task previous, bobbin_loop *loop, bobbin_then_fn fn,
                                void *arg, const bobbin_options *options) {
    return coroutine_make(loop,
                          &(struct task_request){.caller = "bobbin_then_on_loop",
                                                 .traits = TRAIT_THEN,
                                                 .then = fn,
                                                 .previous = previous,
                                                 .arg = arg,
                                                 .options = options},
                          false);
}
