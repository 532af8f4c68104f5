/* bobbin_watch: checks its arguments, and makes the task. */
#include "job/launch.h"
#include "task/error.h"
#include "task/step.h"
#include "watch/descriptors.h"
#include "watch/watcher.h"

#include <bobbin/watch.h>
#include <errno.h>
#include <string.h>

_Static_assert((int)BOBBIN_READABLE == OS_READABLE && (int)BOBBIN_WRITABLE == OS_WRITABLE,
               "events need no conversion");

/* Unlike a promise, a watch can still end with no reference left, and other tasks may follow it. */
static void watch_outlives_references(bobbin_task watch) {
    (void)watch;
}

static const char watch_name[] = "bobbin_watch";

/* It has a reference to the watch, which a cancel may end meanwhile. */
struct watch_step {
    struct step step;
    bobbin_task watch;
    int events;
    int start_error; /* from watcher_prepare or watcher_start */
};

/* The result of a watch that the watcher could not take. */
static bobbin_result watch_refusal(const struct watch_step *begin, int error) {
    const bobbin_pool *pool = begin->step.pool;
    if (!begin->start_error && error == EPERM)
        return bobbin_ok_int(begin->events);
    if (!begin->start_error && error == EBADF)
        return bobbin_fail(fail_call(pool, BOBBIN_INVALID, watch_name,
                                     "the descriptor is not open, or cannot be watched"));
    return bobbin_fail(fail_call(pool, BOBBIN_NO_MEMORY, watch_name, strerror(error)));
}

/* For a watch that the caller has claimed, and whose failure has been reported already. */
static void watch_mark_reported(struct task *watch) {
    uint64_t state = load_relaxed(&watch->state);
    while (!compare_swap(&watch->state, &state, state | STATE_FAILURE_SEEN)) {
    }
}

static bool watch_step_advance(struct step *step, enum lock_patience patience,
                               struct completion_list *completions) {
    struct watch_step *begin = (struct watch_step *)step;
    struct task *watch = task_of(begin->watch);
    int error = begin->start_error ? begin->start_error : watcher_start(step->pool, patience);
    if (!error)
        error = watcher_add(watch, begin->events, patience);
    else if (error != WATCHER_GAVE_UP)
        begin->start_error = error;
    if (error == WATCHER_GAVE_UP)
        return false;
    if (error && task_advance(begin->watch, PHASE_WAITING, PHASE_RUNNING, 0)) {
        watch_mark_reported(watch);
        completions_add(completions, watch, watch_refusal(begin, error));
    }
    handle_release(begin->watch);
    return true;
}

bobbin_task bobbin_watch(bobbin_pool *pool, intptr_t descriptor, int events,
                         const bobbin_options *options) {
    const struct task_request request = {
        .caller = watch_name,
        .pool = pool,
        .kind = KIND_PROMISE,
        .options = options,
        .error = !events || (events & ~ALL_EVENTS)
                     ? "the events must be BOBBIN_READABLE, BOBBIN_WRITABLE or both"
                 : options && options->drop_result
                     ? "the result is a number, so it cannot have a drop_result"
                     : NULL};
    bobbin_task failure;
    struct task *task = task_create(&request, &failure);
    if (!task)
        return failure;
    task->promise.on_last_release = watch_outlives_references;
    task->promise.on_cancel = watcher_remove;
    task->promise.descriptor = descriptor;
    /* The watcher comes first, so that whoever cancels the task finds it and takes its lock. */
    const int start_error = watcher_prepare(pool);
    const bobbin_task watch = task_launch(task, options);
    struct watch_step begin = {STEP(watch_step_advance, begin, pool), bobbin_retain(watch), events,
                               start_error};
    struct completion_list completions = {0};
    step_run(&begin.step, &completions);
    completions_run(&completions);
    return watch;
}
