#include "job/create.h"

#include "base/clock.h"

#include "depend/edges.h"
#include "group/ancestors.h"
#include "group/children.h"
#include "group/group.h"
#include "task/handle.h"
#include "task/permit.h"
#include "task/timers.h"

#include <string.h>

static const bobbin_options default_options;

static bool kind_has_body(enum task_kind kind) {
    return kind == KIND_JOB || kind == KIND_COROUTINE;
}

/* Whether they say only what the task is called, where it belongs and what it follows. One test for
 * this lets most tasks skip a test for each other option. */
static bool options_are_basic(const bobbin_options *options) {
    enum {
        FLAGS_SIZE = offsetof(bobbin_options, reserved) - offsetof(bobbin_options, stop_returns)
    };
    uint64_t delay, timeout, flags;
    _Static_assert(FLAGS_SIZE == sizeof flags, "the last flags fill one word");
    memcpy(&delay, &options->delay, sizeof delay);
    memcpy(&timeout, &options->timeout, sizeof timeout);
    memcpy(&flags, (const char *)options + offsetof(bobbin_options, stop_returns), sizeof flags);
    return !(delay | timeout | flags | options->copy | (uintptr_t)options->drop_arg |
             (uintptr_t)options->drop_result | (unsigned)options->priority | options->blocking |
             (uintptr_t)options->limit | options->reserved[0] | options->reserved[1]);
}

static OUT_OF_LINE const char *options_error(enum task_kind kind, uint16_t traits, bool has_arg,
                                             const bobbin_options *options) {
    if (!IS_ALL_ZERO(options->reserved_flags) || !IS_ALL_ZERO(options->reserved))
        return RESERVED_ERROR;
    if (isnan(options->delay) || isnan(options->timeout))
        return "the delay or the timeout is not a number";
    if ((unsigned)options->priority > BOBBIN_LOW)
        return "there is no such priority";
    if (options->after_count && !options->after)
        return "after_count is set, but after is NULL";
    if (kind != KIND_COROUTINE && (options->stop_returns || options->game_timeout))
        return "stop_returns and game_timeout are for a coroutine";
    if (options->cancel_previous && !(traits & TRAIT_THEN))
        return "cancel_previous is for a continuation";
    if (!kind_has_body(kind))
        return options->after_count || options->delay > 0 || options->copy || options->blocking ||
                       options->limit
                   ? "after, delay, copy, blocking and limit are for a task with a body"
                   : NULL;
    if (options->copy && !has_arg)
        return "copy is set, but arg is NULL";
    if (options->blocking && kind == KIND_COROUTINE)
        return "a coroutine cannot be blocking";
    return NULL;
}

static int request_check(const struct task_request *request, const bobbin_options *options,
                         bool are_basic) {
    if (request->reported_status)
        return request->reported_status;
    const char *error = request->error;
    if (!error && !request->pool)
        error = "the pool is NULL";
    if (!error && kind_has_body(request->kind) && !request->fn && !request->then)
        error = "the function is NULL";
    if (!error && (!are_basic ||
                   (options->after_count && (!options->after || !kind_has_body(request->kind)))))
        error = options_error(request->kind, request->traits, request->arg != NULL, options);
    if (error)
        return fail_call(request->pool, BOBBIN_INVALID, request->caller, error);
    if (request->lacks_memory)
        return fail_no_memory(request->pool, request->caller);
    if (handle_is_stale(request->previous))
        return fail_stale(request->previous, request->caller);
    for (size_t index = 0; index < options->after_count; index++)
        if (handle_is_stale(options->after[index]))
            return fail_stale(options->after[index], request->caller);
    return BOBBIN_OK;
}

static bool task_add_edges(struct task_thread *thread, struct task *task,
                           const struct task_request *request, const bobbin_options *options) {
    const bool is_continuation = request->traits & TRAIT_THEN;
    if (!is_continuation && !options->after_count)
        return true;
    task->traits |= TRAIT_ATTACHMENTS;
    struct edge **end = &task->edges;
    uint32_t count = 0;
    if (is_continuation) {
        struct edge *edge = edges_append(thread, task, &end, request->previous);
        if (!edge)
            return false;
        edge_set_owning(edge, true);
        count++;
    }
    for (size_t index = 0; index < options->after_count; index++, count++) {
        struct edge *edge =
            count < INT32_MAX ? edges_append(thread, task, &end, options->after[index]) : NULL;
        if (!edge)
            return false;
        edge_set_owning(edge, options->take_after);
    }
    store_relaxed(&task->unmet, count + 1);
    return true;
}

static bool task_add_permit(struct task_thread *thread, struct task *task, bobbin_limit *limit) {
    struct task_extras *extras = record_need_extras(thread, task);
    if (!extras || !(extras->permit = store_take(thread, STORE_CELL)))
        return false;
    extras->permit->limit = limit;
    task->traits |= TRAIT_LIMITED | TRAIT_ATTACHMENTS;
    return true;
}

static bool job_add_delay(struct task_thread *thread, struct task *job, double seconds) {
    struct task_extras *extras = record_need_extras(thread, job);
    if (!extras || !(extras->delay = timer_new(thread, job, seconds)))
        return false;
    job->traits |= TRAIT_DELAYED;
    return true;
}

static uint16_t options_traits(const bobbin_options *options) {
    return (uint16_t)((options->blocking ? TRAIT_BLOCKING : 0) |
                      (options->stop_returns ? TRAIT_STOP_RETURNS : 0) |
                      (options->cancel_previous ? TRAIT_CANCEL_PREVIOUS : 0));
}

