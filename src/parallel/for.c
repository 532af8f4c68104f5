/* bobbin_for: decides, from what a body has cost before, whether a loop is worth sharing. */
#include "base/clock.h"
#include "job/create.h"
#include "parallel/call.h"
#include "parallel/lanes.h"
#include "task/context.h"

enum {
    TINY_LOOP_NS = 2500,    /* sharing a loop this short costs more than it saves */
    FEWEST_TO_PREDICT = 16, /* a loop of fewer items is a list of jobs, and is always offered */
};

static struct loop_memory *loop_recall(struct task_thread *thread, bobbin_range_fn body) {
    struct loop_memory *memory = &thread->loop_memories[(uintptr_t)body / 16 % LOOP_MEMORIES];
    if (memory->body != body)
        *memory = (struct loop_memory){.body = body, .streak_needed = 4};
    return memory;
}

/* Each time a loop that was taken for tiny is far from it, a streak twice as long is needed. */
static void loop_remember(struct loop_memory *memory, size_t count, double ns_per_item,
                          bool ran_whole) {
    const double total_ns = ns_per_item * (double)count;
    if (ran_whole && total_ns > 50 * TINY_LOOP_NS && memory->streak_needed < 1024)
        memory->streak_needed = (uint16_t)(memory->streak_needed * 2);
    /* Shared items take up to twice as long, as their data moves between caches. */
    if (total_ns > (ran_whole ? 1 : 2) * TINY_LOOP_NS)
        memory->tiny_streak = 0;
    else if (memory->tiny_streak < memory->streak_needed)
        memory->tiny_streak++;
    memory->ns_per_item = (float)ns_per_item;
}

static int loop_run(void *arg) {
    const struct loop_call *call = arg;
    const size_t count = call->count;
    if (count / 2 < (call->grain ? call->grain : 1))
        return count ? call->body(call->arg, 0, count, 0) : BOBBIN_OK;
    double ns_per_item = 0;
    float costliest_ns = 0;
    struct task_thread *thread = task_thread_in(call->pool);
    if (count < FEWEST_TO_PREDICT || !thread)
        return loop_share(call, &ns_per_item, &costliest_ns);
    const struct loop_memory *memory = loop_recall(thread, call->body);
    ns_per_item = memory->ns_per_item;
    costliest_ns = memory->costliest_ns;
    const bool runs_whole = memory->tiny_streak >= memory->streak_needed &&
                            ns_per_item * (double)count < 2 * TINY_LOOP_NS;
    int status;
    if (runs_whole) {
        const uint64_t began = clock_rough_ns();
        status = call->body(call->arg, 0, count, 0);
        ns_per_item = (double)(int64_t)(clock_rough_ns() - began + 1) / (double)count;
    } else {
        status = loop_share(call, &ns_per_item, &costliest_ns);
    }
    struct loop_memory *kept = loop_recall(thread, call->body);
    kept->costliest_ns = costliest_ns;
    loop_remember(kept, count, ns_per_item, runs_whole);
    return status;
}

int bobbin_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body, void *arg) {
    if (UNLIKELY(!body))
        return parallel_fail(pool, "bobbin_for", "the body is NULL");
    struct loop_call call = {pool, count, grain, body, arg};
    return parallel_call(pool, "bobbin_for", loop_run, &call);
}

static bobbin_result loop_run_as_job(void *arg) {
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
                                                           .fn = body ? loop_run_as_job : NULL,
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
