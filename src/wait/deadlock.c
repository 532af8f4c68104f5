#include "wait/deadlock.h"

#include "coroutine/state.h"
#include "depend/edges.h"
#include "group/ancestors.h"
#include "group/group.h"

enum { MOST_VISITS = 256, FREE_WALK_STEPS = 128 };
/* About fifty times what a step costs. */
#define WAIT_FOR_EACH_WALK_STEP 2e-6

/* What one search may still do. */
struct search {
    unsigned visits;   /* of the tasks that the awaited one depends on */
    size_t walk_steps; /* through the thread's coroutines, looking for a group's members */
};

/* Whether the task is below `group` and no cancel is going to stop it. */
static bool task_survives_in(const struct task *task, bool shielded, const struct task *group) {
    bool is_stopped = task_has_cancel_flag(task);
    struct ancestor_iterator ancestors = {task_parent(task), false};
    for (; ancestors.at && ancestors.at != group; ancestors_step(&ancestors))
        is_stopped |= task_has_cancel_flag(ancestors.at);
    ancestors_end(&ancestors);
    return ancestors.at && (shielded || !(is_stopped || task_has_cancel_flag(group)));
}

static bool search_may_walk_on(struct search *search) {
    return search->walk_steps && search->walk_steps--;
}

static bool posts_survive_in(struct search *search, const struct batch *batch,
                             const struct task *group) {
    for (const struct list *at = batch->posts.previous;
         at != &batch->posts && search_may_walk_on(search); at = at->previous)
        if (task_survives_in(CONTAINER_OF(at, const struct task, coroutine.in_posts), false, group))
            return true;
    return false;
}

/* The newest coroutines are the likeliest, so the walks go backwards. */
static bool loop_is_needed_by_group(struct search *search, const bobbin_loop *loop,
                                    const struct task *group, bool will_be_cancelled) {
    for (const struct list *at = loop->live.previous;
         at != &loop->live && search_may_walk_on(search); at = at->previous) {
        const struct coroutine *coroutine = CONTAINER_OF(at, const struct coroutine, in_live);
        const bool shielded = coroutine->context.exec.shielded;
        if (coroutine->stage == STAGE_ALIVE && (shielded || !will_be_cancelled) &&
            task_survives_in(coroutine_task(coroutine), shielded, group))
            return true;
    }
    for (size_t index = 0; !will_be_cancelled && index < loop->queue_count; index++) {
        const struct run_queue *queue = &loop->queues[index];
        if (posts_survive_in(search, &queue->ready, group) ||
            posts_survive_in(search, &queue->same_phase, group) ||
            posts_survive_in(search, &queue->updating, group))
            return true;
    }
    return false;
}

/* With `will_be_cancelled`, the group counts as cancelled even if its flag is not set yet. */
static bool group_needs_thread(struct search *search, const struct task *group,
                               bool will_be_cancelled) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (loop_is_needed_by_group(search, loop, group, will_be_cancelled))
            return true;
    return false;
}

/* The caller holds the task's lock. If the task is a stopping coroutine of this thread, this
 * returns false and sets *stopped. */
static bool coroutine_needs_thread(const struct task *task, uint64_t state,
                                   const struct coroutine **stopped) {
    if (!task_is_own_coroutine(task))
        return false;
    const struct coroutine *coroutine =
        state_phase(state) == PHASE_RUNNING ? task->coroutine.running : NULL;
    if (!task_is_cancelled(task) ||
        (coroutine && coroutine->context.exec.shielded && coroutine->stage == STAGE_ALIVE))
        return true;
    *stopped = coroutine;
    return false;
}

static bool children_need_thread(struct search *search, const struct coroutine *stopped) {
    for (size_t which = 0; which < CHILD_GROUPS; which++)
        if (stopped->context.children[which].record &&
            group_needs_thread(search, task_of(stopped->context.children[which]), true))
            return true;
    return false;
}

/* The caller holds the job's lock. The job holds a reference to `awaited` while that field is set,
 * so the handle is valid if a second read finds the field unchanged. */
