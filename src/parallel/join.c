#include "parallel/join.h"

#include "parallel/call.h"
#include "parallel/fork.h"
#include "parallel/helper.h"

struct second_half {
    bobbin_callback run;
    void *arg;
    struct origin origin;
};

/* A shield that a half leaves on ends with that half. */
HOT_INLINE void half_call(bobbin_callback run, void *arg, struct exec_context *context) {
    run(arg);
    current_context = context;
}

static void second_half_run_elsewhere(void *arg) {
    const struct second_half *half = arg;
    const struct thread_settings own = thread_settings_swap(half->origin.settings);
    half->run(half->arg);
    thread_settings_swap(own);
}

struct helped_half {
    struct second_half half;
    struct sleeper done;
};

static bobbin_result second_half_run_as_helper(void *arg) {
    struct helped_half *helped = arg;
    second_half_run_elsewhere(&helped->half);
    sleeper_signal(&helped->done);
    return bobbin_ok();
}

/* For a thread that has no free fork slot, or may not share its work. */
static OUT_OF_LINE void join_without_fork(bobbin_pool *pool, bobbin_callback a, void *arg_a,
                                          bobbin_callback b, void *arg_b) {
    struct exec_context *context = current_context;
    struct helped_half helped = {.half = {.run = b, .arg = arg_b}};
    origin_capture(&helped.half.origin);
    const bobbin_task helper =
        parallel_may_share(context)
            ? helper_start(pool, "bobbin_join", second_half_run_as_helper, &helped)
            : handle_ended(BOBBIN_OK);
    half_call(a, arg_a, context);
    if (!helper.record || helper_withdraw(helper))
        half_call(b, arg_b, context);
    else
        origin_sleep(&helped.half.origin, pool, &helped.done);
}

void join_halves(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                 void *arg_b) {
    struct thread_state *thread = thread_state_in(&pool->scheduler);
    const uint32_t depth = LIKELY(thread) ? load_relaxed(&thread->forks.depth) : FORK_SLOTS;
    if (UNLIKELY(depth >= FORK_SLOTS || !parallel_may_share(current_context))) {
        join_without_fork(pool, a, arg_a, b, arg_b);
        return;
    }
    struct second_half half;
    half.run = b;
    half.arg = arg_b;
    origin_capture(&half.origin);
    fork_push(thread, depth, second_half_run_elsewhere, &half, &half.origin);
    half_call(a, arg_a, half.origin.settings.context);
    if (fork_pop_or_join(thread, depth, &half.origin))
        half_call(half.run, half.arg, half.origin.settings.context);
}

struct join_call {
    bobbin_pool *pool;
    bobbin_callback a, b;
    void *arg_a, *arg_b;
};

static int join_call_run(void *arg) {
    const struct join_call *call = arg;
    join_halves(call->pool, call->a, call->arg_a, call->b, call->arg_b);
    return BOBBIN_OK;
}

/* For misuse, and for a coroutine. If there can be no job, the caller runs the halves itself. */
static OUT_OF_LINE void join_slow_path(struct join_call *call) {
    static const char caller[] = "bobbin_join";
    struct exec_context *context = current_context;
    bool has_job = false;
    if (!call->pool || !call->a || !call->b)
        parallel_fail(call->pool, caller, call->pool ? "a function is NULL" : "the pool is NULL");
    else
        parallel_call_in_job(call->pool, caller, TRAIT_UNSKIPPABLE, join_call_run, call, &has_job);
    if (!has_job && call->a)
        half_call(call->a, call->arg_a, context);
    if (!has_job && call->b)
        half_call(call->b, call->arg_b, context);
}

void bobbin_join(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                 void *arg_b) {
    if (UNLIKELY(!pool || !a || !b || current_context->kind == CONTEXT_COROUTINE))
        join_slow_path(&(struct join_call){pool, a, b, arg_a, arg_b});
    else
        join_halves(pool, a, arg_a, b, arg_b);
}
