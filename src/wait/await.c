#include "wait/await.h"

#include "base/clock.h"
#include "group/ancestors.h"
#include "job/job.h"
#include "task/subscribe.h"
#include "wait/deadlock.h"
#include "wait/piece_awaits.h"
#include "wait/uninterruptible.h"
#include "wait/wait.h"

#define FIRST_RECHECK_SECONDS 0.01
#define LONGEST_RECHECK_SECONDS 0.25 /* less than LONG_WAIT_SECONDS, so that it reports first */

/* A loop thread checks for a deadlock again and again while it waits: a job that the task depends
 * on may begin to await one of its coroutines. The times are on clock_now(), and 0 before the first
 * check. */
struct rechecks {
    double began, next;
};

struct task_wait {
    struct wait_state wait;
    struct help help;
    bool is_checked; /* by bobbin_await_checked, whose caller keeps its reference on an error */
};

static bobbin_task wait_target(const struct wait_state *wait) {
    return ((const struct task_wait *)wait)->help.target;
}

static enum subscription task_wait_withdraws(struct wait_state *wait) {
    return task_remove_waiter(wait_target(wait), &wait->waiter, wait_patience(wait));
}

static void task_wait_releases(struct wait_state *wait, bool was_woken) {
    (void)was_woken;
    if (!((struct task_wait *)wait)->is_checked || !coroutine_of(wait->context)->stop_returns)
        handle_release(wait_target(wait));
}

/* Whether the task cannot end before `context` has. */
static bool context_is_part_of(const struct exec_context *context, const struct task *task) {
    return context_task(context) == task ||
           (task->kind == KIND_GROUP && group_encloses(task, context->parent));
}

static int fail_awaiting_self(const struct task *task, const char *caller) {
    return fail_call(pool_of(task), BOBBIN_DEADLOCK, caller,
                     task->kind == KIND_GROUP ? "a task cannot await a group that it is in"
                                              : "a task cannot await itself");
}

/* Returns how long the wait has lasted if a recheck is due, and otherwise 0. */
static double rechecks_advance(struct rechecks *rechecks) {
    const double now = clock_now();
    if (now < rechecks->next)
        return 0;
    if (rechecks->next == 0)
        rechecks->began = now;
    const double waited = now - rechecks->began;
    rechecks->next = now + lesser_of(FIRST_RECHECK_SECONDS + waited, LONGEST_RECHECK_SECONDS);
    return waited;
}

/* The checks that are too expensive to make unless the thread is about to sleep. */
static int await_check_deadlock(bobbin_task handle, const struct piece_await *in_piece,
                                double waited, const char *caller) {
    const struct task *task = task_of(handle);
    for (const struct exec_context *outer = current_context->outer;
         outer && outer->kind == CONTEXT_JOB; outer = outer->outer)
        if (current_context->kind == CONTEXT_JOB && context_is_part_of(outer, task))
            return fail_awaiting_self(task, caller);
    if (wait_services_loops(current_context) && own_loops_have_coroutines() &&
        deadlock_needs_own_coroutine(handle, waited))
        return fail_call(
            pool_of(task), BOBBIN_DEADLOCK, caller,
            "the task needs a coroutine of this thread to run on; use bobbin_loop_run");
    if (load_relaxed(&in_piece->must_fail))
        return fail_call(pool_of(task), BOBBIN_DEADLOCK, caller,
                         "the task needs a coroutine of the thread that is waiting for this "
                         "parallel call; make that call from a coroutine");
    return BOBBIN_OK;
}

