/* bobbin_pipeline: streams items through read, transform and write. The caller and up to one helper
 * job for each worker run whichever stage is ready. A helper that finds no ready stage ends, so
 * that it does not occupy a thread.
 *
 * A thread stops looking for stages only when none is ready, and a thread that finishes a stage
 * looks again. So the stream finishes even if no helper ever starts. */
#include "base/assert.h"
#include "base/memory.h"
#include "os/os.h"
#include "parallel/call.h"
#include "parallel/helper.h"
#include "parallel/origin.h"
#include "task/hold.h"

#include <bobbin/parallel.h>

enum { PIPELINE_WIDEST_WINDOW = 65536 };

enum pipeline_stage { PIPELINE_NOTHING, PIPELINE_READ, PIPELINE_TRANSFORM, PIPELINE_WRITE };

struct pipeline_slot {
    void *item;
    bool transformed;
};

struct pipeline {
    bobbin_pool *pool;
    bobbin_stages stages;
    void *arg;
    struct origin origin;
    unsigned most_helpers;

    struct os_mutex lock; /* protects the fields below; never held during a stage */
    struct pipeline_slot *slots;
    /* Positions in the stream: written <= transforms_begun <= read <= written + window. */
    uint64_t written, transforms_begun, read;
    uint64_t end; /* no stage starts at or after this position */
    int status;   /* why the stream ends there */
    bool reading, writing;
    unsigned running_stages;
    unsigned helpers;
    bool helper_is_starting; /* the newest helper has not begun; every older one has */
    uint64_t helpers_started;
    bobbin_task newest_helper;
    bool caller_asleep;
    struct sleeper wakeup; /* the caller's */
};

static struct pipeline_slot *pipeline_slot_at(const struct pipeline *pipeline, uint64_t position) {
    return &pipeline->slots[position % pipeline->stages.window];
}

/* Keeps the failure at the earliest position. The status is then the one that serial code would
 * return, whichever stage failed first in time. */
static void pipeline_end_at(struct pipeline *pipeline, uint64_t position, int status) {
    if (position < pipeline->end) {
        pipeline->end = position;
        pipeline->status = status;
    }
}

/* Prefers later stages, because they free slots of the window. A thread that works alone has then
 * written every item that it has read before it blocks in the next read. */
static enum pipeline_stage pipeline_ready_stage(const struct pipeline *pipeline) {
    ASSERT(os_mutex_is_held(&pipeline->lock));
    if (!pipeline->writing && pipeline->written < pipeline->end &&
        pipeline->written < pipeline->transforms_begun &&
        pipeline_slot_at(pipeline, pipeline->written)->transformed)
        return PIPELINE_WRITE;
    if (pipeline->transforms_begun < pipeline->end && pipeline->transforms_begun < pipeline->read)
        return PIPELINE_TRANSFORM;
    if (!pipeline->reading && pipeline->read < pipeline->end &&
        pipeline->read - pipeline->written < pipeline->stages.window)
        return PIPELINE_READ;
    return PIPELINE_NOTHING;
}

static uint64_t pipeline_claim(struct pipeline *pipeline, enum pipeline_stage stage) {
    ASSERT(pipeline->written <= pipeline->transforms_begun &&
           pipeline->transforms_begun <= pipeline->read);
    ASSERT(pipeline->read - pipeline->written <= pipeline->stages.window);
    pipeline->running_stages++;
    if (stage == PIPELINE_TRANSFORM)
        return pipeline->transforms_begun++;
    if (stage == PIPELINE_READ) {
        pipeline->reading = true;
        return pipeline->read;
    }
    pipeline->writing = true;
    return pipeline->written;
}

struct stage_call {
    const struct pipeline *pipeline;
    enum pipeline_stage stage;
    void **item;
    int status;
};

