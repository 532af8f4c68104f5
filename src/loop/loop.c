#include "loop/loop.h"

#include "base/memory.h"
#include "coroutine/lifetime.h"
#include "coroutine/stopping.h"
#include "job/create.h"
#include "loop/game_timeout.h"
#include "wait/wait.h"

#include <errno.h>

static const char *loop_options_error(const bobbin_loop_options *options) {
    if (!IS_ALL_ZERO(options->reserved))
        return RESERVED_ERROR;
    if (!(options->fixed_step >= 0 && options->max_delta >= 0 && options->frame_budget >= 0 &&
          options->frame_rate >= 0))
        return "a time or a rate is negative, or not a number";
    return NULL;
}

static void loop_set_options(bobbin_loop *loop, const bobbin_loop_options *options) {
    loop->options = *options;
    if (options->fixed_step == 0)
        loop->options.fixed_step = 0.02;
    if (options->max_delta == 0)
        loop->options.max_delta = 1.0 / 3;
    if (options->frame_rate == 0)
        loop->options.frame_rate = 60;
    if (!options->stack_size)
        loop->options.stack_size = STACK_DEFAULT_SIZE;
}

static bool loop_is_over_budget(const struct tick *tick) {
    const struct budget *budget = &CONTAINER_OF(tick, const bobbin_loop, tick)->budget;
    return budget->depth && budget_share_is_spent(budget, BUDGET_HALF);
}

/* The loop's memory is all zero, except for its pool and its options. */
static void loop_init(bobbin_loop *loop) {
    list_init(&loop->switcher.no_successors);
    loop->switcher.successors = &loop->switcher.no_successors;
    loop->switcher.errno_location = &errno;
    loop->allocator = loop->pool->scheduler.allocator;
    loop->stacks.allocator = loop->allocator;
    loop->prefetcher.blocks.allocator = loop->allocator;
    list_init(&loop->stops.coroutines);
    list_init(&loop->stops.unstarted);
    list_init(&loop->stops.postponed);
    list_init(&loop->stops.stalled);
    loop->tick = (struct tick){.pool = loop->pool, .is_over_budget = loop_is_over_budget};
    loop->queue_count = loop->options.frame_budget > 0 ? PRIORITIES : 1;
    for (size_t index = 0; index < PRIORITIES; index++)
        run_queue_init(&loop->queues[index], loop->allocator);
    loop->game_timeouts.blocks.allocator = loop->allocator;
    list_init(&loop->phase_waits.fixed_update);
    list_init(&loop->phase_waits.end_of_frame);
    loop->budget.limit = loop->options.frame_budget;
    budget_renew(&loop->budget);
    list_init(&loop->live);
    loop->host = (struct task_host){.start = deliver_start,
                                    .notify = deliver_notice,
                                    .has_budget = budget_is_set(&loop->budget)};
    loop->made_in = context_unshielded(current_context);
    clocks_init(&loop->clocks, &loop->options);
    store_relaxed(&loop->references, 1);
    loop->signal.on_wake = loop->options.on_wake;
    loop->signal.user = loop->options.user;
    for (size_t index = 0; index < LOOP_MAILBOXES; index++)
        loop->mailboxes[index].signal = &loop->signal;
}

bobbin_loop *bobbin_loop_create(bobbin_pool *pool, const bobbin_loop_options *options) {
    static const char caller[] = "bobbin_loop_create";
    static const bobbin_loop_options defaults;
    options = options ? options : &defaults;
    const char *error = pool ? loop_options_error(options) : "the pool is NULL";
    if (error)
        return fail_creation(pool, BOBBIN_INVALID, caller, error);
    bobbin_loop *loop = memory_alloc_lines(pool->scheduler.allocator, sizeof *loop);
    if (!loop)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    loop->pool = pool;
    loop_set_options(loop, options);
    loop_init(loop);
    fetch_add(&pool->loops, 1);
    own_loops_add(loop);
    delivery_arm(loop);
    /* A tick must not have to wait for these. If one fails, its first use tries again. */
    (void)task_thread_in(pool);
    if (step_thread_serves_ticks(&pool->scheduler.step_thread))
        (void)service_thread_start(&pool->timers.thread);
    return loop;
}

