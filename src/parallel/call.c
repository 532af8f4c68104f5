#include "parallel/call.h"

#include "job/create.h"
#include "wait/wait.h"

struct parallel_job {
    int (*run)(void *call);
    void *call;
};

/* The status goes as the value: if the coroutine is stopped, it is no failure to report. */
static bobbin_result parallel_job_run(void *arg) {
    const struct parallel_job *job = arg;
    return bobbin_ok_int(job->run(job->call));
}

int parallel_fail(bobbin_pool *pool, const char *caller, const char *why) {
    return fail_call(pool, BOBBIN_INVALID, caller, why);
}

int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call), void *call) {
    if (UNLIKELY(!pool))
        return parallel_fail(NULL, caller, "the pool is NULL");
    const struct exec_context *context = current_context;
    if (LIKELY(context->kind != CONTEXT_COROUTINE))
        return context->kind == CONTEXT_JOB && context_is_cancelled(context) ? BOBBIN_CANCELLED
                                                                             : run(call);
    const int status = wait_check_allowed(pool, caller);
    if (status)
        return status;
    struct parallel_job job = {run, call};
    const bobbin_result result = bobbin_await(
        bobbin_submit(pool, parallel_job_run, &job, &(bobbin_options){.name = caller}));
    return result.status ? result.status : (int)result.value.i;
}