static void stage_call_run(void *argument) {
    struct stage_call *call = argument;
    const bobbin_stages *stages = &call->pipeline->stages;
    void *arg = call->pipeline->arg;
    if (call->stage == PIPELINE_READ)
        call->status = stages->read(arg, call->item);
    else
        call->status =
            (call->stage == PIPELINE_WRITE ? stages->write : stages->transform)(arg, *call->item);
    current_context = call->pipeline->origin.settings.context;
}

static void pipeline_finish_stage(struct pipeline *pipeline, enum pipeline_stage stage,
                                  uint64_t position, int status) {
    ASSERT(os_mutex_is_held(&pipeline->lock) && pipeline->running_stages > 0);
    pipeline->running_stages--;
    if (status != BOBBIN_OK) {
        const bool exhausted = stage == PIPELINE_READ && status == BOBBIN_CLOSED;
        pipeline_end_at(pipeline, position, exhausted ? BOBBIN_OK : status);
    }
    if (stage == PIPELINE_READ) {
        pipeline->reading = false;
        pipeline->read += status == BOBBIN_OK;
    } else if (stage == PIPELINE_TRANSFORM) {
        pipeline_slot_at(pipeline, position)->transformed = true;
    } else {
        *pipeline_slot_at(pipeline, position) = (struct pipeline_slot){NULL, false};
        pipeline->writing = false;
        pipeline->written++;
    }
}

/* The caller does not return before it has been woken, so it is safe to wake it after unlocking. */
static void pipeline_unlock_and_wake_caller(struct pipeline *pipeline) {
    ASSERT(pipeline->caller_asleep);
    pipeline->caller_asleep = false;
    os_mutex_unlock(&pipeline->lock);
    sleeper_signal(&pipeline->wakeup);
}

static bobbin_result pipeline_run_as_helper(void *argument);

static void pipeline_unlock_and_start_helper(struct pipeline *pipeline) {
    pipeline->helper_is_starting = true;
    pipeline->helpers++;
    const uint64_t number = ++pipeline->helpers_started;
    os_mutex_unlock(&pipeline->lock);
    const bobbin_task helper =
        helper_start(pipeline->pool, "bobbin_pipeline", pipeline_run_as_helper, pipeline);
    os_mutex_lock(&pipeline->lock);
    if (!helper.record) {
        pipeline->helper_is_starting = false;
        pipeline->helpers--;
    } else if (number == pipeline->helpers_started) {
        pipeline->newest_helper = helper;
    }
    os_mutex_unlock(&pipeline->lock);
}

/* If another stage is ready, wakes the caller or starts one helper. That thread does the same in
 * turn, so no more threads wake than there are ready stages. */
static void pipeline_unlock_and_share(struct pipeline *pipeline) {
    const bool more = pipeline_ready_stage(pipeline) != PIPELINE_NOTHING;
    if (more && pipeline->caller_asleep)
        pipeline_unlock_and_wake_caller(pipeline);
    else if (more && !pipeline->helper_is_starting && pipeline->helpers < pipeline->most_helpers)
        pipeline_unlock_and_start_helper(pipeline);
    else
        os_mutex_unlock(&pipeline->lock);
}

/* Runs stages until none is ready. The lock is held on entry and on return. */
static void pipeline_work(struct pipeline *pipeline) {
    for (;;) {
        if (context_must_stop(current_context))
            pipeline_end_at(pipeline, pipeline->written + pipeline->writing, BOBBIN_CANCELLED);
        const enum pipeline_stage stage = pipeline_ready_stage(pipeline);
        if (stage == PIPELINE_NOTHING)
            return;
        const uint64_t position = pipeline_claim(pipeline, stage);
        struct stage_call call = {pipeline, stage, &pipeline_slot_at(pipeline, position)->item,
                                  BOBBIN_OK};
        pipeline_unlock_and_share(pipeline);
        job_holds_run_part(stage_call_run, &call);
        parallel_give_way();
        os_mutex_lock(&pipeline->lock);
        pipeline_finish_stage(pipeline, stage, position, call.status);
    }
}

