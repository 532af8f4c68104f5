#include "coroutine/lifetime.h"

#include "coroutine/delivery.h"
#include "coroutine/requeue.h"
#include "coroutine/suspend.h"
#include "job/create.h"
#include "task/complete.h"

/* What a coroutine takes at the top of its stack. */
enum { COROUTINE_ROOM = (sizeof(struct coroutine) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE };

static RARE int coroutine_wait_out_delay(struct coroutine *coroutine) {
    const struct loop_clocks *clocks = &coroutine->loop->clocks;
    if (clocks->in_frame && clocks_game_time_has_reached(clocks, coroutine->begins_at))
        return BOBBIN_OK;
    return suspend_until_deadline(coroutine, LOOP_CLOCK_GAME, coroutine->begins_at,
                                  "a coroutine's delay");
}

static void coroutine_entry(struct fiber *fiber) {
    struct coroutine *coroutine = CONTAINER_OF(fiber, struct coroutine, fiber);
    struct switcher *switcher = &coroutine->loop->switcher;
    const int status =
        UNLIKELY(coroutine->begins_at > 0) ? coroutine_wait_out_delay(coroutine) : BOBBIN_OK;
    coroutine->result = status ? bobbin_fail(status) : task_call(coroutine_task(coroutine));
    switcher->finished = coroutine;
    fiber_switch(fiber, switcher->resumer);
}

HOT_INLINE void loop_set_live_count(bobbin_loop *loop, uint64_t count) {
    store_relaxed(&loop->live_count, count);
    prefetcher_fit(&loop->prefetcher, (size_t)count);
}

/* A notice that is still in the mailbox holds a reference. If that outlasted the user's, it would
 * delay the drop of the result or the report of a failure. A plain stop has neither. */
static RARE void coroutine_receive_notice(bobbin_loop *loop, const struct task *task, int status) {
    if (status == BOBBIN_CANCELLED && !(load_relaxed(&task->state) & STATE_TIMED_OUT))
        delivery_collect_some(loop);
    else
        delivery_collect(loop);
}

static RARE void coroutine_observe_end(struct task *task) {
    struct thread_state *thread = thread_state_if_any(&pool_of(task)->scheduler);
    if (thread)
        trace_observe(&thread->scheduler->trace, &thread->trace,
                      (bobbin_event){.kind = BOBBIN_EVENT_COROUTINE_END,
                                     .id = task_trace_id(handle_of(task))});
}

void coroutine_end_task(bobbin_loop *loop, struct task *task, bobbin_result result) {
    if (scheduler_is_tracing(&loop->pool->scheduler))
        coroutine_observe_end(task);
    if (UNLIKELY(load_relaxed(&task->coroutine.notice_is_sent)))
        coroutine_receive_notice(loop, task, result.status);
    loop->status.endings++;
    task_end(task, result);
    loop->status.endings--;
}

/* Returns the coroutine's task if the event was recorded, or else NULL. */
static RARE struct task *coroutine_trace_resume(const struct coroutine *coroutine) {
    struct task *task = coroutine_task(coroutine);
    struct thread_state *thread = thread_state_in(&coroutine->loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, TRACE_RESUME, task_trace_id(handle_of(task)), task->name);
    return thread ? task : NULL;
}

static RARE void coroutine_trace_suspend(struct task *task) {
    struct thread_state *thread = thread_state_if_any(&pool_of(task)->scheduler);
    if (!thread)
        return;
    thread_state_trace(thread, TRACE_SUSPEND, 0, NULL);
    trace_observe(&thread->scheduler->trace, &thread->trace,
                  (bobbin_event){.kind = BOBBIN_EVENT_SUSPEND,
                                 .id = task_trace_id(handle_of(task)),
                                 .outer_id = context_coroutine_id(current_context)});
}

/* Returns the coroutine whose body has returned, or NULL if the last one to run has suspended. */
HOT_INLINE struct coroutine *coroutine_run(bobbin_loop *loop, struct coroutine *coroutine,
                                           struct list *successors) {
    struct switcher *switcher = &loop->switcher;
    ASSERT(loop_is_mine(loop) && coroutine->stage == STAGE_ALIVE && !coroutine->turn.next);
    struct task *traced = NULL;
    if (scheduler_is_tracing(&loop->pool->scheduler)) {
        traced = coroutine_trace_resume(coroutine);
        successors = NULL;
    }
    struct fiber here;
    struct fiber *outer_resumer = switcher->resumer;
    struct list *outer_successors = switcher->successors;
    struct exec_context *outer_context = current_context;
    bobbin_generator *outer_generator = running_generator;
    const unsigned outer_endings = loop->status.endings;
    switcher->resumer = &here;
    switcher->successors = successors ? successors : &switcher->no_successors;
    loop->status.endings = 0;
    current_context = &coroutine->context.exec;
    running_generator = NULL;