static void loop_unwind_all(bobbin_loop *loop) {
    while (stopping_unwind_some(loop)) {
    }
}

static void loop_stop_everything(bobbin_loop *loop) {
    loop->status.closing = true;
    for (size_t index = 0; index < loop->queue_count; index++) {
        list_splice(&loop->stops.unstarted, &loop->queues[index].updating.posts);
        list_splice(&loop->stops.unstarted, &loop->queues[index].ready.posts);
    }
    /* The list is rotated, not walked: a callback that a cancel runs can make a coroutine end. */
    for (uint64_t left = load_relaxed(&loop->live_count); left && !list_is_empty(&loop->live);
         left--) {
        struct coroutine *coroutine =
            CONTAINER_OF(list_pop_front(&loop->live), struct coroutine, in_live);
        list_append(&loop->live, &coroutine->in_live);
        const bobbin_task handle = handle_of(coroutine_task(coroutine));
        task_cancel(handle, 0);
        if (handle_is_live(handle))
            delivery_request_stop(coroutine);
    }
    struct sleeper sleeper = {{0}};
    for (loop_unwind_all(loop); !list_is_empty(&loop->live); loop_unwind_all(loop))
        if (!own_loops_unwind_some(loop))
            wait_for_mail(loop, &sleeper, NEVER, NULL);
    delivery_close(loop);
    loop_unwind_all(loop);
    for (unsigned turns = 0; load_acquire(&loop->host.ended_while_locked);)
        spin_wait(&turns);
    for (size_t index = 0; index < LOOP_MAILBOXES; index++)
        mailbox_wait_for_alerts(&loop->mailboxes[index]);
}

void bobbin_loop_destroy(bobbin_loop *loop) {
    if (!loop || loop_check_driver(loop, "bobbin_loop_destroy"))
        return;
    loop->status.is_driven = true;
    loop_stop_everything(loop);
    own_loops_remove(loop);
    if (load_relaxed(&loop->signal.wakeup))
        os_wakeup_close(load_relaxed(&loop->signal.wakeup));
    for (size_t index = 0; index < PRIORITIES; index++)
        run_queue_destroy(&loop->queues[index]);
    game_timeouts_destroy(loop);
    blocks_destroy(&loop->prefetcher.blocks);
    coroutine_free_spare(loop);
    stack_pool_destroy(&loop->stacks);
    fetch_sub(&loop->pool->loops, 1U);
    loop_release(loop);
}

size_t bobbin_loop_count(const bobbin_loop *loop) {
    return loop ? loop_task_count(loop) : 0;
}

/* A job may be run by any thread that waits for it, and must behave the same on each. */
bool bobbin_on_loop_thread(const bobbin_loop *loop) {
    return loop && loop_is_mine(loop) &&
           (current_context->kind != CONTEXT_JOB ||
            context_unshielded(current_context) == loop->made_in);
}

bool bobbin_require_loop_thread(const bobbin_loop *loop, const char *what) {
    if (bobbin_on_loop_thread(loop))
        return true;
    report(loop ? &loop->pool->scheduler.reporter : NULL, BOBBIN_WRONG_THREAD,
           "%s can only be called from the main thread", what ? what : "this function");
    return false;
}

int loop_check_thread(const bobbin_loop *loop, const char *caller) {
    if (!loop)
        return fail_call(NULL, BOBBIN_INVALID, caller, "the loop is NULL");
    if (!bobbin_on_loop_thread(loop))
        return fail_call(loop->pool, BOBBIN_WRONG_THREAD, caller,
                         "called from a job, or from another thread than the loop's");
    return BOBBIN_OK;
}

int loop_check_driver(const bobbin_loop *loop, const char *caller) {
    const int status = loop_check_thread(loop, caller);
    if (!status && (loop->status.is_driven || current_context->kind > CONTEXT_JOB))
        return fail_call(loop->pool, BOBBIN_INVALID, caller,
                         "called from inside a coroutine or a callback");
    return status;
}