static bobbin_result pipeline_run_as_helper(void *argument) {
    struct pipeline *pipeline = argument;
    struct origin_help help;
    origin_begin_help(&help, &pipeline->origin);
    os_mutex_lock(&pipeline->lock);
    pipeline->helper_is_starting = false;
    pipeline_work(pipeline);
    origin_end_help(&help);
    pipeline->helpers--;
    if (pipeline->running_stages == 0 && pipeline->caller_asleep)
        pipeline_unlock_and_wake_caller(pipeline);
    else
        os_mutex_unlock(&pipeline->lock);
    return bobbin_ok();
}

/* For a stream that has ended: withdraws the helper that has not begun, if there is one. */
static void pipeline_withdraw_helper(struct pipeline *pipeline) {
    if (pipeline->helper_is_starting && helper_withdraw(pipeline->newest_helper)) {
        pipeline->helper_is_starting = false;
        pipeline->helpers--;
    }
}

/* Returns once the stream has ended and no helper can touch the pipeline again. */
static void pipeline_run_as_caller(struct pipeline *pipeline) {
    os_mutex_lock(&pipeline->lock);
    for (;;) {
        pipeline_work(pipeline);
        if (pipeline->running_stages == 0)
            pipeline_withdraw_helper(pipeline);
        if (pipeline->helpers == 0)
            break;
        pipeline->caller_asleep = true;
        store_relaxed(&pipeline->wakeup.word, 0);
        os_mutex_unlock(&pipeline->lock);
        origin_sleep(&pipeline->origin, pipeline->pool, &pipeline->wakeup);
        os_mutex_lock(&pipeline->lock);
    }
    os_mutex_unlock(&pipeline->lock);
}

static int pipeline_call(void *call) {
    struct pipeline *pipeline = call;
    /* The default has room for two items for each thread (one in progress and one waiting), one
     * that is being read and one that is being written. */
    if (pipeline->stages.window == 0)
        pipeline->stages.window = 2 * ((size_t)bobbin_pool_workers(pipeline->pool) + 1) + 2;
    if (pipeline->stages.window > PIPELINE_WIDEST_WINDOW)
        pipeline->stages.window = PIPELINE_WIDEST_WINDOW;
    struct allocator *allocator = pipeline->pool->scheduler.allocator;
    const size_t bytes = pipeline->stages.window * sizeof *pipeline->slots;
    pipeline->slots = memory_alloc_lines(allocator, bytes);
    if (!pipeline->slots)
        return BOBBIN_NO_MEMORY;

    origin_capture(&pipeline->origin);
    if (parallel_may_share(current_context))
        pipeline->most_helpers = bobbin_pool_workers(pipeline->pool);
    os_mutex_init(&pipeline->lock);
    pipeline_run_as_caller(pipeline);
    for (uint64_t at = pipeline->written; pipeline->stages.discard && at < pipeline->read; at++) {
        pipeline->stages.discard(pipeline->arg, pipeline_slot_at(pipeline, at)->item);
        current_context = pipeline->origin.settings.context;
    }
    memory_free_lines(allocator, pipeline->slots, bytes);
    os_mutex_destroy(&pipeline->lock);
    return pipeline->status;
}

int bobbin_pipeline(bobbin_pool *pool, const bobbin_stages *stages, void *arg) {
    if (!stages || !stages->read || !stages->transform || !stages->write)
        return parallel_fail(pool, __func__, "read, transform and write must all be given");
    for (size_t i = 0; i < sizeof stages->reserved / sizeof *stages->reserved; i++)
        if (stages->reserved[i] != 0)
            return parallel_fail(pool, __func__, "the reserved fields must be zero");

    struct pipeline pipeline = {
        .pool = pool,
        .stages = *stages,
        .arg = arg,
        .end = UINT64_MAX,
    };
    return parallel_call(pool, __func__, pipeline_call, &pipeline);
}
