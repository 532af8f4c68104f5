/* Tasks. Jobs, coroutines, promises, groups and combinations all share one type of handle.
 *
 * Threads. Any thread, job or coroutine may call every function in this header. The callbacks
 * drop_arg, drop_result and on_error, and cancel callbacks, run outside any task. Keep them short.
 *
 * References. A call that returns a task gives the caller one reference to it. bobbin_await and
 * bobbin_release release a reference, and bobbin_then takes over the one passed as `previous`.
 * Every other call only borrows the reference. Using a handle after the task's last reference was
 * released reports BOBBIN_STALE, and never affects another task.
 *
 * Failure. If a call cannot create its task, it reports why, and returns a task that has already
 * ended with BOBBIN_INVALID, BOBBIN_STALE, BOBBIN_CLOSED or BOBBIN_NO_MEMORY. It still takes over
 * the references that it would have taken on success, and it calls drop_arg. So you can build a
 * chain of tasks and check only the status of the final await.
 *
 * Parents. Only a group or a coroutine can be a parent. A task's parent is options.group if that is
 * set; otherwise the coroutine that started the task; otherwise the parent of the job that started
 * it. Cancelling a task cancels all of its descendants. When a coroutine returns, its children keep
 * running in the enclosing group, so a coroutine must await any child that uses its local
 * variables. */
#ifndef BOBBIN_TASK_H
#define BOBBIN_TASK_H

#include <bobbin/pool.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A handle to a task. Pass it by value; its fields are private. A handle that is all zero means "no
 * task". It behaves like a task that has succeeded, and you may await, release or cancel it any
 * number of times. */
typedef struct {
    void *record;
    uint64_t generation;
} bobbin_task;

/* A priority decides which queued job a worker takes next. It never interrupts a running job, and
 * jobs of every priority eventually run. */
typedef enum { BOBBIN_NORMAL, BOBBIN_HIGH, BOBBIN_LOW } bobbin_priority;

/* Opaque: limits how many tasks run at once. See bobbin_limit_create. */
typedef struct bobbin_limit bobbin_limit;

/* Options for creating a task. A group or a promise has no body, so setting after, delay, copy,
 * blocking or limit for one is an error. */
typedef struct {
    /* Shown in reports, dumps and traces, and matched by bobbin_cancel_named. The string is not
     * copied. Keep it valid until the task has ended, its last reference has been released, and no
     * call is still cancelling it. */
    const char *name;
    /* The task's parent. The reference is borrowed. If the group has been cancelled, the task's
     * body never runs. */
    bobbin_task group;
    /* If true, the task has no parent, even if `group` is set. */
    bool detached;
    /* Dependencies. The task starts once all of these have succeeded. If any does not succeed, the
     * task ends with the status that bobbin_all would give for them. It never ends before they have
     * all ended, even if it is cancelled. The array is copied. A group that contains the task
     * cannot be among them, or be its `previous`: that is BOBBIN_DEADLOCK. */
    const bobbin_task *after;
    size_t after_count;
    /* If true, the task takes over the references in `after`, and releases them when it ends. Any
     * group in `after` is closed immediately. */
    bool take_after;
    /* How long to wait before starting, counted from when the `after` tasks and `previous` have
     * ended. This is real time for a job, and game time for a coroutine. */
    double delay;
    /* Cancels the task once this much real time has passed since the call that created it. If the
     * task then ends with BOBBIN_CANCELLED, its status is BOBBIN_TIMED_OUT instead. 0 means no
     * timeout, and a negative timeout has already expired. */
    double timeout;
    /* How many bytes of *arg to copy when the task is created. The body and drop_arg receive the
     * copy, which is valid until the task ends. */
    size_t copy;
    /* Called once with `arg`, just before the task ends and on the thread that ends it, even if the
     * body never ran. If the task cannot be created, this receives the caller's original `arg`, not
     * a copy. */
    bobbin_callback drop_arg;
    /* Called with value.ptr if the task succeeded, the pointer is not NULL, and no await or
     * continuation took the result. The call comes once the task has ended and its last reference
     * has been released, on the thread that did whichever of those came later. */
    bobbin_callback drop_result;
    /* Orders queued jobs that are not blocking, tasks that wait for a limit, and coroutines under a
     * frame budget. Tasks that this one starts do not inherit it. */
    bobbin_priority priority;
    /* Set this for a job that sleeps, does I/O or runs indefinitely. The job gets a thread of its
     * own, and does not occupy a worker. Setting it for a coroutine is an error. */
    bool blocking;
    /* The stack size of a coroutine. The default is the stack_size of its loop. */
    size_t stack_size;
    union {
        /* The task starts only when it has one of the limit's permits, which it asks for once its
         * `after` tasks, its `previous` and a job's delay are over. It holds the permit until it
         * ends. */
        bobbin_limit *limit;
        uint64_t limit_storage; /* private: gives `limit` the same size on every platform */
    };
    /* For a coroutine. When it is stopped, its wait returns BOBBIN_CANCELLED, and the body leaves
     * by its own paths. */
    bool stop_returns;
    /* For a continuation. Cancelling it also cancels `previous`. */
    bool cancel_previous;
    /* For a coroutine. `timeout` counts its loop's game time, instead of real time. */
    bool game_timeout;
    bool reserved_flags[5];
    uint64_t reserved[2]; /* these two are room for later fields; leave them zero */
} bobbin_options;

