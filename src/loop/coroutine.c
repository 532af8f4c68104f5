#include "loop/coroutine.h"

#include "base/memory.h"
#include "job/create.h"
#include "loop/children.h"
#include "loop/delivery.h"
#include "loop/waits.h"
#include "task/complete.h"

static void coroutine_entry(struct fiber *fiber) {
    struct coroutine *coroutine = CONTAINER_OF(fiber, struct coroutine, fiber);
    bobbin_loop *loop = coroutine->loop;
    int status = BOBBIN_OK;
    if (UNLIKELY(coroutine->begins_at > 0))
        status = wait_until_begin(coroutine);
    coroutine->result = status ? bobbin_fail(status) : task_call(coroutine_task(coroutine));
    loop->finished = coroutine;
    fiber_switch(fiber, loop->resumer);
}

/* Footprints only make resumes quicker, so having no memory for more is no error. */
static RARE void prefetch_hints_resize(bobbin_loop *loop, size_t count) {
    struct prefetch_hint *prefetch_hints = memory_allocate_lines(count * sizeof *prefetch_hints);
    if (!prefetch_hints)
        return;
    if (loop->prefetch_hints != &loop->first_prefetch_hint)
        free(loop->prefetch_hints);
    loop->prefetch_hints = prefetch_hints;
    loop->prefetch_hint_mask = count - 1;
}

static void coroutine_count(bobbin_loop *loop, uint64_t live) {
    enum { FEWEST_PREFETCH_HINTS = 64, KEPT_PREFETCH_HINTS = 4096 };
    store_relaxed(&loop->live_count, live);
    const size_t room = loop->prefetch_hint_mask + 1;
    if (UNLIKELY(live > room && live >= FEWEST_PREFETCH_HINTS && (live & (live - 1)) == 0))
        prefetch_hints_resize(loop, 2 * live);
    else if (UNLIKELY(!live && room > KEPT_PREFETCH_HINTS))
        prefetch_hints_resize(loop, KEPT_PREFETCH_HINTS);
}

void coroutine_end_task(bobbin_loop *loop, struct task *task, bobbin_result result) {
    /* Its stop may still be in the mail, with a reference that would outlast the user's. */
    if (UNLIKELY(task_has_cancel_flag(task)))
        delivery_collect(loop);
    loop->endings++;
    task_end(task, result);
    loop->endings--;
}

