/* bobbin_for and bobbin_submit_for: choose between one serial call of the body and sharing the
 * items among threads. */
#include "base/clock.h"
#include "job/launch.h"
#include "parallel/call.h"
#include "parallel/lanes.h"
#include "parallel/predictor.h"
#include "task/context.h"

/* With fewer items than this, each item is probably a job in itself, so they are always shared. */
enum { FEWEST_TO_PREDICT = 16 };

static int for_run_serially(const struct for_call *call, struct item_cost *cost) {
    const uint64_t began = clock_rough_ns();
    const int status = call->body(call->arg, 0, call->count, 0);
    cost->mean_ns = (float)(int64_t)(clock_rough_ns() - began + 1) / (float)call->count;
    return status;
}

static int for_run(void *arg) {
    const struct for_call *call = arg;
    const size_t count = call->count;
    if (count / 2 < (call->grain ? call->grain : 1))
        return count ? call->body(call->arg, 0, count, 0) : BOBBIN_OK;
    struct task_thread *thread = task_thread_in(call->pool);
    if (count < FEWEST_TO_PREDICT || !thread)
        return lanes_run(call, &(struct item_cost){0});

    const struct for_history *history = predictor_look_up(thread, call->body);
    const bool runs_serially = predictor_expects_short(history, count);
    struct item_cost cost = history->cost;
    const int status = runs_serially ? for_run_serially(call, &cost) : lanes_run(call, &cost);
    predictor_record(predictor_look_up(thread, call->body), count, cost, runs_serially);
    return status;
}

int bobbin_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body, void *arg) {
    if (UNLIKELY(!body))
        return parallel_fail(pool, "bobbin_for", "the body is NULL");
    struct for_call call = {pool, count, grain, body, arg};
    return parallel_call(pool, "bobbin_for", for_run, &call);
}

static bobbin_result for_run_as_job(void *arg) {
    const struct task *task = context_task(current_context);
    return bobbin_fail(
        bobbin_for(pool_of(task), task->job.count, task->job.grain, task->job.body, arg));
}

bobbin_task bobbin_submit_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body,
                              void *arg, const bobbin_options *options) {
    bobbin_task failure;
    struct task *task = task_create(&(struct task_request){.caller = "bobbin_submit_for",
                                                           .pool = pool,
                                                           .kind = KIND_JOB,
                                                           .traits = TRAIT_ATTACHMENTS,
                                                           .fn = body ? for_run_as_job : NULL,
                                                           .arg = arg,
                                                           .options = options},
                                    &failure);
    if (!task)
        return failure;
    task->job.count = count;
    task->job.grain = grain;
    task->job.body = body;
    return task_launch(task, options);
}