/* ---- Jobs and handles ---- */

/* Queues fn(arg) as a job. The job never runs inside this call. It runs on a pool thread, or on a
 * thread that awaits it. Unless options.copy is set, keep the data at `arg` valid until the job
 * ends. */
bobbin_task bobbin_submit(bobbin_pool *pool, bobbin_fn fn, void *arg,
                          const bobbin_options *options);

/* Waits until the task ends, releases one reference, and returns the result. The caller now owns
 * the result's value. If the task is a group, this closes it first.
 *
 * A coroutine suspends. A job or a plain thread may itself run the work that it is waiting for: the
 * awaited job, that job's forks and inputs, or a group's members, but never a blocking job.
 * Otherwise it sleeps, and if it is a worker, a spare thread runs jobs meanwhile. Cancelling a job
 * does not interrupt its await. On the loop thread, outside a coroutine, the wait also unwinds
 * stopped coroutines. So you can safely destroy an object by cancelling its group, awaiting the
 * group, and then freeing the object.
 *
 * In these cases the call reports an error instead of waiting, and the caller keeps its reference:
 * - BOBBIN_DEADLOCK: the task is the caller itself, or a group that contains the caller. Or the
 *   caller is a loop thread, and the task cannot end until that thread resumes a coroutine that is
 *   shielded or has not been stopped. Use bobbin_loop_run for such a task.
 * - BOBBIN_WRONG_THREAD: the caller is a coroutine's clean-up or predicate. */
bobbin_result bobbin_await(bobbin_task task);

/* Like bobbin_await, but tells an error of the wait from the task's own status. If it returns
 * BOBBIN_OK, the task has ended, *result is its result, and one reference is released. `result` may
 * be NULL. Otherwise *result is unchanged, and the caller keeps its reference. That includes
 * BOBBIN_CANCELLED, which means that the caller is a coroutine whose stop has returned. */
int bobbin_await_checked(bobbin_task task, bobbin_result *result);

/* Cancels the task, and returns BOBBIN_OK once it has ended. The reference is borrowed. In a
 * coroutine, neither a stop nor the frame budget interrupts this call, so it suits a destructor.
 * It fails in the same cases as bobbin_await, and with BOBBIN_DEADLOCK if the task is a coroutine
 * that the calling coroutine descends from. In a callback such as drop_arg it can unwind the
 * thread's own coroutines, but only while none of them is running. */
int bobbin_cancel_and_wait(bobbin_task task);

/* Waits until the task ends, for at most `seconds` of real time, and returns whether it has ended.
 * A coroutine measures the time on its loop's real-time clock. This call runs no job and does not
 * close a group. If `seconds` is 0 or less, it checks without waiting.
 *
 * Three errors are reported, and return at once: a stale handle returns true; NaN returns false;
 * and lack of memory for a coroutine's timer returns false. */
