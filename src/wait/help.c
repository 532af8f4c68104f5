#include "wait/help.h"

#include "base/memory.h"
#include "job/job.h"
#include "sched/lent_stack.h"
#include "sched/search.h"
#include "sched/trim.h"
#include "task/handle.h"

#include <string.h>

enum { MOST_FAILED_STEPS = 128, DEEPEST_DESCENDANT = 64 };

struct descendant_filter {
    struct work_filter filter;
    bobbin_task target;
};

/* The walk holds no lock. While the work is live, the parents that the walk follows cannot change.
 * If the work is not live, the answer does not matter, because it will not be run. */
static bool work_is_descendant(const struct work_filter *filter, const struct work *work) {
    const bobbin_task target = ((const struct descendant_filter *)filter)->target;
    const struct task *above = work->owner;
    for (unsigned steps = 0; above && above != target.record && steps < DEEPEST_DESCENDANT; steps++)
        above = task_parent_if_steady(above);
    return (above == target.record && handle_is_live(target)) || work_is_stale(filter, work);
}

static bool help_by_searching(struct task_thread *helper, bobbin_task target, bool is_group) {
    const struct descendant_filter descendant = {{work_is_descendant}, target};
    struct thread_state *thread = &helper->base;
    bool helped = false;
    for (struct find find;; helped = true) {
        const bool is_near = search_nearby(thread, &descendant.filter, &find.work);
        if (!is_near && search_once(thread, &descendant.filter, &find))
            find_run(thread, &find);
        else if (is_near || (is_group && search_deep(thread, &descendant.filter, &find.work)))
            job_run_work(thread, &find.work);
        else
            return helped;
    }
}

static bool help_by_claiming(struct task_thread *thread, bobbin_task job) {
    if (!task_advance(job, PHASE_QUEUED, PHASE_RUNNING, 0))
        return false;
    search_sweep(&thread->base, task_priority(task_of(job)), &job_client.stale);
    job_run_at_priority(thread, task_of(job));
    return true;
}

/* Reads the kind under the lock, because the task may end and its record be reused. */
static bool task_kind_if_live(bobbin_task handle, enum task_kind *kind) {
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (locked) {
        *kind = (enum task_kind)task_of(handle)->kind;
        task_unlock(task_of(handle), locked);
    }
    return locked != 0;
}

enum progress { PROGRESS_NONE, PROGRESS_MADE, PROGRESS_NEEDS_INPUTS };

struct direct_help {
    struct task_thread *thread;
    bobbin_task target;
    bool is_queued, is_group;
};

static bool help_on_large_stack(void *argument) {
    const struct direct_help *help = argument;
    const bool helped = help->is_queued
                            ? help_by_claiming(help->thread, help->target)
                            : help_by_searching(help->thread, help->target, help->is_group);
    job_return_to_waiter(help->thread);
    trim_own_deques(&help->thread->base);
    return helped;
}

static enum progress help_directly(bobbin_task handle) {
    const uint64_t state = load_acquire(&task_of(handle)->state);
    enum task_kind kind = KIND_JOB;
    if (!state_is_live(state, handle.generation))
        return PROGRESS_NONE;
    struct task_thread *thread = task_thread_in(pool_of(handle.record));
    if (!thread || !thread_state_may_help(&thread->base) ||
        (state_phase(state) == PHASE_WAITING && !task_kind_if_live(handle, &kind)))
        return PROGRESS_NONE;
    /* Not an `any` or a `race`: a long input would hold up a wait that a short one can end. */
    if (state_phase(state) == PHASE_WAITING && kind != KIND_GROUP)
        return kind == KIND_JOB || kind == KIND_ALL ? PROGRESS_NEEDS_INPUTS : PROGRESS_NONE;
    struct direct_help help = {thread, handle, state_phase(state) == PHASE_QUEUED,
                               kind == KIND_GROUP};
    return thread_state_help(&thread->base, help_on_large_stack, &help) ? PROGRESS_MADE
                                                                        : PROGRESS_NONE;
}

/* The stack of a depth-first search: the path from the target to the input being visited. */
struct input_path {
    struct help *steps;
    size_t depth, capacity;
    struct allocator *allocator;
    struct help first_steps[1024]; /* enough that a frame's graph needs no allocation */
};

static void input_path_free(const struct input_path *path) {
    if (path->steps != path->first_steps)
        memory_free(path->allocator, path->steps, path->capacity * sizeof *path->steps);
}

static bool input_path_push(struct input_path *path, bobbin_task task) {
    if (path->depth == path->capacity) {
        struct help *steps = memory_alloc_array(path->allocator, 4 * path->capacity, sizeof *steps);
        if (!steps)
            return false;
        memcpy(steps, path->steps, path->depth * sizeof *steps);
        input_path_free(path);
        path->steps = steps;
        path->capacity *= 4;
    }
    path->steps[path->depth++] = (struct help){task, NULL};
    return true;
}

/* Searches the target's inputs depth first, and runs each task after its own inputs. It does not
 * mark the tasks that it has visited, so it gives up after MOST_FAILED_STEPS steps in a row that
 * run nothing. A descent that directly follows a success does not count. */
static OUT_OF_LINE bool help_with_inputs(struct help *help) {
    struct input_path path;
    path.steps = path.first_steps;
    path.capacity = sizeof path.first_steps / sizeof *path.first_steps;
    path.steps[0] = *help;
    path.depth = 1;
    path.allocator = pool_of(help->target.record)->scheduler.allocator;
    bool helped = false;
    bool all_passed = true;
    for (unsigned failed_steps = 0; path.depth && failed_steps < MOST_FAILED_STEPS;) {
        struct help *step = &path.steps[path.depth - 1];
        const bool is_first = path.depth == 1;
        bobbin_task next = edges_next_input(step->target, &step->passed, NULL);
        const bool goes_down = next.record != NULL;
        if (!goes_down)
            next = path.steps[--path.depth].target;
        const enum progress progress = help_directly(next);
        if (is_first && goes_down && (all_passed = all_passed && !handle_is_live(next)))
            help->passed = step->passed;
        helped |= progress == PROGRESS_MADE;
        if (progress == PROGRESS_MADE)
            failed_steps = 0;
        else if (goes_down && progress == PROGRESS_NEEDS_INPUTS && input_path_push(&path, next))
            failed_steps += failed_steps != 0;
        else
            failed_steps += handle_is_live(next);
    }
    input_path_free(&path);
    return helped;
}

bool help_with(struct help *help) {
    const enum progress progress = help_directly(help->target);
    return progress == PROGRESS_NEEDS_INPUTS ? help_with_inputs(help) : progress == PROGRESS_MADE;
}