static int await_end(struct task_wait *waiting, const char *caller) {
    const bobbin_task handle = waiting->help.target;
    struct task *task = task_of(handle);
    int status = wait_check_allowed(pool_of(task), caller);
    if (status)
        return status;
    const struct exec_context *context = current_context;
    struct piece_await in_piece;
    struct long_wait long_wait = {
        .target = task, .is_refused = &in_piece.must_fail, .may_fail = true};
    struct wait_terms terms = {.pool = pool_of(task),
                               .waits_for = task,
                               .help = context->kind <= CONTEXT_JOB ? &waiting->help : NULL,
                               .long_wait = &long_wait};
    struct rechecks rechecks = {0, 0};
    piece_await_begin(&in_piece, handle);
    while (!status && handle_is_live(handle)) {
        if (wait_services_loops(context))
            own_loops_unwind_unbudgeted(NULL);
        if (terms.help)
            help_with(terms.help);
        if (wait_services_loops(context) && handle_is_live(handle))
            own_loops_unwind_for(handle, NEVER);
        if (!handle_is_live(handle))
            break;
        const bool must_recheck =
            in_piece.list || (wait_services_loops(context) && own_loops_have_coroutines());
        const double waited = must_recheck ? rechecks_advance(&rechecks) : 0;
        if ((status = await_check_deadlock(handle, &in_piece, waited, caller)))
            break;
        terms.seconds = must_recheck ? rechecks.next - clock_now() : NEVER;
        if (!wait_subscribe(&waiting->wait, handle))
            break;
        jobs_note_awaited(context, task, true);
        const int outcome = wait_block(&waiting->wait, &terms);
        jobs_note_awaited(context, task, false);
        if (outcome == BOBBIN_CANCELLED || outcome == BOBBIN_DEADLOCK)
            status = outcome;
    }
    piece_await_end(&in_piece);
    long_wait_end(&terms.pool->scheduler.long_waits, &long_wait);
    return status;
}

int await_prepare(bobbin_task handle, const char *caller) {
    struct task *task = task_of(handle);
    if (handle_is_stale(handle))
        return fail_stale(handle, caller);
    if (!handle_is_live(handle))
        return BOBBIN_OK;
    if (context_is_part_of(current_context, task))
        return fail_awaiting_self(task, caller);
    if (task->kind == KIND_GROUP)
        group_close(handle);
    return BOBBIN_OK;
}

int await_ended(bobbin_task handle, bool is_checked, const char *caller) {
    const int status = await_prepare(handle, caller);
    if (status)
        return status;
    struct task_wait waiting;
    waiting.help = (struct help){handle, NULL};
    waiting.is_checked = is_checked;
    wait_begin(&waiting.wait, task_wait_withdraws, task_wait_releases);
    if (UNLIKELY(wait_stop_has_returned()) && uninterruptible_await_after_stop(handle))
        return BOBBIN_OK;
    return handle_is_live(handle) ? await_end(&waiting, caller) : wait_checkpoint(&waiting.wait);
}

/* Returns BOBBIN_OK if *result is the task's. */
HOT_INLINE int await_and_take(bobbin_task handle, bool is_checked, bobbin_result *result) {
    if (current_context->kind != CONTEXT_COROUTINE && !handle_is_live(handle) &&
        handle_take(handle, result))
        return BOBBIN_OK;
    const char *caller = is_checked ? "bobbin_await_checked" : "bobbin_await";
    const int status = await_ended(handle, is_checked, caller);
    return status || handle_take(handle, result) ? status : fail_stale(handle, caller);
}

static OUT_OF_LINE bobbin_result await_in_full(bobbin_task handle) {
    bobbin_result result;
    const int status = await_and_take(handle, false, &result);
    return status ? bobbin_fail(status) : result;
}

enum newest_claim { NEWEST_NOT_CLAIMED, NEWEST_CLAIMED, NEWEST_CLAIMED_WITH_FLAGS };

/* Claims the task for a job to run, if it is the one that this thread submitted last. The
 * compare-and-swap that claims it also serves as the fence of the deque's pop. */
HOT_INLINE enum newest_claim await_claim_newest(struct task_thread *thread, bobbin_task task) {
    struct task *job = task_of(task);
    /* A stolen fork shares its owner's execution context, but runs on another thread's stack. So
     * the check for room fails there, and it does not use the owner's deque. */
    if (UNLIKELY(!thread || !job || !thread_state_has_room(&thread->base)))
        return NEWEST_NOT_CLAIMED;
    struct deque *deque = &thread->base.deques[PRIORITY_NORMAL];
    const uint64_t queued = task.generation * STATE_GENERATION | STATE_REFERENCE | PHASE_QUEUED;
    uint64_t state = load_relaxed(&job->state);
    if (UNLIKELY(state != queued || load_relaxed(&deque_newest_owner(deque)->owner) != job))
        return NEWEST_NOT_CLAIMED;

    const uint64_t index = deque_begin_pop_owner(deque);
    const bool claimed = compare_swap(&job->state, &state, state_in_phase(queued, PHASE_RUNNING));
    fence_full_after_rmw();
    const bool popped = deque_finish_pop_owner(deque, index);
    if (LIKELY(claimed))
        return NEWEST_CLAIMED;
    /* Another thread may have changed the state without claiming the job. The job's entry has been
     * popped, so no worker would run it. */
    return popped && task_advance(task, PHASE_QUEUED, PHASE_RUNNING, 0) ? NEWEST_CLAIMED_WITH_FLAGS
                                                                        : NEWEST_NOT_CLAIMED;
}

