#include "parallel/share.h"

#include "os/fork.h"

static THREAD_LOCAL const char *share_current_name;
RESET_IN_FORKED_CHILD(share_current_name, NULL);

int share_run_recorded(bobbin_pool *pool, const char *name, int (*run)(void *call), void *call) {
    struct thread_state *thread = thread_state_in(&pool->scheduler);
    if (!thread)
        return run(call);
    const char *outer_name = share_current_name;
    share_current_name = name;
    trace_record(&pool->scheduler.trace, &thread->trace, TRACE_SHARE_BEGIN, 0, name);
    const int status = run(call);
    trace_record(&pool->scheduler.trace, &thread->trace, TRACE_SHARE_END, 0, NULL);
    share_current_name = outer_name;
    return status;
}

const char *share_name(const char *otherwise) {
    return share_current_name ? share_current_name : otherwise;
}

struct share_half {
    bobbin_pool *pool;
    const char *name;
    bobbin_callback run;
    void *arg;
    const struct thread_lookup *forker;
};

static int share_half_call(void *argument) {
    const struct share_half *half = argument;
    half->run(half->arg);
    return BOBBIN_OK;
}

static void share_half_run(void *argument) {
    struct share_half *half = argument;
    if (half->forker == &own_states)
        half->run(half->arg);
    else
        share_run_recorded(half->pool, half->name, share_half_call, half);
}

void share_join_recorded(bobbin_pool *pool, const char *name, bobbin_callback run, void *first,
                         void *second) {
    struct share_half half = {pool, name, run, second, &own_states};
    join_halves(pool, run, first, share_half_run, &half);
}