    fiber_switch(&here, &coroutine->fiber);

    switcher->resumer = outer_resumer;
    switcher->successors = outer_successors;
    loop->status.endings = outer_endings;
    current_context = outer_context;
    running_generator = outer_generator;
    if (UNLIKELY(traced))
        coroutine_trace_suspend(traced);
    struct coroutine *finished = switcher->finished;
    switcher->finished = NULL;
    return finished;
}

void coroutine_resume(struct coroutine *coroutine, struct list *successors) {
    struct coroutine *finished = coroutine_run(coroutine->loop, coroutine, successors);
    if (finished)
        coroutine_finish(finished, finished->result);
}

/* In a burst of starts or ends, each stack misses the cache. This starts to load the top of one.
 * The workload `coroutine-burst` needs this. */
HOT_INLINE void coroutine_prefetch(const char *coroutine) {
    for (size_t offset = 0; offset <= COROUTINE_ROOM; offset += CACHE_LINE)
        prefetch_own(coroutine + offset);
}

/* Puts a coroutine on a new stack, and sets the fields that a spare one keeps between tasks. If
 * there is no stack, it ends the task and returns NULL. */
static OUT_OF_LINE struct coroutine *coroutine_create(bobbin_loop *loop, struct task *task) {
    struct stack stack;
    const size_t size = task->stack_log2 ? (size_t)1 << task->stack_log2 : loop->options.stack_size;
    const char *cause = stack_take(&loop->stacks, size, &stack);
    if (UNLIKELY(cause)) {
        fail_call(loop->pool, BOBBIN_NO_MEMORY, "no stack for a coroutine", cause);
        coroutine_end_task(loop, task, bobbin_fail(BOBBIN_NO_MEMORY));
        return NULL;
    }
    const char *next_top = (const char *)stack_header_of(&stack)->size_class->warm;
    if (next_top)
        coroutine_prefetch(next_top - COROUTINE_ROOM);
    struct coroutine *coroutine = (struct coroutine *)(void *)(stack.top - COROUTINE_ROOM);
    coroutine->turn.next = NULL;
    coroutine->loop = loop;
    coroutine->context.children[CHILDREN_UNSHIELDED].record = NULL;
    coroutine->context.children[CHILDREN_SHIELDED].record = NULL;
    coroutine->stage = STAGE_ALIVE;
    coroutine->stop_is_returning = coroutine->stop_wanted = coroutine->woken = false;
    coroutine->wait_is_uninterruptible = coroutine->waits_for_phase = false;
    coroutine->stops_returned = coroutine->waits_after_stop = 0;
    coroutine->until = NULL;
    coroutine->wait = NULL;
    coroutine->suspension.is_open = false;
    coroutine->alarm.place = 0;
    coroutine->generator = NULL;
    coroutine->in_stops.next = NULL;
    coroutine->holds = NULL;
    coroutine->cleanups = (struct cleanup_list){0};
    coroutine->stack = stack;
    coroutine->same_phase_frame = UINT64_MAX;
    return coroutine;
}

HOT_INLINE void coroutine_attach(bobbin_loop *loop, struct coroutine *coroutine,
                                 struct task *task) {
    coroutine->context.exec = (struct exec_context){
        .kind = CONTEXT_COROUTINE, .task = {task}, .parent = task_parent(task)};
    coroutine->stop_returns = task->traits & TRAIT_STOP_RETURNS;
    coroutine_set_queue(coroutine, &loop->queues[loop_priority_of(loop, task)]);
    task->coroutine.running = coroutine;
    list_append(&loop->live, &coroutine->in_live);
    loop_set_live_count(loop, load_relaxed(&loop->live_count) + 1);
    fiber_prepare(&coroutine->fiber, &coroutine->stack, (char *)coroutine, coroutine_entry);
}

HOT_INLINE void coroutine_detach(bobbin_loop *loop, struct coroutine *coroutine) {
    list_remove(&coroutine->in_live);
    loop_set_live_count(loop, load_relaxed(&loop->live_count) - 1);
    fiber_discard(&coroutine->fiber, &coroutine->stack);
}

/* For one that has returned without ever suspending: whether it is as coroutine_create left it. */
HOT_INLINE bool coroutine_is_unused(const struct coroutine *coroutine) {
    return !coroutine->stop_wanted && !coroutine->cleanups.items && !coroutine->holds &&
           !children_exist(&coroutine->context);
}

/* Many coroutines never wait: a job's result is handled, or an event. Those all use the loop's
 * `spare`, which needs no stack from the pool and little setting up. */
void coroutine_begin(bobbin_loop *loop, struct task *task, double begins_at) {
    ASSERT(loop_is_mine(loop) && task_phase(task) == PHASE_RUNNING && !task->coroutine.running);
    struct coroutine *coroutine = loop->spare;
    if (LIKELY(coroutine && !task->stack_log2))
        loop->spare = NULL;
    else if (!(coroutine = coroutine_create(loop, task)))
        return;
    coroutine->begins_at = begins_at;
    coroutine_attach(loop, coroutine, task);
    if (!coroutine_run(loop, coroutine, NULL))
        return;
    if (UNLIKELY(loop->spare || task->stack_log2 || !coroutine_is_unused(coroutine))) {
        coroutine_finish(coroutine, coroutine->result);
        return;
    }
    task->coroutine.running = NULL;
    coroutine_detach(loop, coroutine);
    loop->spare = coroutine;
    coroutine_end_task(loop, task, coroutine->result);
}

void coroutine_free_spare(bobbin_loop *loop) {
    if (loop->spare)
        stack_give(&loop->stacks, loop->spare->stack);
    loop->spare = NULL;
}

void coroutine_release_holds(struct coroutine *coroutine) {
    while (coroutine->holds) {
        struct hold *hold = CONTAINER_OF(coroutine->holds, struct hold, link);
        hold->release(hold);
    }
}

/* A task that a clean-up starts has no parent, so that it runs even if the owner is cancelled. */
static OUT_OF_LINE void coroutine_clean_up(struct coroutine *coroutine) {
    struct task *task = coroutine_task(coroutine);
    bobbin_generator *outer_generator = running_generator;
    running_generator = NULL;
    context_begin(&coroutine->context.exec, CONTEXT_CLEANUP, task, NULL, NULL);
    if (coroutine->generator)
        generator_abandon(coroutine->generator);
    cleanup_run_all(&coroutine->cleanups);
    if (coroutine->holds)
        hold_report(CONTAINER_OF(coroutine->holds, struct hold, link),
                    task->name ? task->name : "a coroutine");
    coroutine_release_holds(coroutine);
    context_end(&coroutine->context.exec);
    running_generator = outer_generator;
}

void coroutine_finish(struct coroutine *coroutine, bobbin_result result) {
    bobbin_loop *loop = coroutine->loop;
    struct task *task = coroutine_task(coroutine);
    ASSERT(!coroutine->turn.next && !coroutine->alarm.place && load_relaxed(&loop->live_count));
    coroutine->stage = STAGE_ENDING;
    task->coroutine.running = NULL;
    if (coroutine->in_stops.next)
        list_remove(&coroutine->in_stops);
    if (coroutine->cleanups.items || coroutine->generator || coroutine->holds)
        coroutine_clean_up(coroutine);
    if (children_exist(&coroutine->context))
        children_hand_over(&coroutine->context);
    if (coroutine->in_live.next != &loop->live)
        coroutine_prefetch(
            (const char *)CONTAINER_OF(coroutine->in_live.next, struct coroutine, in_live));
    coroutine_detach(loop, coroutine);
    stack_give(&loop->stacks, coroutine->stack);
    coroutine_end_task(loop, task, result);
}
