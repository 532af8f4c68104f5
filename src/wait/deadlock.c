#include "wait/deadlock.h"

#include "coroutine/state.h"
#include "depend/edges.h"
#include "group/ancestors.h"
#include "group/group.h"

enum { MOST_VISITS = 256 };

/* Whether the task is below `group` and no cancel is going to stop it. */
static bool task_survives_in(const struct task *task, bool shielded, const struct task *group) {
    bool is_stopped = task_has_cancel_flag(task);
    struct ancestor_iterator ancestors = {task_parent(task), false};
    for (; ancestors.at && ancestors.at != group; ancestors_step(&ancestors))
        is_stopped |= task_has_cancel_flag(ancestors.at);
    ancestors_end(&ancestors);
    return ancestors.at && (shielded || !(is_stopped || task_has_cancel_flag(group)));
}

static bool posts_survive_in(const struct batch *batch, const struct task *group) {
    for (const struct list *at = batch->posts.next; at != &batch->posts; at = at->next)
        if (task_survives_in(CONTAINER_OF(at, const struct task, coroutine.in_posts), false, group))
            return true;
    return false;
}

/* With `will_be_cancelled`, the group counts as cancelled even if its flag is not set yet. */
static bool group_needs_thread(const struct task *group, bool will_be_cancelled) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread) {
        for (const struct list *at = loop->live.next; at != &loop->live; at = at->next) {
            const struct coroutine *coroutine = CONTAINER_OF(at, const struct coroutine, in_live);
            if (coroutine->stage == STAGE_ALIVE &&
                (coroutine->context.exec.shielded || !will_be_cancelled) &&
                task_survives_in(coroutine_task(coroutine), coroutine->context.exec.shielded,
                                 group))
                return true;
        }
        if (!will_be_cancelled && (posts_survive_in(&loop->queue.ready, group) ||
                                   posts_survive_in(&loop->queue.same_phase, group) ||
                                   posts_survive_in(&loop->queue.updating, group)))
            return true;
    }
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

static bool children_need_thread(const struct coroutine *stopped) {
    for (size_t which = 0; which < CHILD_GROUPS; which++)
        if (stopped->context.children[which].record &&
            group_needs_thread(task_of(stopped->context.children[which]), true))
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

static bool task_needs_thread(bobbin_task handle, unsigned *visits);

/* One step of the search. If the step leads into another pool, `kept` is a reference to that pool.
 */
static bool next_needs_thread(bobbin_task next, bobbin_pool *kept, unsigned *visits) {
    const bool needs = *visits && --*visits && task_needs_thread(next, visits);
    pool_release(kept);
    return needs;
}

static bool task_needs_thread(bobbin_task handle, unsigned *visits) {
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
        return next_needs_thread(awaited, kept, visits);
    if (is_pinned_group) {
        needs = group_needs_thread(task, false);
        group_leave(task, 1);
    } else if (stopped) {
        needs = children_need_thread(stopped) ||
                (stopped->wait_is_uninterruptible &&
                 next_needs_thread(handle_of(load_relaxed(&task->waits_for)), NULL, visits));
    }
    if (needs || needed == NEEDS_NONE)
        return needs;

    const struct edge *cursor = NULL;
    for (bobbin_task input; (input = edges_next_input(handle, &cursor, &kept)).record;) {
        needs = next_needs_thread(input, kept, visits);
        if (needs != (needed == NEEDS_ONE) || !*visits)
            return needs;
    }
    /* The loop skips inputs that have ended. One of those decides the task, now or very soon. */
    return needs && edges_all_pending(handle);
}

bool deadlock_needs_own_coroutine(bobbin_task task) {
    unsigned visits = MOST_VISITS;
    return task_needs_thread(task, &visits);
}

bool deadlock_is_own_coroutine(bobbin_task handle) {
    const uint64_t locked = handle.record ? task_lock(handle, IF_LIVE, 0) : 0;
    if (!locked)
        return false;
    const bool is_own = task_is_own_coroutine(task_of(handle));
    task_unlock(task_of(handle), locked);
    return is_own;
}
