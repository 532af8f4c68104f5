/* bobbin_graph_run. A run is one job, and each node is a part of it (job/parts.h).
 *   1. A thread runs a node, and then subtracts one from `waiting` of each successor. If the node
 *      did not succeed, the thread first sets NODE_SKIPPED there.
 *   2. The thread that removes a node's last input makes the node ready. If it reads a count of 1,
 *      it is that thread, and needs no subtraction. Either way it acquires the other inputs'
 *      releases. It sets `waiting` back to the number of inputs, for the next run.
 *   3. It queues all the nodes that it has made ready but the first, which it runs next itself.
 *      If there is none, it takes back the last that it queued.
 * A skipped or cancelled node goes through the same steps, without its body. So every run visits
 * every node, and leaves the counts as it found them. */
#include "graph/plan.h"
#include "job/launch.h"
#include "parallel/call.h"
#include "parallel/for.h"
#include "task/exception.h"
#include "task/hold.h"

/* A part is a node's index, with this flag if the node is to be skipped. */
#define NODE_SKIPPED (UINT32_C(1) << 31)
#define NO_NODE UINT32_MAX

/* `failure` holds the lowest of the failures so far: a node's index, followed by its status. */
#define NO_FAILURE UINT64_MAX
#define CANCELLED_INDEX ((uint32_t)MOST_NODES)

/* One thread's walk through nodes of a run. */
struct walker {
    struct work_filter same_run;
    bobbin_graph *graph;
    struct graph_plan plan;
    struct task_thread *thread;
    struct task *job;
    struct exec_context *context;
    enum priority priority;
    uint32_t unqueued; /* a list of the ready nodes for which the queue had no memory */
    struct running_part running;
};

static RARE void run_record_failure(bobbin_graph *graph, uint32_t node, int status) {
    const char *name = graph->nodes[node].name;
    if (status == BOBBIN_PENDING)
        status = fail_call(graph->pool, BOBBIN_INVALID, name ? name : "a graph node",
                           "a body cannot return BOBBIN_PENDING");
    const uint64_t failure =
        (uint64_t)(status == BOBBIN_CANCELLED ? CANCELLED_INDEX : node) << 32 | (uint32_t)status;
    uint64_t lowest = load_relaxed(&graph->failure);
    while (failure < lowest && !compare_swap(&graph->failure, &lowest, failure)) {
    }
}

static bobbin_result run_result(const struct job_parts *parts) {
    const bobbin_graph *graph = CONTAINER_OF(parts, const bobbin_graph, parts);
    const uint64_t failure = load_relaxed(&graph->failure);
    if (failure == NO_FAILURE)
        return bobbin_ok();
    if ((int32_t)(uint32_t)failure == BOBBIN_EXCEPTION_ATTACHED)
        return result_shared(
            result_with_exception(*(bobbin_exception **)graph->nodes[failure >> 32].arg));
    bobbin_result result =
        bobbin_ok_int(failure >> 32 == CANCELLED_INDEX ? 0 : (int64_t)(failure >> 32));
    result.status = (int32_t)(uint32_t)failure;
    return result;
}

static OUT_OF_LINE int node_call_for(const bobbin_graph *graph, const struct graph_node *node) {
    const struct for_call call = {graph->pool, *node->count, node->grain,
                                  SIZE_MAX,    node->body,   node->arg};
    return for_run(&call, (uintptr_t)node->body);
}

HOT_INLINE int node_call(const struct walker *walker, uint32_t node) {
    const struct graph_step *step = &walker->plan.steps[node];
    return LIKELY(step->fn) ? step->fn(step->arg).status
                            : node_call_for(walker->graph, &walker->graph->nodes[node]);
}

static uint64_t node_trace_id(const struct walker *walker, uint32_t node) {
    return task_trace_id(handle_of(walker->job)) + (((uint64_t)node + 1) << 24);
}

static RARE int node_call_traced(const struct walker *walker, uint32_t node) {
    const uint64_t id = node_trace_id(walker, node);
    thread_state_trace(&walker->thread->base, TRACE_JOB_BEGIN, id, walker->graph->nodes[node].name);
    const int status = node_call(walker, node);
    thread_state_trace(&walker->thread->base, TRACE_JOB_END, id, NULL);
    return status;
}

/* Runs the node's body, unless the run has been cancelled. True if it succeeded. */
HOT_INLINE bool node_run(struct walker *walker, uint32_t node) {
    bobbin_graph *graph = walker->graph;
    int status = BOBBIN_CANCELLED;
    if (LIKELY(!parallel_checkpoint())) {
        store_relaxed(&walker->running.name_at, &graph->nodes[node].name);
        status = scheduler_is_tracing(&graph->pool->scheduler) ? node_call_traced(walker, node)
                                                               : node_call(walker, node);
        current_context = walker->context;
        job_holds_check();
    }
    if (UNLIKELY(status))
        run_record_failure(graph, node, status);
    return status == BOBBIN_OK;
}

static void walker_queue(struct walker *walker, uint32_t part) {
    struct thread_state *thread = &walker->thread->base;
    if (scheduler_is_tracing(thread->scheduler) && !(part & NODE_SKIPPED))
        thread_state_trace(thread, TRACE_SUBMIT, node_trace_id(walker, part), NULL);
    if (LIKELY(
            submit_work(thread, work_of_part(walker->job, part), walker->priority, NEWEST_FIRST)))
        return;
    walker->graph->nodes[part & ~NODE_SKIPPED].next_unqueued = walker->unqueued;
    walker->unqueued = part;
}