/* Applies the options that are not basic. False if there is no memory. */
static OUT_OF_LINE bool task_add_options(struct task_thread *thread, struct task *task,
                                         const bobbin_options *options) {
    task->traits |= options_traits(options);
    task->priority = priority_of(options->priority) & 3U;
    if (options->limit && !task_add_permit(thread, task, options->limit))
        return false;
    if (options->delay > 0 && task->kind == KIND_JOB &&
        !job_add_delay(thread, task, options->delay))
        return false;
    if (options->timeout <= 0 && !options->drop_arg && !options->drop_result && !options->copy)
        return true;
    task->traits |= TRAIT_ATTACHMENTS;
    task->drop_arg = options->drop_arg;
    task->drop_result = options->drop_result;
    if (options->timeout > 0 && !(task->timeout = timer_new(thread, task, options->timeout)))
        return false;
    return !options->copy || record_copy_arg(thread, task, options->copy);
}

/* Counts the task into its parent. BOBBIN_CANCELLED if it was meant for a cancelled group. */
static int task_find_parent(struct task_thread *thread, const struct task_request *request,
                            const bobbin_options *options, struct task **parent) {
    if (options->detached)
        return BOBBIN_OK;
    /* A group that could not be made passes its error on, as any failed call does. */
    if (!options->group.record && handle_result(options->group).status)
        return handle_result(options->group).status;
    if (options->group.record) {
        const int status = group_admit(thread, options->group, request->caller);
        *parent = status == BOBBIN_OK ? task_of(options->group) : NULL;
        return status;
    }
    *parent = current_context->parent;
    if (current_context->kind == CONTEXT_COROUTINE && !(*parent = children_group()))
        return fail_no_memory(request->pool, request->caller);
    if (*parent && current_context->kind == CONTEXT_JOB && current_context->shielded)
        return (*parent = children_group_of_one(thread, *parent))
                   ? BOBBIN_OK
                   : fail_no_memory(request->pool, request->caller);
    if (*parent)
        group_enter(thread, *parent);
    return BOBBIN_OK;
}

static bool input_encloses(bobbin_task input, struct task *parent) {
    return input.record && task_of(input)->kind == KIND_GROUP &&
           group_encloses(task_of(input), parent);
}

/* A group ends after its members, so none of them can wait for it. */
static int request_check_inputs(const struct task_request *request, const bobbin_options *options,
                                struct task *parent) {
    bool is_cycle = input_encloses(request->previous, parent);
    for (size_t index = 0; index < options->after_count; index++)
        is_cycle |= input_encloses(options->after[index], parent);
    return is_cycle ? fail_call(request->pool, BOBBIN_DEADLOCK, request->caller,
                                "a task cannot follow a group that it is in; give it another "
                                "group, or make it detached")
                    : BOBBIN_OK;
}

static RARE void task_unmake(struct task *task) {
    edges_free(task->edges);
    timer_release(task->timeout);
    timer_release(task_delay(task));
    struct task_extras *extras = task_extras(task);
    if (extras && extras->permit)
        store_give(extras->permit, STORE_CELL);
    if (extras)
        store_give(extras, STORE_CELL);
    struct task *parent = task_parent(task);
    record_clear(task);
    store_give(task, STORE_RECORD);
    if (parent)
        group_leave(parent, 1);
}

/* Drops what a failed request handed over, and returns the handle that stands for its failure. */
static RARE bobbin_task request_fail(void *arg, bobbin_task previous, const bobbin_options *options,
                                     int status) {
    if (options->drop_arg)
        callback_run(options->drop_arg, arg);
    handle_release(previous);
    for (size_t index = 0; options->take_after && options->after && index < options->after_count;
         index++)
        handle_release(options->after[index]);
    return handle_ended(status);
}

/* Sets *made on success. On failure nothing of the task is left. */
static int request_make_record(const struct task_request *request, const bobbin_options *options,
                               bool are_basic, struct task **made) {
    struct task_thread *thread = task_thread_in(request->pool);
    struct task *task = store_take(thread, STORE_RECORD);
    if (UNLIKELY(!task))
        return fail_no_memory(request->pool, request->caller);
    struct task *parent = NULL;
    int status = task_find_parent(thread, request, options, &parent);
    record_fill(task, request->kind, request->fn, request->arg, parent);
    task->name = options->name;
    task->created_ms = clock_coarse_ms();
    task->traits = request->traits;
    if (request->then)
        task->then = request->then;
    /* A task for a cancelled group is still made, since it must not end before its inputs.
     * task_launch finds BOBBIN_CANCELLED here, and cancels it. */
    store_relaxed(&task->status, (uint32_t)status);
    if (status == BOBBIN_CANCELLED)
        status = BOBBIN_OK;
    if (!status && parent)
        status = request_check_inputs(request, options, parent);
    if (!status && !(task_add_edges(thread, task, request, options) &&
                     (are_basic || task_add_options(thread, task, options))))
        status = fail_no_memory(request->pool, request->caller);
    if (UNLIKELY(status))
        task_unmake(task);
    else
        *made = task;
    return status;
}

struct task *task_create(const struct task_request *request, bobbin_task *failure) {
    const bobbin_options *options = request->options ? request->options : &default_options;
    const bool are_basic = options == &default_options || options_are_basic(options);
    struct task *task = NULL;
    int status = request_check(request, options, are_basic);
    if (LIKELY(!status))
        status = request_make_record(request, options, are_basic, &task);
    if (UNLIKELY(status))
        *failure = request_fail(request->arg, request->previous, options, status);
    return task;
}

bobbin_result task_call_then(struct task *task) {
    struct edge *edge = task->edges;
    bobbin_result previous;
    if (!handle_take(edge->input, &previous))
        previous = bobbin_fail(fail_stale(edge->input, "bobbin_then"));
    edge_set_owning(edge, false);
    return task->then(task->arg, previous);
}
