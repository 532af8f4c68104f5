/* bobbin_join: the caller runs the first half, while idle workers may steal the second. */
#include "base/assert.h"
#include "job/launch.h"
#include "parallel/call.h"
#include "parallel/fork.h"
#include "wait/wait.h"

struct join_halves {
    bobbin_pool *pool;
    bobbin_callback a, b;
    void *arg_a, *arg_b;
};

static bobbin_result join_run_both(void *arg) {
    const struct join_halves *halves = arg;
    bobbin_join(halves->pool, halves->a, halves->arg_a, halves->b, halves->arg_b);
    return bobbin_ok();
}

static bobbin_result join_run_second(void *arg) {
    const struct join_halves *halves = arg;
    halves->b(halves->arg_b);
    return bobbin_ok();
}

/* Submits a job that runs even if it is cancelled. If the job cannot be created, the handle has no
 * record. */
static bobbin_task join_submit(struct join_halves *halves, bobbin_fn fn) {
    const bobbin_task job = task_make(&(struct task_request){.caller = "bobbin_join",
                                                             .pool = halves->pool,
                                                             .kind = KIND_JOB,
                                                             .traits = TRAIT_UNSKIPPABLE,
                                                             .fn = fn,
                                                             .arg = halves});
    return job.record ? job : handle_ended(BOBBIN_OK);
}

/* Joins without a fork. A coroutine runs both halves in one job, and a thread that has no free fork
 * slot runs the second half in a job. If there can be no job, the caller runs both halves itself.
 */
static void join_by_jobs(struct join_halves *halves) {
    const enum context_kind kind = current_context->kind;
    const bool suspends = kind == CONTEXT_COROUTINE;
    bobbin_task job = {NULL, 0};
    if (suspends ? !wait_check_allowed(halves->pool, "bobbin_join") : kind != CONTEXT_CLEANUP)
        job = join_submit(halves, suspends ? join_run_both : join_run_second);
    if (!suspends || !job.record)
        halves->a(halves->arg_a);
    if (job.record)
        bobbin_await(job);
    else
        halves->b(halves->arg_b);
}

static OUT_OF_LINE void join_slow_path(bobbin_pool *pool, bobbin_callback a, void *arg_a,
                                       bobbin_callback b, void *arg_b) {
    if (!pool || !a || !b) {
        parallel_fail(pool, "bobbin_join", pool ? "a function is NULL" : "the pool is NULL");
        if (a)
            a(arg_a);
        if (b)
            b(arg_b);
        return;
    }
    const struct thread_state *thread =
        current_context->kind == CONTEXT_COROUTINE ? NULL : thread_state_in(&pool->scheduler);
    if (thread && load_relaxed(&thread->forks.depth) < FORK_SLOTS)
        bobbin_join(pool, a, arg_a, b, arg_b);
    else
        join_by_jobs(&(struct join_halves){pool, a, b, arg_a, arg_b});
}

/* Finishes a join whose fork was visible to thieves, and so may have been stolen. */
static OUT_OF_LINE void join_public_fork(struct thread_state *thread, uint32_t depth) {
    const struct fork *fork = &thread->forks.slots[depth];
    if (forks_reclaim_owner(&thread->forks, depth))
        fork->run(fork->arg);
    else
        thread_wait_join_stolen(thread, depth);
}

static OUT_OF_LINE void join_serve_then_run(void *arg_a, bobbin_callback a,
                                            struct thread_state *thread) {
    idle_serve_request(thread);
    a(arg_a);
}

/* To save registers, only `thread` and `depth` stay live across the first half. The second half's
 * function and argument are read back from the fork's slot. */
void bobbin_join(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                 void *arg_b) {
    struct exec_context *context = current_context;
    struct thread_state *thread = own_states.recent;
    uint32_t depth;
    if (UNLIKELY(!pool) || UNLIKELY(!a) || UNLIKELY(!b) ||
        !thread_state_is_recent(&pool->scheduler) || UNLIKELY(context->kind == CONTEXT_COROUTINE) ||
        UNLIKELY((depth = load_relaxed(&thread->forks.depth)) >= FORK_SLOTS)) {
        join_slow_path(pool, a, arg_a, b, arg_b);
        return;
    }
    if (UNLIKELY(forks_push_owner(&thread->forks, depth, b, arg_b, context)))
        join_serve_then_run(arg_a, a, thread);
    else
        a(arg_a);
    ASSERT(load_relaxed(&thread->forks.depth) == depth + 1);
    const struct fork *fork = &thread->forks.slots[depth];
    if (LIKELY(forks_pop_owner(&thread->forks, depth)))
        fork->run(fork->arg);
    else
        join_public_fork(thread, depth);
}