bool bobbin_wait_for(bobbin_task task, double seconds);

/* Returns the task's result, or BOBBIN_PENDING if it has not ended. It never waits. The caller only
 * borrows the value, and peeking at a failure does not count as awaiting it. */
bobbin_result bobbin_peek(bobbin_task task);

/* Returns whether the task has ended. It never waits. For a stale handle it reports the error and
 * returns true. */
bool bobbin_done(bobbin_task task);

/* Adds a reference, and returns the handle. Each await and each continuation needs a reference of
 * its own, and all of them receive the same value. A task can have about four million references;
 * beyond that, this fails with BOBBIN_NO_MEMORY. */
bobbin_task bobbin_retain(bobbin_task task);

/* Releases one reference. The task keeps running. If it fails and nobody takes the result, Bobbin
 * reports the failure. Releasing the last reference closes an open group, and cancels an unresolved
 * promise. */
void bobbin_release(bobbin_task task);

/* Changes the priority of a job that has not started, or of a coroutine. For a task that waits for
 * a limit, that also moves it to the end of the queue of its new priority. It does nothing, and
 * succeeds, if the job has started or the task has ended. If a tick has had to leave a change of
 * priority to the step thread, that change and those behind it take effect a moment after their
 * calls return. Fails with BOBBIN_STALE or BOBBIN_NO_MEMORY, and with BOBBIN_INVALID for any other
 * kind of task. */
int bobbin_set_priority(bobbin_task task, bobbin_priority priority);

/* ---- Limits ---- */

/* Creates a limit for options.limit: at most `permits` of its tasks run at once. Tasks get permits
 * by priority, and in order of arrival within a priority, so a limit of 1 is a serial queue. A task
 * that waits for a permit uses no thread and no stack. On failure this reports, and returns NULL
 * with errno set to EINVAL or ENOMEM. */
bobbin_limit *bobbin_limit_create(bobbin_pool *pool, unsigned permits);

/* Frees the limit. If a task that uses it has not ended, this reports BOBBIN_INVALID and does
 * nothing. Once its pool has been destroyed, a limit can only be destroyed. */
void bobbin_limit_destroy(bobbin_limit *limit);

/* ---- Cancelling ---- */

/* Cancels the task and its descendants, and runs their cancel callbacks. It does not wait for any
 * body to finish. It does nothing if the task was already cancelled or has ended.
 * - A task that has not started never runs.
 * - In a running job, bobbin_cancelled() becomes true, and sends, receives and parallel loops
 *   return BOBBIN_CANCELLED. Jobs that it submitted keep running, because a job is not a parent.
 * - A coroutine stops at its current or next wait. If that wait is a bobbin_await, the reference
 *   that was passed to it is released.
 * The task does not end until its body has finished. If the body returns, the task ends with the
 * result that it returned. */
void bobbin_cancel(bobbin_task task);

/* Returns whether the calling task has been cancelled, or its pool is being destroyed. Outside a
 * task it returns false. */
bool bobbin_cancelled(void);

/* Registers fn(arg) to be called once if the task is cancelled. It runs on the thread that cancels
 * the task. For a timeout that is the timer thread, and for a race or a release in a tick it may be
 * the step thread. If the task is already cancelled, it runs before this call returns. A task's
 * callbacks run newest first. They may run while the body is running or while the task ends, so
 * keep `arg` valid until bobbin_off_cancel returns. Fails with BOBBIN_STALE or BOBBIN_NO_MEMORY. */
int bobbin_on_cancel(bobbin_task task, bobbin_callback fn, void *arg);

/* Removes one callback that bobbin_on_cancel registered, whether or not it has been called. If
 * another thread is running the callback, this waits for it to return. Returns BOBBIN_INVALID if no
 * callback has this `fn` and `arg`. */
int bobbin_off_cancel(bobbin_task task, bobbin_callback fn, void *arg);

/* Returns the calling job or coroutine, or the zero handle outside a task. The handle is borrowed,
 * and is valid until the task ends; call bobbin_retain to keep it for longer. In a job from
 * bobbin_spawn, this can fail with BOBBIN_NO_MEMORY. */
