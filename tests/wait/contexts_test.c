/* Makes every call that can wait from every context: not cancelled, cancelled before the call, and
 * cancelled while it waits. Each must give the status in the table, with the right report, and
 * leave no task behind. */
#include "support/test.h"
#include "wait/calls.h"

#include <stdio.h>

enum outcome {
    DONE = BOBBIN_OK,
    CANCELLED = BOBBIN_CANCELLED,
    REPORTED = BOBBIN_WRONG_THREAD,
    STOPPED = REFUSED + 1, /* the call never returns */
};

/* Contexts that behave alike. */
enum behaviour {
    LIKE_THREAD,
    LIKE_JOB,
    LIKE_COROUTINE,
    LIKE_STOP_RETURNS,
    LIKE_SHIELDED_COROUTINE,
    LIKE_CLEAN_UP,
    BEHAVIOURS
};

/* clang-format off */
/* Indexed by whether the task is cancelled. A shielded job is like a thread. */
static const enum outcome outcomes[2][BEHAVIOURS][CALL_KINDS] = {
    /*                            await      cancel_and_wait
                                                        lock       channel    parallel   join      frame */
    {[LIKE_THREAD]             = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     REPORTED},
     [LIKE_JOB]                = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     REPORTED},
     [LIKE_COROUTINE]          = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     DONE},
     [LIKE_STOP_RETURNS]       = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     DONE},
     [LIKE_SHIELDED_COROUTINE] = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     DONE},
     [LIKE_CLEAN_UP]           = {REPORTED,  REPORTED,  DONE,      REPORTED,  DONE,      DONE,     REPORTED}},

    {[LIKE_THREAD]             = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     REPORTED},
     [LIKE_JOB]                = {DONE,      DONE,      DONE,      CANCELLED, CANCELLED, DONE,     REPORTED},
     [LIKE_COROUTINE]          = {STOPPED,   DONE,      STOPPED,   STOPPED,   STOPPED,   STOPPED,  STOPPED},
     [LIKE_STOP_RETURNS]       = {CANCELLED, DONE,      CANCELLED, CANCELLED, CANCELLED, DONE,     CANCELLED},
     [LIKE_SHIELDED_COROUTINE] = {DONE,      DONE,      DONE,      DONE,      DONE,      DONE,     DONE},
     [LIKE_CLEAN_UP]           = {REPORTED,  REPORTED,  DONE,      REPORTED,  DONE,      DONE,     REPORTED}},
};
/* clang-format on */

enum cancel_time { NEVER_CANCELLED, CANCELLED_BEFORE, CANCELLED_DURING, CANCEL_TIMES };

static struct {
    const struct waiting_call *call;
    enum cancel_time cancel_time;
    enum outcome expected;
    int status;
    bobbin_task task;
    struct latch prepared, launched, began, ended;
} trial;

/* ---- The contexts ---- */

static bobbin_result make_call(void *unused) {
    (void)unused;
    if (trial.cancel_time == CANCELLED_BEFORE)
        bobbin_cancel(bobbin_self());
    latch_raise(&trial.began);
    trial.status = trial.call->make();
    return bobbin_ok();
}

static bobbin_result call_shielded(void *unused) {
    bobbin_shield(true);
    return make_call(unused);
}

/* The first item keeps the job's own thread until another has begun the second. */
static int call_in_second_item(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    if (end == 2)
        make_call(unused);
    if (begin == 0)
        latch_wait(&trial.began, 1);
    return BOBBIN_OK;
}

static bobbin_result call_in_parallel_body(void *unused) {
    return bobbin_ok_int(bobbin_for(world.pool, 2, 1, call_in_second_item, unused));
}

static void destroy_generator(void *generator) {
    bobbin_generator_destroy(generator);
}

static bobbin_result call_in_generator(void *unused) {
    bobbin_generator *generator = bobbin_generator_create(make_call, unused, 0);
    const bool is_coroutine = bobbin_on_loop_thread(world.loop);
    if (is_coroutine)
        bobbin_defer(destroy_generator, generator);
    bobbin_generator_next(generator, NULL);
    return is_coroutine ? bobbin_ok() : bobbin_generator_destroy(generator);
}

static void make_call_callback(void *unused) {
    make_call(unused);
}

static bobbin_result call_in_clean_up(void *unused) {
    bobbin_defer(make_call_callback, unused);
    if (trial.cancel_time == CANCELLED_BEFORE)
        bobbin_cancel(bobbin_self());
    return bobbin_fail(bobbin_yield());
}

