#include "parallel/share_join.h"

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
