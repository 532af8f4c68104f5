/* The public functions that make a job, each with a short path for the usual case. */
#include "base/clock.h"
#include "group/group.h"
#include "job/enqueue.h"
#include "job/launch.h"

/* After this many spawns in a row into one group, a job's further spawns go to its thread's inbox.
 * Many thieves take from an inbox far more cheaply than from a deque. A job that spawns a stream of
 * tiny jobs is several times slower without this. */
enum { FLOOD = 64 };

static OUT_OF_LINE bobbin_task submit_in_full(bobbin_pool *pool, bobbin_fn fn, void *arg,
                                              const bobbin_options *options) {
    return task_make(&(struct task_request){.caller = "bobbin_submit",
                                            .pool = pool,
                                            .kind = KIND_JOB,
                                            .fn = fn,
                                            .arg = arg,
                                            .options = options});
}

HOT_INLINE bobbin_task submit_plain(struct task_thread *thread, bobbin_fn fn, void *arg,
                                    struct task *parent, uint32_t created_ms,
                                    enum work_order order) {
    struct task *task = slab_pop(&thread->caches[STORE_RECORD]);
    if (parent)
        group_enter(thread, parent);
    record_fill(task, KIND_JOB, fn, arg, parent);
    task->created_ms = created_ms;
    const bobbin_task handle = record_publish(task, PHASE_QUEUED | STATE_REFERENCE);
    job_push(thread, handle, PRIORITY_NORMAL, order);
    return handle;
}

static OUT_OF_LINE bobbin_task submit_from_outside(struct task_thread *thread, bobbin_fn fn,
                                                   void *arg) {
    return submit_plain(thread, fn, arg, NULL, clock_coarse_ms(), OLDEST_FIRST);
}

bobbin_task bobbin_submit(bobbin_pool *pool, bobbin_fn fn, void *arg,
                          const bobbin_options *options) {
    if (LIKELY(!options && pool && fn) && thread_state_is_recent(&pool->scheduler)) {
        struct task_thread *thread = (struct task_thread *)own_states.recent;
        const struct exec_context *context = current_context;
        if (LIKELY(thread->caches[STORE_RECORD].free)) {
            if (LIKELY(context->kind == CONTEXT_JOB && !context->shielded))
                return submit_plain(thread, fn, arg, context->parent, 0, NEWEST_FIRST);
            if (context->kind == CONTEXT_PLAIN)
                return submit_from_outside(thread, fn, arg);
        }
    }
    return submit_in_full(pool, fn, arg, options);
}

bobbin_task bobbin_then(bobbin_task previous, bobbin_pool *pool, bobbin_then_fn fn, void *arg,
                        const bobbin_options *options) {
    return task_make(&(struct task_request){.caller = "bobbin_then",
                                            .pool = pool,
                                            .kind = KIND_JOB,
                                            .traits = TRAIT_THEN,
                                            .then = fn,
                                            .previous = previous,
                                            .arg = arg,
                                            .options = options});
}

static RARE int spawn_failed(bobbin_task group, bobbin_fn fn) {
    static const char caller[] = "bobbin_spawn";
    bobbin_pool *pool = group.record ? pool_of(group.record) : NULL;
    if (!fn)
        return fail_call(pool, BOBBIN_INVALID, caller, "the function is NULL");
    if (pool)
        return fail_no_memory(pool, caller);
    const int status = handle_result(group).status;
    return status ? status : fail_call(NULL, BOBBIN_INVALID, caller, "the handle is not a group");
}

/* The usual cases of group_admit: a member adds to its own group, or anyone to an open one. */
HOT_INLINE bool spawn_admit_quickly(struct task_thread *thread, bobbin_task handle,
                                    const struct exec_context *context) {
    struct task *group = task_of(handle);
    uint64_t members = context->parent == group ? 0 : load_acquire(&group->group.members);
    const uint64_t state = load_acquire(&group->state);
    if (UNLIKELY(state_generation(state) != handle.generation || (state & STATE_CANCELLED)))
        return false;
    if (context->parent == group) {
        group_enter(thread, group);
        return true;
    }
    return (state & STATE_REFERENCES) && group->kind == KIND_GROUP &&
           (uint32_t)members < MEMBERS_COUNT / 2 &&
           compare_swap(&group->group.members, &members, members + 1);
}

HOT_INLINE enum work_order spawn_order(struct task_thread *thread, const struct task *group,
                                       const struct exec_context *context) {
    if (context->kind != CONTEXT_JOB)
        return OLDEST_FIRST;
    const uint64_t jobs_run = load_relaxed(&thread->base.counters[COUNT_JOBS]);
    if (thread->flood_group != group || thread->flood_since != jobs_run) {
        thread->flood_group = group;
        thread->flood_since = jobs_run;
        thread->flood = 0;
    }
    return ++thread->flood > FLOOD ? OLDEST_FIRST : NEWEST_FIRST;
}

int bobbin_spawn(bobbin_task group, bobbin_fn fn, void *arg) {
    struct task *task = task_of(group);
    struct task_thread *thread = LIKELY(task && fn) ? task_thread_in(pool_of(task)) : NULL;
    if (UNLIKELY(!thread))
        return spawn_failed(group, fn);
    const struct exec_context *context = current_context;
    if (UNLIKELY(!spawn_admit_quickly(thread, group, context))) {
        const int status = group_admit(thread, group, "bobbin_spawn");
        if (status)
            return status;
    }
    const struct work work = {(uintptr_t)fn, arg, task};
    if (scheduler_is_tracing(thread->base.scheduler))
        thread_state_trace(&thread->base, TRACE_SUBMIT, spawned_trace_id(work), NULL);
    if (LIKELY(
            submit_work(&thread->base, work, PRIORITY_NORMAL, spawn_order(thread, task, context))))
        return BOBBIN_OK;
    group_leave(task, 1);
    return fail_no_memory(pool_of(task), "bobbin_spawn");
}