bobbin_task bobbin_self(void);

/* ---- Combining tasks. The input tasks may belong to any pool. ---- */

/* Creates a continuation: a job that runs after `previous` has ended, with any status, and receives
 * its result. The continuation takes over the reference to `previous`, and closes it if it is a
 * group. If the continuation is cancelled before it starts, its body never runs. That does not
 * cancel `previous`, and the continuation still does not end before `previous` does. */
bobbin_task bobbin_then(bobbin_task previous, bobbin_pool *pool, bobbin_then_fn fn, void *arg,
                        const bobbin_options *options);

/* Returns a task that ends when all of `tasks` have ended. Its status is the first failure in array
 * order; otherwise BOBBIN_CANCELLED if any input was cancelled; otherwise success. The inputs'
 * failures count as awaited. With no inputs it succeeds. Cancelling it ends it at once, and does
 * not cancel the inputs.
 *
 * bobbin_all, bobbin_any and bobbin_race all copy the array and borrow the references in it. They
 * do not close an input that is a group, and the task that they return has no parent. */
bobbin_task bobbin_all(const bobbin_task *tasks, size_t count);

/* Returns a task that succeeds when one of `tasks` has ended, with any status. Its value.i is the
 * index of that input. Cancelling it does not cancel the inputs. With no inputs it fails with
 * BOBBIN_INVALID. */
bobbin_task bobbin_any(const bobbin_task *tasks, size_t count);

/* Like bobbin_any, but once one input has ended, it cancels the others, and ends only when they
 * have ended too. Cancelling it cancels all of the inputs. */
bobbin_task bobbin_race(const bobbin_task *tasks, size_t count);

/* Creates a promise: a task with no body, which ends when it is resolved or cancelled. Give the
 * code that will resolve it a reference of its own. */
bobbin_task bobbin_promise(bobbin_pool *pool, const bobbin_options *options);

/* Ends a promise with `result`. If the promise was already resolved or cancelled, this returns
 * BOBBIN_CLOSED without a report, and the caller still owns the value. Returns BOBBIN_INVALID if
 * the task is not a promise, or if result.status is BOBBIN_PENDING. */
int bobbin_resolve(bobbin_task promise, bobbin_result result);

/* Returns a task that has already ended with `result`. The status must not be BOBBIN_PENDING. */
bobbin_task bobbin_resolved(bobbin_pool *pool, bobbin_result result);

/* ---- Groups ---- */

/* Creates a group: a task that owns other tasks, so that you can cancel or await them together. A
 * group ends once it is empty and has been closed, awaited or cancelled. Its status is its members'
 * first failure; otherwise BOBBIN_CANCELLED if the group itself was cancelled; otherwise success. A
 * cancelled member does not count as a failure, and a member that fails does not cancel the
 * others. */
bobbin_task bobbin_group(bobbin_pool *pool, const bobbin_options *options);

/* Closes the group, so that it ends once it is empty. From now on only its members may add tasks to
 * it; other callers get BOBBIN_CLOSED. Closing it again does nothing. If the task is not a group,
 * this reports BOBBIN_INVALID. */
void bobbin_close(bobbin_task group);

/* Runs fn(arg) as a job in the group. This is the cheapest kind of job, because it has no handle
 * and no options. If the job fails, the group gets the failure. If it succeeds, its value is
 * discarded. If the group is cancelled before the job starts, the job never runs, so do not rely on
 * it to free `arg`.
 *
 * Fails with BOBBIN_CLOSED, BOBBIN_INVALID, BOBBIN_STALE or BOBBIN_NO_MEMORY; or, without a report,
 * with BOBBIN_CANCELLED. */
int bobbin_spawn(bobbin_task group, bobbin_fn fn, void *arg);

/* Cancels the group's coroutines that have this name, or all of its coroutines if `name` is NULL,
 * and returns how many it cancelled. It searches only the group's direct members, not nested groups
 * or the children of coroutines that are still running. The group stays open. If the handle is
 * stale or is not a group, this reports the error and returns 0. */
size_t bobbin_cancel_named(bobbin_task group, const char *name);

#ifdef __cplusplus
}
#endif

#endif
