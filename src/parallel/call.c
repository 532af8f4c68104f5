#include "parallel/call.h"

#include "job/launch.h"
#include "os/cpu.h"
#include "parallel/helper.h"
#include "parallel/share.h"
#include "wait/wait.h"

struct parallel_job {
    int (*run)(void *call);
    void *call;
    fp_mode mode;
    bool is_shielded;
};

/* Returns the status as the job's value. As the job's own status, it would be reported as an
 * unawaited failure if the coroutine were stopped. */
static bobbin_result parallel_job_run(void *arg) {
    const struct parallel_job *job = arg;
    const fp_mode own_mode = fp_mode_exchange(job->mode);
    bobbin_shield(job->is_shielded);
    const struct task *task = context_task(current_context);
    const int status = share_run(pool_of(task), task->name, job->run, job->call);
    fp_mode_exchange(own_mode);
    return bobbin_ok_int(status);
}

int parallel_fail(bobbin_pool *pool, const char *caller, const char *why) {
    return fail_call(pool, BOBBIN_INVALID, caller, why);
}

int parallel_call_in_job(bobbin_pool *pool, const char *caller, uint16_t traits,
                         int (*run)(void *call), void *call, bool *has_job) {
    *has_job = false;
    const int status = wait_check_allowed(pool, caller);
    if (status)
        return status;
    struct parallel_job job = {run, call, fp_mode_get(), current_context->shielded};
    const bobbin_options options = {
        .name = caller,
        .priority = priority_for_options(task_priority(context_task(current_context)))};
    const bobbin_task task = task_make(&(struct task_request){.caller = caller,
                                                              .pool = pool,
                                                              .kind = KIND_JOB,
                                                              .traits = traits,
                                                              .fn = parallel_job_run,
                                                              .arg = &job,
                                                              .options = &options});
    *has_job = task.record != NULL;
    const bobbin_result result = bobbin_await(task);
    ASSERT(!handle_is_live(task));
    return result.status ? result.status : (int)result.value.i;
}

int parallel_call(bobbin_pool *pool, const char *caller, int (*run)(void *call), void *call) {
    if (UNLIKELY(!pool))
        return parallel_fail(NULL, caller, "the pool is NULL");
    struct exec_context *context = current_context;
    if (UNLIKELY(context->kind == CONTEXT_COROUTINE))
        return parallel_call_in_job(pool, caller, 0, run, call, &(bool){false});
    if (context_must_stop(context))
        return BOBBIN_CANCELLED;
    const int status = share_run(pool, caller, run, call);
    current_context = context;
    return status;
}