static bobbin_task job_awaited(const struct task *job) {
    struct task *awaited = load_acquire(&job->job.awaited);
    const bobbin_task handle = awaited ? handle_of(awaited) : handle_ended(BOBBIN_OK);
    fence_acquire();
    return load_relaxed(&job->job.awaited) == awaited ? handle : handle_ended(BOBBIN_OK);
}

/* Which of its inputs must end before a task can. */
enum inputs_needed { NEEDS_NONE, NEEDS_ONE, NEEDS_ALL };

/* The caller holds the task's lock. */
static enum inputs_needed task_inputs_needed(const struct task *task, uint64_t state) {
    if (!task->edges)
        return NEEDS_NONE;
    if (task->kind == KIND_JOB || task->kind == KIND_COROUTINE)
        return NEEDS_ALL;
    if ((state & STATE_CANCELLED) || load_relaxed(&task->combination.decider))
        return load_relaxed(&task->combination.is_wound_down) ? NEEDS_ALL : NEEDS_NONE;
    return task->kind == KIND_ALL ? NEEDS_ALL : NEEDS_ONE;
}

static bool task_needs_thread(bobbin_task handle, struct search *search);

/* One step of the search. If the step leads into another pool, `kept` is a reference to that pool.
 */
static bool next_needs_thread(bobbin_task next, bobbin_pool *kept, struct search *search) {
    const bool needs = search->visits && --search->visits && task_needs_thread(next, search);
    pool_release(kept);
    return needs;
}

static bool task_needs_thread(bobbin_task handle, struct search *search) {
    struct task *task = task_of(handle);
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (!locked)
        return false;
    const struct coroutine *stopped = NULL;
    bool needs = coroutine_needs_thread(task, locked, &stopped);
    const bool is_pinned_group = task->kind == KIND_GROUP &&
                                 (load_relaxed(&task->marks) & GROUP_HAS_COROUTINES) &&
                                 group_pin(task, 0);
    const enum inputs_needed needed = task_inputs_needed(task, locked);
    const bobbin_task awaited =
        task->kind == KIND_JOB ? job_awaited(task) : handle_ended(BOBBIN_OK);
    bobbin_pool *kept = awaited.record ? pool_retain_if_foreign(task, awaited.record) : NULL;
    task_unlock(task, locked);
    if (awaited.record)
        return next_needs_thread(awaited, kept, search);
    if (is_pinned_group) {
        needs = group_needs_thread(search, task, false);
        group_leave(task, 1);
    } else if (stopped) {
        needs = children_need_thread(search, stopped) ||
                (stopped->wait_is_uninterruptible && load_relaxed(&task->waits_for) &&
                 next_needs_thread(handle_of(load_relaxed(&task->waits_for)), NULL, search));
    }
    if (needs || needed == NEEDS_NONE)
        return needs;

    const struct edge *cursor = NULL;
    for (bobbin_task input; (input = edges_next_input(handle, &cursor, &kept)).record;) {
        needs = next_needs_thread(input, kept, search);
        if (needs != (needed == NEEDS_ONE) || !search->visits)
            return needs;
    }
    /* The loop skips inputs that have ended. One of those decides the task, now or very soon. */
    return needs && edges_all_pending(handle);
}

bool deadlock_needs_own_coroutine(bobbin_task task, double waited) {
    const double steps = lesser_of(waited / WAIT_FOR_EACH_WALK_STEP, UINT32_MAX / 2);
    struct search search = {MOST_VISITS, FREE_WALK_STEPS + (size_t)steps};
    /* A step may be about to cancel or skip the coroutine that is needed. */
    return step_threads_are_idle() && task_needs_thread(task, &search);
}

bool deadlock_is_own_coroutine(bobbin_task handle) {
    const uint64_t locked = handle.record ? task_lock(handle, IF_LIVE, 0) : 0;
    if (!locked)
        return false;
    const bool is_own = task_is_own_coroutine(task_of(handle));
    task_unlock(task_of(handle), locked);
    return is_own;
}
