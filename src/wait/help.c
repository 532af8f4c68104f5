#include "wait/help.h"

#include "base/memory.h"
#include "job/job.h"
#include "sched/search.h"
#include "task/handle.h"

#include <string.h>

enum { FRUITLESS_STEPS = 128, DEEPEST_DESCENDANT = 64 };

static bool work_is_claimed(const struct work_filter *filter, const struct work *work) {
    (void)filter;
    if (work->code != WORK_HANDLE || !work->owner)
        return false;
    const uint64_t state = load_relaxed(&((const struct task *)work->owner)->state);
    return state_generation(state) != work_handle(work).generation ||
           state_phase(state) != PHASE_QUEUED;
}

struct descendant_filter {
    struct work_filter filter;
    bobbin_task target;
};

/* The steady records above live work cannot change, and work that is not live is not run. */
static bool work_is_descendant(const struct work_filter *filter, const struct work *work) {
    const bobbin_task target = ((const struct descendant_filter *)filter)->target;
    const struct task *above = work->owner;
    for (unsigned steps = 0; above && above != target.record && steps < DEEPEST_DESCENDANT; steps++)
        above = task_parent_if_steady(above);
    return (above == target.record && handle_is_live(target)) || work_is_claimed(filter, work);
}

static bool help_by_searching(struct task_thread *helper, bobbin_task target, bool is_group) {
    const struct descendant_filter descendant = {{work_is_descendant}, target};
    struct thread_state *thread = &helper->base;
    bool helped = false;
    for (struct find find;; helped = true) {
        const bool is_near = search_nearby(thread, &descendant.filter, &find.work);
        if (!is_near && search_once(thread, &descendant.filter, &find))
            find_run(thread, &find);
        else if (is_near || (is_group && search_dig(thread, &descendant.filter, &find.work)))
            job_run_work(thread, &find.work);
        else
            return helped;
    }
}

static bool help_by_claiming(struct task_thread *thread, bobbin_task job) {
    static const struct work_filter claimed = {work_is_claimed};
    if (!task_advance(job, PHASE_QUEUED, PHASE_RUNNING, 0))
        return false;
    search_sweep(&thread->base, (enum priority)task_of(job)->priority, &claimed);
    job_run(thread, task_of(job));
    return true;
}

/* The kind of a task that may end and be reused meanwhile. */
static bool task_kind_if_live(bobbin_task handle, enum task_kind *kind) {
    const uint64_t locked = task_lock(handle, IF_LIVE, 0);
    if (locked) {
        *kind = (enum task_kind)task_of(handle)->kind;
        task_unlock(task_of(handle), locked);
    }
    return locked != 0;
}

enum progress { PROGRESS_NONE, PROGRESS_MADE, PROGRESS_NEEDS_INPUTS };

static enum progress help_directly(bobbin_task handle) {
    const uint64_t state = load_acquire(&task_of(handle)->state);
    enum task_kind kind = KIND_JOB;
    if (!state_is_live(state, handle.generation))
        return PROGRESS_NONE;
    struct task_thread *thread = task_thread_in(pool_of(handle.record));
    if (!thread || !thread_state_has_room(&thread->base) ||
        (state_phase(state) == PHASE_WAITING && !task_kind_if_live(handle, &kind)))
        return PROGRESS_NONE;
    /* Not an `any` or a `race`: a long input would hold up a wait that a short one can end. */
    if (state_phase(state) == PHASE_WAITING && kind != KIND_GROUP)
        return kind == KIND_JOB || kind == KIND_ALL ? PROGRESS_NEEDS_INPUTS : PROGRESS_NONE;
    const bool helped = state_phase(state) == PHASE_QUEUED
                            ? help_by_claiming(thread, handle)
                            : help_by_searching(thread, handle, kind == KIND_GROUP);
    job_return_to_waiter(thread);
    return helped ? PROGRESS_MADE : PROGRESS_NONE;
}

/* The way from the target down to the task whose inputs are being looked at. */
struct trail {
    struct help *steps;
    size_t depth, capacity;
    struct help nearby[1024]; /* enough that a frame's graph needs no allocation */
};

static bool trail_push(struct trail *trail, bobbin_task task) {
    if (trail->depth == trail->capacity) {
        const bool is_nearby = trail->steps == trail->nearby;
        struct help *steps =
            memory_resize(is_nearby ? NULL : trail->steps, 4 * trail->capacity, sizeof *steps);
        if (!steps)
            return false;
        trail->steps = is_nearby ? memcpy(steps, trail->nearby, sizeof trail->nearby) : steps;
        trail->capacity *= 4;
    }
    trail->steps[trail->depth++] = (struct help){task, NULL};
    return true;
}

/* Goes down the graph, depth first, and runs each task on the way back up. It leaves no marks, so
 * it gives up after some fruitless steps; those that lead straight down from a success are free. */
static OUT_OF_LINE bool help_with_inputs(struct help *help) {
    struct trail trail;
    trail.steps = trail.nearby;
    trail.capacity = sizeof trail.nearby / sizeof *trail.nearby;
    trail.steps[0] = *help;
    trail.depth = 1;
    bool helped = false;
    bool all_passed = true;
    for (unsigned fruitless = 0; trail.depth && fruitless < FRUITLESS_STEPS;) {
        struct help *step = &trail.steps[trail.depth - 1];
        const bool is_first = trail.depth == 1;
        bobbin_task next = edges_next_input(step->target, &step->passed, NULL);
        const bool goes_down = next.record != NULL;
        if (!goes_down)
            next = trail.steps[--trail.depth].target;
        const enum progress progress = help_directly(next);
        if (is_first && goes_down && (all_passed = all_passed && !handle_is_live(next)))
            help->passed = step->passed;
        helped |= progress == PROGRESS_MADE;
        if (progress == PROGRESS_MADE)
            fruitless = 0;
        else if (goes_down && progress == PROGRESS_NEEDS_INPUTS && trail_push(&trail, next))
            fruitless += fruitless != 0;
        else
            fruitless += handle_is_live(next);
    }
    if (trail.steps != trail.nearby)
        free(trail.steps);
    return helped;
}

bool help_with(struct help *help) {
    const enum progress progress = help_directly(help->target);
    return progress == PROGRESS_NEEDS_INPUTS ? help_with_inputs(help) : progress == PROGRESS_MADE;
}
