#include "parallel/call.h"

#include "job/create.h"
#include "wait/wait.h"

struct parallel_job {
    int (*run)(void *call);
    void *call;
};

/* Returns the status as the job's value. As the job's own status, it would be reported as an
 * unawaited failure if the coroutine were stopped. */
static bobbin_result parallel_job_run(void *arg) {
    const struct parallel_job *job = arg;
    return bobbin_ok_int(job->run(job->call));
}

int parallel_fail(bobbin_pool *pool, const char *caller, const char *why) {
    return fail_call(pool, BOBBIN_INVALID, caller, why);
}

static int parallel_call_in_job(bobbin_pool *pool, const char *caller, struct parallel_job job) {
    const int status = wait_check_allowed(pool, caller);
    if (status)
        return status;
    const bobbin_result result = bobbin_await(
        bobbin_submit(pool, parallel_job_run, &job, &(bobbin_options){.name = caller}));
    return result.status ? result.status : (int)result.value.i;
}

int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call), void *call) {
    if (UNLIKELY(!pool))
        return parallel_fail(NULL, caller, "the pool is NULL");
    const struct exec_context *context = current_context;
    if (UNLIKELY(context->kind == CONTEXT_COROUTINE))
        return parallel_call_in_job(pool, caller, (struct parallel_job){run, call});
    if (context->kind == CONTEXT_JOB && context_is_cancelled(context))
        return BOBBIN_CANCELLED;
    return run(call);
}