static const struct context {
    const char *name;
    enum behaviour behaviour;
    enum caller caller;
    bobbin_fn body;
} contexts[] = {
    {"a thread", LIKE_THREAD, AS_THREAD, make_call},
    {"a job", LIKE_JOB, AS_JOB, make_call},
    {"a blocking job", LIKE_JOB, AS_BLOCKING_JOB, make_call},
    {"a shielded job", LIKE_THREAD, AS_JOB, call_shielded},
    {"a parallel body", LIKE_JOB, AS_JOB, call_in_parallel_body},
    {"a coroutine", LIKE_COROUTINE, AS_COROUTINE, make_call},
    {"a coroutine whose stop returns", LIKE_STOP_RETURNS, AS_COROUTINE, make_call},
    {"a shielded coroutine", LIKE_SHIELDED_COROUTINE, AS_COROUTINE, call_shielded},
    {"a clean-up", LIKE_CLEAN_UP, AS_COROUTINE, call_in_clean_up},
    {"a thread's generator", LIKE_THREAD, AS_THREAD, call_in_generator},
    {"a job's generator", LIKE_JOB, AS_JOB, call_in_generator},
    {"a coroutine's generator", LIKE_COROUTINE, AS_COROUTINE, call_in_generator},
};

/* ---- One trial ---- */

/* Runs on a thread of its own, because the call may block the test's. A call that is expected to
 * fail is not released until it has, unless its callbacks are what is waiting. The naps make it
 * likely that the call has begun to wait, but the outcome must be the same if it has not. */
static void *cancel_and_release(void *unused) {
    calls_prepare();
    latch_raise(&trial.prepared);
    latch_wait(&trial.launched, 1);
    latch_wait(&trial.began, 1);
    for (int naps = 0; naps < 3; naps++)
        nap();
    if (trial.cancel_time == CANCELLED_DURING)
        bobbin_cancel(trial.task);
    if (trial.expected != DONE && trial.call->kind != CALL_PARALLEL &&
        trial.call->kind != CALL_JOIN)
        latch_wait(&trial.ended, 1);
    calls_release();
    return unused;
}

/* A coroutine is posted, so that it cannot block this thread before `task` is set. */
static bobbin_task launch_in(const struct context *context) {
    if (context->caller != AS_COROUTINE)
        return launch(context->caller, context->body, NULL);
    return bobbin_post(world.loop, context->body, NULL,
                       WITH(.stop_returns = context->behaviour == LIKE_STOP_RETURNS));
}

static void run_trial(const struct context *context, const struct waiting_call *call,
                      enum cancel_time cancel_time) {
    memset(&trial, 0, sizeof trial);
    trial.call = call;
    trial.cancel_time = cancel_time;
    trial.expected = outcomes[cancel_time != NEVER_CANCELLED][context->behaviour][call->kind];
    trial.status = STOPPED;
    pthread_t controller;
    assert_int_equal(pthread_create(&controller, NULL, cancel_and_release, NULL), 0);
    latch_wait(&trial.prepared, 1);
    trial.task = launch_in(context);
    latch_raise(&trial.launched);
    finish(bobbin_retain(trial.task));
    latch_raise(&trial.ended);
    pthread_join(controller, NULL);
    bobbin_release(trial.task);
    calls_clean_up();
}

static void check_trial(const struct context *context) {
    static const char *const times[] = {"not cancelled", "cancelled first", "cancelled meanwhile"};
    const bool has_failed_rightly =
        trial.status == REFUSED && (trial.expected == REPORTED || trial.expected == CANCELLED);
    const bool reports_to_pool = trial.expected == REPORTED && context->caller != AS_THREAD;
    if ((trial.status != (int)trial.expected && !has_failed_rightly) ||
        report_is_waiting() != reports_to_pool)
        fail_at(__FILE__, __LINE__, "%s in %s, %s: status %d and %s report, expected %d",
                trial.call->name, context->name, times[trial.cancel_time], trial.status,
                report_is_waiting() ? "a" : "no", trial.expected);
    if (reports_to_pool)
        assert_report(BOBBIN_WRONG_THREAD, trial.call->name);
    wait_for_no_tasks();
}

TEST(every_call_that_can_wait_works_in_every_context_whether_cancelled_or_not) {
    use_workers(2);
    use_loop((bobbin_loop_options){.frame_budget = 1e-3});
    for (const struct context *context = contexts; context < contexts + COUNT_OF(contexts);
         context++) {
        /* A plain thread cannot be cancelled, and its misuse of a frame wait goes to stderr. */
        const bool is_thread = context->caller == AS_THREAD;
        for (enum cancel_time time = 0; time < (is_thread ? 1 : CANCEL_TIMES); time++) {
            for (const struct waiting_call *call = waiting_calls;
                 call < waiting_calls + waiting_call_count; call++) {
                const bool prints = is_thread && call->kind == CALL_FRAME;
                if (prints)
                    stderr_capture();
                run_trial(context, call, time);
                if (prints)
                    assert_non_null(strstr(stderr_captured(), call->name));
                check_trial(context);
            }
        }
    }
}