static bool work_is_of_same_run(const struct work_filter *filter, const struct work *work) {
    return work_is_part(work) &&
           work->owner == CONTAINER_OF(filter, const struct walker, same_run)->job;
}

static uint32_t walker_take_back(struct walker *walker) {
    const uint32_t part = walker->unqueued;
    if (UNLIKELY(part != NO_NODE)) {
        walker->unqueued = walker->graph->nodes[part & ~NODE_SKIPPED].next_unqueued;
        return part;
    }
    struct work work;
    return deque_pop_owner(&walker->thread->base.deques[walker->priority], &walker->same_run, &work)
               ? work_part(&work)
               : NO_NODE;
}

/* Steps 1 to 3, once `node` has finished. Returns the part to run next, or NO_NODE. */
HOT_INLINE uint32_t walker_leave(struct walker *walker, uint32_t node, bool succeeded) {
    const struct graph_step *steps = walker->plan.steps;
    uint32_t next = NO_NODE;
    for (uint32_t at = steps[node].first_successor; at < steps[node + 1].first_successor; at++) {
        const uint32_t successor = walker->plan.successors[at];
        atomic_u32 *waiting = &walker->plan.waiting[successor];
        if (UNLIKELY(!succeeded))
            fetch_or(waiting, NODE_SKIPPED);
        uint32_t count = load_acquire(waiting);
        if ((count & ~NODE_SKIPPED) != 1 && ((count = fetch_sub(waiting, 1U)) & ~NODE_SKIPPED) != 1)
            continue;
        store_relaxed(waiting, steps[successor].inputs);
        const uint32_t part = successor | (count & NODE_SKIPPED);
        if (next == NO_NODE)
            next = part;
        else
            walker_queue(walker, part);
    }
    return next != NO_NODE ? next : walker_take_back(walker);
}

/* Runs nodes from `part` on, until this thread has none left. Returns how many, not counting the
 * source. */
static uint32_t run_walk(struct job_parts *parts, struct task_thread *thread, uint32_t part) {
    bobbin_graph *graph = CONTAINER_OF(parts, bobbin_graph, parts);
    struct task *job = context_task(current_context);
    struct walker walker = {.same_run = {work_is_of_same_run},
                            .graph = graph,
                            .plan = graph->plan,
                            .thread = thread,
                            .job = job,
                            .context = current_context,
                            .priority = task_priority(job),
                            .unqueued = NO_NODE,
                            .running = {.job = job, .outer = load_relaxed(&thread->running_part)}};
    store_release(&thread->running_part, &walker.running);
    const fp_mode own_mode = fp_mode_exchange(graph->mode);
    if (part == graph->node_count)
        part = walker_leave(&walker, part, true);
    uint32_t finished = 0;
    for (; part != NO_NODE; finished++) {
        const uint32_t node = part & ~NODE_SKIPPED;
        part = walker_leave(&walker, node, !(part & NODE_SKIPPED) && node_run(&walker, node));
    }
    fp_mode_exchange(own_mode);
    store_relaxed(&thread->running_part, walker.running.outer);
    return finished;
}

static bobbin_result run_begin(void *arg) {
    bobbin_graph *graph = arg;
    graph->parts.run = run_walk;
    graph->parts.result = run_result;
    store_relaxed(&graph->failure, NO_FAILURE);
    store_relaxed(&graph->parts.unfinished, graph->node_count + 1);
    const uint32_t finished = run_walk(&graph->parts, current_context->thread, graph->node_count);
    fetch_sub(&graph->parts.unfinished, finished);
    return bobbin_fail(BOBBIN_PENDING);
}

/* The task's drop_arg, which is called however the run ends, and also if it cannot be created. */
static void run_end(void *arg) {
    bobbin_graph *graph = arg;
    const bobbin_callback drop_arg = graph->drop_arg;
    graph_release(graph);
    if (drop_arg)
        drop_arg(graph);
}

/* The caller has acquired the graph. Reports why it cannot run, if it cannot. */
static int run_prepare(bobbin_graph *graph, const bobbin_options *options, const char *caller) {
    if (options->copy || options->blocking)
        return fail_call(graph->pool, BOBBIN_INVALID, caller,
                         "copy and blocking are not for a graph");
    if (graph->build_status)
        return fail_call(graph->pool, graph->build_status, caller,
                         "the graph is incomplete, because a node or an order could not be added");
    char error[PLAN_ERROR_SIZE];
    const int status = graph->plan.steps ? BOBBIN_OK : plan_make(graph, error);
    return status ? fail_call(graph->pool, status, caller, error) : BOBBIN_OK;
}

bobbin_task bobbin_graph_run(bobbin_graph *graph, const bobbin_options *options) {
    _Static_assert(offsetof(bobbin_graph, parts) == 0, "the job's argument points to both");
    bobbin_options own = options ? *options : (bobbin_options){0};
    int status = graph_acquire(graph, __func__);
    if (!status) {
        graph->mode = fp_mode_get();
        graph->drop_arg = own.drop_arg;
        own.drop_arg = run_end;
        status = run_prepare(graph, &own, __func__);
    }
    return task_make(&(struct task_request){.caller = __func__,
                                            .pool = graph ? graph->pool : NULL,
                                            .kind = KIND_JOB,
                                            .traits = TRAIT_HAS_PARTS,
                                            .fn = run_begin,
                                            .arg = graph,
                                            .options = &own,
                                            .reported_status = status});
}
