#include "coroutine/lifetime.h"

#include "coroutine/delivery.h"
#include "coroutine/requeue.h"
#include "coroutine/suspend.h"
#include "job/create.h"
#include "task/complete.h"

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

void coroutine_end_task(bobbin_loop *loop, struct task *task, bobbin_result result) {
    /* A notice that is still in the mailbox holds a reference. If that outlasted the user's, it
     * would delay the drop of the result or the report of a failure. A plain stop has neither. */
    if (UNLIKELY(load_relaxed(&task->coroutine.notice_is_sent))) {
        if (result.status == BOBBIN_CANCELLED && !(load_relaxed(&task->state) & STATE_TIMED_OUT))
            delivery_collect_some(loop);
        else
            delivery_collect(loop);
    }
    loop->status.endings++;
    task_end(task, result);
    loop->status.endings--;
}

/* Sets only the fields that are read before they are next written. */
HOT_INLINE struct coroutine *coroutine_place(bobbin_loop *loop, struct task *task,
                                             struct stack stack) {
    enum { ROOM = (sizeof(struct coroutine) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE };
    struct coroutine *coroutine = (struct coroutine *)(void *)(stack.top - ROOM);
    coroutine->turn.next = NULL;
    coroutine->loop = loop;
    coroutine->context.exec = (struct exec_context){
        .kind = CONTEXT_COROUTINE, .task = {task}, .parent = task_parent(task)};
    coroutine->context.children[CHILDREN_UNSHIELDED].record = NULL;
    coroutine->context.children[CHILDREN_SHIELDED].record = NULL;
    coroutine->stage = STAGE_ALIVE;
    coroutine->stop_is_returning = coroutine->stop_wanted = coroutine->woken = false;
    coroutine->stop_returns = task->traits & TRAIT_STOP_RETURNS;
    coroutine_set_queue(coroutine, &loop->queues[loop_priority_of(loop, task)]);
    coroutine->wait_is_uninterruptible = coroutine->waits_for_phase = false;
    coroutine->stops_returned = coroutine->waits_after_stop = 0;
    coroutine->until = NULL;
    coroutine->wait = NULL;
    coroutine->alarm.place = 0;
    coroutine->generator = NULL;
    coroutine->in_stops.next = NULL;
    coroutine->holds = NULL;
    coroutine->cleanups = (struct cleanup_list){0};
    coroutine->stack = stack;
    coroutine->same_phase_frame = UINT64_MAX;
    return coroutine;
}

void coroutine_begin(bobbin_loop *loop, struct task *task, double begins_at) {
    ASSERT(loop_is_mine(loop) && task_phase(task) == PHASE_RUNNING);
    struct stack stack;
    const unsigned log2 = task->stack_log2;
    const size_t size = log2 ? (size_t)1 << log2 : loop->options.stack_size;
    const char *cause = stack_take(&loop->stacks, size, &stack);
    task->coroutine.running = NULL;
    if (UNLIKELY(cause)) {
        fail_call(loop->pool, BOBBIN_NO_MEMORY, "no stack for a coroutine", cause);
        coroutine_end_task(loop, task, bobbin_fail(BOBBIN_NO_MEMORY));
        return;
    }
    struct coroutine *coroutine = coroutine_place(loop, task, stack);
    coroutine->begins_at = begins_at;
    task->coroutine.running = coroutine;
    list_append(&loop->live, &coroutine->in_live);
    loop_set_live_count(loop, load_relaxed(&loop->live_count) + 1);
    fiber_prepare(&coroutine->fiber, &stack, (char *)coroutine, coroutine_entry);
    coroutine_resume(coroutine, NULL);
}

/* Returns the thread state whose trace has the event, or NULL. */
static RARE struct thread_state *coroutine_trace_resume(const struct coroutine *coroutine) {
    struct task *task = coroutine_task(coroutine);
    struct thread_state *thread = thread_state_in(&coroutine->loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, TRACE_RESUME, task_trace_id(handle_of(task)), task->name);
    return thread;
}

void coroutine_resume(struct coroutine *coroutine, struct list *successors) {
    bobbin_loop *loop = coroutine->loop;
    struct switcher *switcher = &loop->switcher;
    ASSERT(loop_is_mine(loop) && coroutine->stage == STAGE_ALIVE && !coroutine->turn.next);
    struct thread_state *traced = NULL;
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
        thread_state_trace(traced, TRACE_SUSPEND, 0, NULL);
    if (switcher->finished) {
        struct coroutine *finished = switcher->finished;
        switcher->finished = NULL;
        coroutine_finish(finished, finished->result);
    }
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
    list_remove(&coroutine->in_live);
    loop_set_live_count(loop, load_relaxed(&loop->live_count) - 1);
    const struct stack stack = coroutine->stack;
    fiber_discard(&coroutine->fiber, &stack);
    stack_give(&loop->stacks, stack);
    coroutine_end_task(loop, task, result);
}