void await_run_if_newest(bobbin_task handle) {
    struct task_thread *thread = current_context->thread;
    if (await_claim_newest(thread, handle) == NEWEST_NOT_CLAIMED)
        return;
    job_run(thread, task_of(handle));
    job_return_to_waiter(thread);
}

int bobbin_await_checked(bobbin_task task, bobbin_result *result) {
    bobbin_result ignored;
    await_run_if_newest(task);
    return await_and_take(task, true, result ? result : &ignored);
}

static OUT_OF_LINE bobbin_result await_after_running(struct task_thread *thread, bobbin_task handle,
                                                     bobbin_result result) {
    job_finish(thread, task_of(handle), result);
    job_return_to_waiter(thread);
    return await_in_full(handle); /* a job that has parts may not have ended yet */
}

/* The fast path is for a job that awaits the plain job that it submitted last. It takes two
 * compare-and-swaps. The first claims the job. The second ends the job, releases the reference and
 * frees the record. */
bobbin_result bobbin_await(bobbin_task task) {
    struct task *job = task_of(task);
    struct task_thread *thread = current_context->thread;
    const enum newest_claim claim = await_claim_newest(thread, task);
    if (UNLIKELY(claim == NEWEST_NOT_CLAIMED))
        return await_in_full(task);
    if (UNLIKELY(claim == NEWEST_CLAIMED_WITH_FLAGS))
        return await_after_running(thread, task, job_call(thread, job, load_relaxed(&job->state)));

    const uint64_t queued = task.generation * STATE_GENERATION | STATE_REFERENCE | PHASE_QUEUED;
    const bobbin_result result = job_call(thread, job, 0);
    struct task *parent = task_parent(job);
    uint64_t state = state_in_phase(queued, PHASE_RUNNING);
    if (UNLIKELY(result.status != BOBBIN_OK || job->traits) ||
        UNLIKELY(!compare_swap(&job->state, &state, state_vacated(queued))))
        return await_after_running(thread, task, result);
    slab_free(&thread->caches[STORE_RECORD], job);
    if (parent)
        decrements_defer(thread, parent);
    job_return_to_waiter(thread);
    return result;
}

bool bobbin_wait_for(bobbin_task task, double seconds) {
    static const char caller[] = "bobbin_wait_for";
    const bobbin_pool *pool = task.record ? pool_of(task.record) : NULL;
    if (handle_is_stale(task))
        return fail_stale(task, caller);
    if (isnan(seconds))
        return !fail_call(pool, BOBBIN_INVALID, caller, "the time is not a number");
    struct task_wait waiting;
    waiting.help = (struct help){task, NULL};
    wait_begin(&waiting.wait, task_wait_withdraws, NULL);
    const bool has_loops = wait_services_loops(current_context);
    if (has_loops && handle_is_live(task))
        own_loops_unwind_for(task, -NEVER);
    if (seconds <= 0 || !handle_is_live(task) || wait_check_allowed(pool, caller))
        return wait_checkpoint(NULL) == BOBBIN_OK && !handle_is_live(task);
    turn_point(TURN_CHECK);
    const double deadline = wait_clock() + seconds;
    struct long_wait long_wait = {.target = task.record};
    struct wait_terms terms = {.pool = pool,
                               .seconds = seconds,
                               .waits_for = task.record,
                               .long_wait = seconds == NEVER ? &long_wait : NULL};
    int status = BOBBIN_OK;
    while (terms.seconds > 0 && wait_subscribe(&waiting.wait, task)) {
        status = wait_block(&waiting.wait, &terms);
        if ((status && status != BOBBIN_PENDING) || !handle_is_live(task))
            break;
        if (has_loops)
            own_loops_unwind_for(task, deadline);
        terms.seconds = deadline - wait_clock();
    }
    long_wait_end(&pool->scheduler.long_waits, &long_wait);
    if (status == BOBBIN_NO_MEMORY)
        fail_no_memory(pool, caller);
    return status != BOBBIN_CANCELLED && !handle_is_live(task);
}
