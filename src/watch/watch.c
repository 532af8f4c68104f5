/* bobbin_watch: checks its arguments, and makes the task. */
#include "job/launch.h"
#include "task/error.h"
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

/* Returns BOBBIN_PENDING once the watcher has the watch, and otherwise its result. */
static bobbin_result watch_begin(struct task *task, int events, int start_error,
                                 const char *caller) {
    const int error = start_error ? start_error : watcher_add(task, events);
    if (!error)
        return bobbin_fail(BOBBIN_PENDING);
    if (!start_error && error == EPERM)
        return bobbin_ok_int(events);
    if (!start_error && error == EBADF)
        return bobbin_fail(fail_call(pool_of(task), BOBBIN_INVALID, caller,
                                     "the descriptor is not open, or cannot be watched"));
    return bobbin_fail(fail_call(pool_of(task), BOBBIN_NO_MEMORY, caller, strerror(error)));
}

bobbin_task bobbin_watch(bobbin_pool *pool, intptr_t descriptor, int events,
                         const bobbin_options *options) {
    const struct task_request request = {
        .caller = "bobbin_watch",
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
    const int start_error = watcher_start(pool);
    const bobbin_task watch = task_launch(task, options);
    const bobbin_result result = watch_begin(task, events, start_error, request.caller);
    if (result.status != BOBBIN_PENDING && task_advance(watch, PHASE_WAITING, PHASE_RUNNING, 0)) {
        /* A failure has been reported already. */
        task_unlock(task, task_lock(watch, IF_LIVE, STATE_FAILURE_SEEN));
        task_end(task, result);
    }
    return watch;
}
