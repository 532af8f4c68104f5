/* Streams items through read, transform and write. The caller and up to one helper job a worker
 * each take whichever stage is ready. A helper with nothing to do ends, so it holds no thread.
 * Invariant: a thread stops looking only while no stage is ready, and one that makes a stage ready
 * looks again. So the stream finishes even if no helper ever starts. */
#include "base/memory.h"
#include "parallel/call.h"

#include <bobbin/parallel.h>
#include <pthread.h>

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
    bobbin_task group; /* the helpers */

    pthread_mutex_t lock; /* over all below; never held during a stage */
    struct pipeline_slot *slots;
    /* Positions in the stream: written <= handed_out <= read <= written + window. */
    uint64_t written, handed_out, read;
    uint64_t end; /* no stage starts at or after this position */
    int status;   /* why the stream ends there */
    bool reading, writing;
    unsigned running_stages;
    unsigned helpers;
    bool helper_on_its_way;
    bool caller_asleep;
    bobbin_task alarm; /* the promise that the sleeping caller awaits */
};

static struct pipeline_slot *pipeline_slot_at(const struct pipeline *line, uint64_t position) {
    return &line->slots[position % line->stages.window];
}

/* The earliest position wins, so the outcome is that of a serial loop, whichever failed first. */
static void pipeline_end_at(struct pipeline *line, uint64_t position, int status) {
    if (position < line->end) {
        line->end = position;
        line->status = status;
    }
}

/* Later stages come first: they free the window, and a lone thread has then written all that it
 * has read before it blocks in the next read. */
static enum pipeline_stage pipeline_ready_stage(const struct pipeline *line) {
    if (!line->writing && line->written < line->end && line->written < line->handed_out &&
        pipeline_slot_at(line, line->written)->transformed)
        return PIPELINE_WRITE;
    if (line->handed_out < line->end && line->handed_out < line->read)
        return PIPELINE_TRANSFORM;
    if (!line->reading && line->read < line->end &&
        line->read - line->written < line->stages.window)
        return PIPELINE_READ;
    return PIPELINE_NOTHING;
}

static uint64_t pipeline_claim(struct pipeline *line, enum pipeline_stage stage) {
    line->running_stages++;
    if (stage == PIPELINE_TRANSFORM)
        return line->handed_out++;
    if (stage == PIPELINE_READ) {
        line->reading = true;
        return line->read;
    }
    line->writing = true;
    return line->written;
}

static int pipeline_run_stage(const struct pipeline *line, enum pipeline_stage stage, void **item) {
    if (stage == PIPELINE_READ)
        return line->stages.read(line->arg, item);
    return (stage == PIPELINE_WRITE ? line->stages.write : line->stages.transform)(line->arg,
                                                                                   *item);
}

static void pipeline_finish_stage(struct pipeline *line, enum pipeline_stage stage,
                                  uint64_t position, int status) {
    line->running_stages--;
    if (status != BOBBIN_OK) {
        const bool exhausted = stage == PIPELINE_READ && status == BOBBIN_CLOSED;
        pipeline_end_at(line, position, exhausted ? BOBBIN_OK : status);
    }
    if (stage == PIPELINE_READ) {
        line->reading = false;
        line->read += status == BOBBIN_OK;
    } else if (stage == PIPELINE_TRANSFORM) {
        pipeline_slot_at(line, position)->transformed = true;
    } else {
        *pipeline_slot_at(line, position) = (struct pipeline_slot){NULL, false};
        line->writing = false;
        line->written++;
    }
}

static void pipeline_unlock_and_wake_caller(struct pipeline *line) {
    const bobbin_task alarm = line->alarm;
    line->caller_asleep = false;
    pthread_mutex_unlock(&line->lock);
    bobbin_resolve(alarm, bobbin_ok());
    bobbin_release(alarm);
}

static bobbin_result pipeline_help(void *argument);

/* Calls in one more thread if there is a stage for it. That one calls the next, so a burst of ready
 * stages wakes no more threads than it can feed. */
static void pipeline_unlock_and_share(struct pipeline *line) {
    const bool more = pipeline_ready_stage(line) != PIPELINE_NOTHING;
    if (more && line->caller_asleep) {
        pipeline_unlock_and_wake_caller(line);
        return;
    }
    const bool recruit =
        more && !line->helper_on_its_way && line->helpers < bobbin_pool_workers(line->pool);
    if (recruit) {
        line->helper_on_its_way = true;
        line->helpers++;
    }
    pthread_mutex_unlock(&line->lock);
    if (recruit && bobbin_spawn(line->group, pipeline_help, line) != BOBBIN_OK) {
        pthread_mutex_lock(&line->lock);
        line->helper_on_its_way = false;
        line->helpers--;
        pthread_mutex_unlock(&line->lock);
    }
}