void coroutine_begin(bobbin_loop *loop, struct task *task, double begins_at) {
    struct stack stack;
    const size_t size = task->stack_log2 ? (size_t)1 << task->stack_log2 : loop->options.stack_size;
    const char *cause = stack_take(&loop->stacks, size, &stack);
    task->coroutine.running = NULL;
    if (UNLIKELY(cause)) {
        fail_call(loop->pool, BOBBIN_NO_MEMORY, "no stack for a coroutine", cause);
        coroutine_end_task(loop, task, bobbin_fail(BOBBIN_NO_MEMORY));
        return;
    }
    enum { ROOM = (sizeof(struct coroutine) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE };
    struct coroutine *coroutine = (struct coroutine *)(void *)(stack.top - ROOM);
    coroutine->turn.next = NULL;
    coroutine->loop = loop;
    coroutine->context = (struct exec_context){
        .kind = CONTEXT_COROUTINE, .task = {task}, .parent = task_parent(task)};
    coroutine->stage = STAGE_ALIVE;
    coroutine->shielded = coroutine->stop_wanted = coroutine->woken = false;
    coroutine->until = NULL;
    coroutine->wait = NULL;
    coroutine->alarm.place = 0;
    coroutine->generator = NULL;
    coroutine->in_stops.next = NULL;
    coroutine->holds = NULL;
    coroutine->children[CHILDREN_OPEN].record = coroutine->children[CHILDREN_SHIELDED].record =
        NULL;
    coroutine->cleanups = (struct cleanup_list){0};
    coroutine->stack = stack;
    coroutine->prompted_in = UINT64_MAX;
    coroutine->begins_at = begins_at;
    task->coroutine.running = coroutine;
    list_append(&loop->live, &coroutine->in_live);
    coroutine_count(loop, load_relaxed(&loop->live_count) + 1);
    fiber_prepare(&coroutine->fiber, &stack, (char *)coroutine, coroutine_entry);
    coroutine_resume(coroutine, &loop->nobody);
}

/* Returns the thread state that has the slice, if any. */
static RARE struct thread_state *coroutine_trace_resume(const struct coroutine *coroutine) {
    struct task *task = coroutine_task(coroutine);
    struct thread_state *thread = thread_state_in(&coroutine->loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, TRACE_RESUME, task_trace_id(handle_of(task)), task->name);
    return thread;
}

void coroutine_resume(struct coroutine *coroutine, struct list *direct) {
    bobbin_loop *loop = coroutine->loop;
    struct thread_state *traced = NULL;
    if (scheduler_is_tracing(&loop->pool->scheduler)) {
        traced = coroutine_trace_resume(coroutine);
        direct = &loop->nobody;
    }
    struct fiber here;
    struct fiber *outer_resumer = loop->resumer;
    struct list *outer_direct = loop->direct;
    struct exec_context *outer_context = current_context;
    bobbin_generator *outer_generator = running_generator;
    const unsigned outer_endings = loop->endings;
    loop->resumer = &here;
    loop->direct = direct;
    loop->endings = 0;
    current_context = &coroutine->context;
    running_generator = NULL;

    fiber_switch(&here, &coroutine->fiber);

    loop->resumer = outer_resumer;
    loop->direct = outer_direct;
    loop->endings = outer_endings;
    current_context = outer_context;
    running_generator = outer_generator;
    if (UNLIKELY(traced))
        thread_state_trace(traced, TRACE_SUSPEND, 0, NULL);
    if (loop->finished) {
        struct coroutine *finished = loop->finished;
        loop->finished = NULL;
        coroutine_finish(finished, finished->result);
    }
}

void coroutine_suspend(struct coroutine *coroutine) {
    coroutine->generator = running_generator;
    running_generator = NULL;
    fiber_switch(&coroutine->fiber, coroutine_successor(coroutine->loop));
    running_generator = coroutine->generator;
    coroutine->generator = NULL;
}

void coroutine_release_holds(struct coroutine *coroutine) {
    while (coroutine->holds) {
        struct hold *hold = CONTAINER_OF(coroutine->holds, struct hold, link);
        hold->release(hold);
    }
}

/* What a clean-up starts has no parent, so that it runs even when the owner is being cancelled. */
static OUT_OF_LINE void coroutine_clean_up(struct coroutine *coroutine) {
    struct task *task = coroutine_task(coroutine);
    bobbin_generator *outer_generator = running_generator;
    running_generator = NULL;
    context_begin(&coroutine->context, CONTEXT_CLEANUP, task, NULL, NULL);
    if (coroutine->generator)
        generator_abandon(coroutine->generator);
    cleanup_run_all(&coroutine->cleanups);
    if (coroutine->holds)
        fail_call(coroutine->loop->pool, BOBBIN_INVALID, task->name ? task->name : "a coroutine",
                  "it ended with a guard locked, which is now unlocked");
    coroutine_release_holds(coroutine);
    context_end(&coroutine->context);
    running_generator = outer_generator;
}

void coroutine_finish(struct coroutine *coroutine, bobbin_result result) {
    bobbin_loop *loop = coroutine->loop;
    struct task *task = coroutine_task(coroutine);
    coroutine->stage = STAGE_ENDING;
    task->coroutine.running = NULL;
    if (coroutine->in_stops.next)
        list_remove(&coroutine->in_stops);
    if (coroutine->cleanups.items || coroutine->generator || coroutine->holds)
        coroutine_clean_up(coroutine);
    if (coroutine->children[CHILDREN_OPEN].record || coroutine->children[CHILDREN_SHIELDED].record)
        children_retire(coroutine);
    list_remove(&coroutine->in_live);
    coroutine_count(loop, load_relaxed(&loop->live_count) - 1);
    const struct stack stack = coroutine->stack;
    fiber_discard(&coroutine->fiber, &stack);
    stack_give(&loop->stacks, stack);
    coroutine_end_task(loop, task, result);
}
