/* bobbin_for and its variants. A call that is predicted to be short begins on the calling thread
 * alone. Any other, and the rest of one that turns out to be long, is shared among threads. */
#include "parallel/for.h"

#include "base/clock.h"
#include "job/launch.h"
#include "parallel/call.h"
#include "parallel/predictor.h"

enum {
    /* With fewer items than this, each is probably a job in itself, so they are always shared. */
    FEWEST_TO_PREDICT = 16,
    /* A call that runs alone begins with this fraction of its items, to test the prediction. It
     * runs the others in a few steps, and checks for cancellation between them. */
    ALONE_FIRST_FRACTION = 32,
    ALONE_LATER_STEPS = 3,
    ALONE_NOISE_NS = 1000, /* a cache miss or two; less than this says nothing about the rest */
    ALONE_LONGEST_NS = 10000,
    /* While the thread has older forks that a thief can take instead, a call stays alone for
     * longer, and only its first step is timed. The workloads `nested-*` need this. */
    ALONE_LONGEST_BEHIND_FORKS_NS = 24000,
};

/* Ends at a multiple of 16 items where possible, so that a vectorized body has no remainder. */
static size_t for_alone_chunk_end(const struct for_call *call, size_t begin) {
    size_t items = begin ? call->count / ALONE_LATER_STEPS : call->count / ALONE_FIRST_FRACTION;
    if (items >= 16)
        items -= items % 16;
    if (items < call->grain)
        items = call->grain;
    return call->count - begin < items + items / 2 + call->grain ? call->count : begin + items;
}

/* Runs items from 0 for as long as the whole call still looks short. Sets *done to how many. */
static int for_run_alone(const struct for_call *call, const struct forks *forks,
                         struct item_cost *cost, size_t *done) {
    struct exec_context *context = current_context;
    const uint64_t began = clock_rough_ns();
    for (size_t begin = 0;; begin = *done) {
        *done = for_alone_chunk_end(call, begin);
        const int status = call->body(call->arg, begin, *done, 0);
        current_context = context;
        const bool is_over = status || *done == call->count;
        const bool has_forks = !forks_look_empty(forks);
        if (is_over || !begin || !has_forks) {
            const uint64_t spent = clock_rough_ns() - began + 1;
            if (is_over || spent > ALONE_NOISE_NS)
                cost->mean_ns = (float)(int64_t)spent / (float)*done;
            const float longest = has_forks ? ALONE_LONGEST_BEHIND_FORKS_NS : ALONE_LONGEST_NS;
            if (is_over || cost->mean_ns * (float)call->count > longest)
                return status;
        }
        if (UNLIKELY(parallel_checkpoint()))
            return BOBBIN_CANCELLED;
    }
}

static bool for_begins_alone(const struct for_call *call, const struct forks *forks,
                             const struct for_history *history) {
    const float expected_ns = history->cost.mean_ns * (float)call->count;
    return call->max_chunk >= call->count &&
           (predictor_expects_short(history, call->count) ||
            (expected_ns > 0 && expected_ns < ALONE_LONGEST_BEHIND_FORKS_NS &&
             !forks_look_empty(forks)));
}

int for_run(const struct for_call *call, uintptr_t key) {
    ASSERT(call->grain > 0 && call->max_chunk >= call->grain);
    const size_t count = call->count;
    if (count / 2 < call->grain && count <= call->max_chunk)
        return count ? call->body(call->arg, 0, count, 0) : BOBBIN_OK;
    struct task_thread *thread = task_thread_in(call->pool);
    if (count < FEWEST_TO_PREDICT || !thread)
        return lanes_run(call, 0, &(struct item_cost){0});

    const struct for_history *history = predictor_look_up(thread, key);
    const struct forks *forks = &thread->base.forks;
    struct item_cost cost = history->cost;
    size_t done = 0;
    int status = for_begins_alone(call, forks, history) ? for_run_alone(call, forks, &cost, &done)
                                                        : BOBBIN_OK;
    const bool is_shared = !status && done < count;
    if (is_shared)
        status = lanes_run(call, done, &cost);
    predictor_record(predictor_look_up(thread, key), count, cost, is_shared);
    return status;
}

static int for_call_run(void *arg) {
    const struct for_call *call = arg;
    return for_run(call, (uintptr_t)call->body);
}

static int for_start(const char *caller, struct for_call *call) {
    if (UNLIKELY(!call->body))
        return parallel_fail(call->pool, caller, "the body is NULL");
    call->grain = call->grain ? call->grain : 1;
    return parallel_call(call->pool, caller, for_call_run, call);
}

int bobbin_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body, void *arg) {
    return for_start(__func__, &(struct for_call){pool, count, grain, SIZE_MAX, body, arg});
}

int bobbin_for_with(bobbin_pool *pool, size_t count, bobbin_range_fn body, void *arg,
                    const bobbin_for_options *options) {
    static const bobbin_for_options defaults;
    options = options ? options : &defaults;
    if (!IS_ALL_ZERO(options->reserved))
        return parallel_fail(pool, __func__, RESERVED_ERROR);
    const size_t max_chunk = options->max_chunk ? options->max_chunk : SIZE_MAX;
    if (max_chunk < options->grain)
        return parallel_fail(pool, __func__, "max_chunk is less than grain");
    return for_start(__func__,
                     &(struct for_call){pool, count, options->grain, max_chunk, body, arg});
}

static bobbin_result for_run_as_job(void *arg) {
    const struct task *task = context_task(current_context);
    const fp_mode own_mode = fp_mode_exchange((fp_mode)load_relaxed(&task->value));
    const int status =
        bobbin_for(pool_of(task), task->job.count, task->job.grain, task->job.body, arg);
    fp_mode_exchange(own_mode);
    return bobbin_fail(status);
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
    /* The record has no other room, and `value` is not used until the task ends. */
    store_relaxed(&task->value, fp_mode_get());
    return task_launch(task, options);
}