/* Runs stages until none is ready. The lock is held on entry and on return. */
static void pipeline_work(struct pipeline *line) {
    for (;;) {
        if (bobbin_cancelled())
            pipeline_end_at(line, line->written + line->writing, BOBBIN_CANCELLED);
        const enum pipeline_stage stage = pipeline_ready_stage(line);
        if (stage == PIPELINE_NOTHING)
            return;
        const uint64_t position = pipeline_claim(line, stage);
        void **item = &pipeline_slot_at(line, position)->item;
        pipeline_unlock_and_share(line);
        const int status = pipeline_run_stage(line, stage, item);
        pthread_mutex_lock(&line->lock);
        pipeline_finish_stage(line, stage, position, status);
    }
}

static bobbin_result pipeline_help(void *argument) {
    struct pipeline *line = argument;
    pthread_mutex_lock(&line->lock);
    line->helper_on_its_way = false;
    pipeline_work(line);
    line->helpers--;
    if (line->running_stages == 0 && line->caller_asleep)
        pipeline_unlock_and_wake_caller(line);
    else
        pthread_mutex_unlock(&line->lock);
    return bobbin_ok();
}

/* The caller sleeps on a promise rather than a condition variable, so that the pool knows, and
 * lends its place to a spare thread. If it cannot sleep so, it leaves the rest to the helpers. */
static void pipeline_lead(struct pipeline *line) {
    const bobbin_options options = {.name = "bobbin_pipeline", .detached = true};
    for (;;) {
        const bobbin_task alarm = bobbin_promise(line->pool, &options);
        pthread_mutex_lock(&line->lock);
        pipeline_work(line);
        const bool sleeps = line->running_stages > 0 && !bobbin_done(alarm);
        if (sleeps) {
            line->alarm = bobbin_retain(alarm);
            line->caller_asleep = true;
        }
        pthread_mutex_unlock(&line->lock);
        if (!sleeps)
            bobbin_cancel(alarm);
        if (bobbin_await(alarm).status != BOBBIN_OK)
            return;
    }
}

static void pipeline_cancel_helpers(void *argument) {
    const struct pipeline *line = argument;
    bobbin_cancel(line->group);
}

/* A job is no parent, so its own cancellation has to be passed on to the helpers. */
static int pipeline_stream(struct pipeline *line) {
    line->group = bobbin_group(line->pool, &(bobbin_options){.name = "bobbin_pipeline"});
    if (bobbin_done(line->group))
        return bobbin_await(line->group).status;
    const bobbin_task self = bobbin_self();
    const int status = bobbin_on_cancel(self, pipeline_cancel_helpers, line);
    if (status == BOBBIN_OK)
        pipeline_lead(line);
    bobbin_await(bobbin_retain(line->group));
    if (status == BOBBIN_OK)
        bobbin_off_cancel(self, pipeline_cancel_helpers, line);
    bobbin_release(line->group);
    return status == BOBBIN_OK ? line->status : status;
}

static int pipeline_call(void *call) {
    struct pipeline *line = call;
    /* By default, an item in each thread's hands, one waiting for each, and one at either end. */
    if (line->stages.window == 0)
        line->stages.window = 2 * ((size_t)bobbin_pool_workers(line->pool) + 1) + 2;
    if (line->stages.window > PIPELINE_WIDEST_WINDOW)
        line->stages.window = PIPELINE_WIDEST_WINDOW;
    line->slots = memory_allocate_lines(line->stages.window * sizeof *line->slots);
    if (!line->slots)
        return BOBBIN_NO_MEMORY;

    const int status = pipeline_stream(line);
    for (uint64_t at = line->written; line->stages.discard && at < line->read; at++)
        line->stages.discard(line->arg, pipeline_slot_at(line, at)->item);
    free(line->slots);
    pthread_mutex_destroy(&line->lock);
    return status;
}

int bobbin_pipeline(bobbin_pool *pool, const bobbin_stages *stages, void *arg) {
    if (!stages || !stages->read || !stages->transform || !stages->write)
        return parallel_fail(pool, __func__, "read, transform and write must all be given");
    for (size_t i = 0; i < sizeof stages->reserved / sizeof *stages->reserved; i++)
        if (stages->reserved[i] != 0)
            return parallel_fail(pool, __func__, "the reserved fields must be zero");

    struct pipeline line = {
        .pool = pool,
        .stages = *stages,
        .arg = arg,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .end = UINT64_MAX,
    };
    return parallel_call(pool, __func__, pipeline_call, &line);
}
