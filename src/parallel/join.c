/* A join that no thief wants is cheapest as two plain calls, but its second half can then never be
 * stolen. So a thread leaves out its forks only while all of these hold:
 *   - Its recent joins were tiny, so that forking is a large part of their cost.
 *   - It has FORKS_ON_OFFER older forks that have not been stolen. Those are usually larger.
 *   - No thread has requested its forks (sched/forks.h), as one does when it finds no work.
 * A join that does fork checks the first two, and points bobbin_private_fork_demand at the request
 * for as long as its first half runs. Otherwise that variable points at a constant 1. The
 * workloads `fib-join`, `queens` and `tree` need this. */
#include "parallel/join.h"

#include "base/clock.h"
#include "os/fork.h"
#include "parallel/call.h"
#include "parallel/fork.h"
#include "parallel/helper.h"
#include "task/hold.h"

enum { FORKS_ON_OFFER = 2, JOINS_PER_SAMPLE = 32, TINY_JOIN_NS = 400 };

/* How quickly this thread's joins finish, within its outermost one. */
struct join_rate {
    uint64_t sample_began; /* 0 before the first sample */
    uint32_t finished;
    bool is_high;
};

static const uint32_t always_fork = 1;
THREAD_LOCAL const uint32_t *bobbin_private_fork_demand = &always_fork;
RESET_IN_FORKED_CHILD(bobbin_private_fork_demand, &always_fork);
static THREAD_LOCAL struct join_rate join_rate;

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
    struct origin_help help;
    origin_begin_help(&help, &helped->half.origin);
    job_holds_run_part(helped->half.run, helped->half.arg);
    origin_end_help(&help);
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

HOT_INLINE bool forks_suffice(const struct forks *forks, uint32_t depth) {
    return depth >= indices_top(load_relaxed(&forks->indices)) + FORKS_ON_OFFER;
}

HOT_INLINE void join_rate_count(uint32_t depth) {
    if (UNLIKELY(depth == 0)) {
        join_rate = (struct join_rate){0};
    } else if (UNLIKELY(++join_rate.finished % JOINS_PER_SAMPLE == 0)) {
        const uint64_t now = clock_rough_ns();
        join_rate.is_high =
            now - join_rate.sample_began < (uint64_t)JOINS_PER_SAMPLE * TINY_JOIN_NS;
        join_rate.sample_began = now;
    }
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
    const uint32_t *outer_demand = bobbin_private_fork_demand;
    bobbin_private_fork_demand = join_rate.is_high && forks_suffice(&thread->forks, depth + 1)
                                     ? (const uint32_t *)&thread->forks.request
                                     : &always_fork;
    half_call(a, arg_a, half.origin.settings.context);
    bobbin_private_fork_demand = &always_fork;
    if (fork_pop_or_join(thread, depth, &half.origin, NULL))
        half_call(half.run, half.arg, half.origin.settings.context);
    if (UNLIKELY(outer_demand != &always_fork) && forks_suffice(&thread->forks, depth))
        bobbin_private_fork_demand = outer_demand;
    join_rate_count(depth);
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

HOT_INLINE bool fork_is_demanded(void) {
    const uint32_t *demand = bobbin_private_fork_demand;
    return demand == &always_fork || load_relaxed((const atomic_u32 *)demand);
}

HOT_INLINE void join_by_calls(bobbin_callback a, void *arg_a, bobbin_callback b, void *arg_b) {
    a(arg_a);
    b(arg_b);
}

void(bobbin_join)(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                  void *arg_b) {
    if (UNLIKELY(!pool || !a || !b || current_context->kind == CONTEXT_COROUTINE))
        join_slow_path(&(struct join_call){pool, a, b, arg_a, arg_b});
    else if (!fork_is_demanded())
        join_by_calls(a, arg_a, b, arg_b);
    else
        join_halves(pool, a, arg_a, b, arg_b);
}
