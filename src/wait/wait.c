#include "wait/wait.h"

#include "base/clock.h"
#include "task/completions.h"

struct helping_wait {
    struct thread_wait thread_wait;
    struct help *help;
};

struct mail_wait {
    struct thread_wait thread_wait;
    const bobbin_loop *loop;
};

void wait_wakes_thread(struct waiter *waiter, bobbin_result result,
                       struct completion_list *completions) {
    (void)result;
    (void)completions;
    sleeper_signal(&CONTAINER_OF(waiter, struct wait_state, waiter)->sleeper);
}

bool wait_subscribe(struct wait_state *wait, bobbin_task task) {
    const enum subscription outcome =
        task_add_waiter(task, &wait->waiter, wait_is_urgent(wait), 0, wait_patience(wait));
    if (UNLIKELY(outcome == SUBSCRIPTION_BUSY)) {
        wait->waiter.link.from = NULL;
        delivery_stall(coroutine_of(wait->context));
    }
    return outcome != SUBSCRIPTION_TOO_LATE;
}

double wait_clock(void) {
    const struct exec_context *context = current_context;
    return context->kind == CONTEXT_COROUTINE
               ? clocks_deadline(&coroutine_of(context)->loop->clocks, LOOP_CLOCK_REAL, 0)
               : clock_now();
}

void jobs_note_awaited(const struct exec_context *context, struct task *task, bool is_waiting) {
    for (; context && context->kind == CONTEXT_JOB; context = context->outer) {
        struct task *job = context_task(context);
        if (!job)
            continue;
        /* Another pool may be destroyed once the wait is over. The lock keeps the wait from ending
         * while a deadlock check follows the pointer into that pool. */
        const uint64_t locked = pool_of(job) != pool_of(task) ? task_lock_pinned(job) : 0;
        store_release(&job->job.awaited, is_waiting ? task : NULL);
        if (locked)
            task_unlock(job, locked);
    }
}

static bool wait_helps(struct thread_wait *thread_wait) {
    struct help *help = CONTAINER_OF(thread_wait, struct helping_wait, thread_wait)->help;
    const bool helped = help_with(help);
    /* A job that ran just now may have waited too, and so have erased the record. */
    if (helped)
        jobs_note_awaited(current_context, task_of(help->target), true);
    return helped;
}

static bool wait_watches_mail(struct thread_wait *thread_wait) {
    if (own_loops_watch_mail(thread_wait->sleeper))
        return true;
    sleeper_mark(thread_wait->sleeper, SLEEPER_INTERRUPTED);
    return false;
}

static void wait_unwatches_mail(struct thread_wait *thread_wait) {
    (void)thread_wait;
    own_loops_unwatch_mail();
}

/* The mailbox is not armed while the thread spins, so the thread looks at it instead. */
static bool wait_looks_for_mail(struct thread_wait *thread_wait) {
    const bobbin_loop *loop = CONTAINER_OF(thread_wait, struct mail_wait, thread_wait)->loop;
    if (loop_has_mail(loop))
        sleeper_mark(thread_wait->sleeper, SLEEPER_INTERRUPTED);
    return false;
}

void wait_for_mail(const bobbin_loop *loop, struct sleeper *sleeper, double deadline,
                   const struct task *awaited) {
    ASSERT(loop_is_mine(loop));
    /* With no ticks, nothing else would notice that the coroutines' waits have become long. */
    struct long_wait long_wait = {.target = (void *)WAITS_FOR_MAIL};
    struct mail_wait waiting = {
        {.scheduler = &loop->pool->scheduler,
         .sleeper = sleeper,
         .deadline = deadline,
         .is_idle = true,
         .help = wait_looks_for_mail,
         .before_sleep = wait_watches_mail,
         .after_sleep = wait_unwatches_mail,
         .long_wait = suspensions_are_open(&loop->suspensions) ? &long_wait : NULL,
         .shown_target = context_task(current_context) ? NULL : awaited},
        loop};
    fetch_sub(&sleeper->word, thread_wait_run(&waiting.thread_wait) & SLEEPER_INTERRUPTED);
    long_wait_end(&loop->pool->scheduler.long_waits, &long_wait);
}

/* For a callback of a task in a completion list. It returns early if the wait has an event. */
static RARE void wait_then_hand_over_completions(struct thread_wait *waiting) {
    const double deadline = waiting->deadline;
    do
        waiting->deadline = lesser_of(deadline, clock_now() + COMPLETIONS_HELD_SECONDS);
    while (!thread_wait_run(waiting) && !completions_hand_over_running() &&
           waiting->deadline < deadline);
    waiting->deadline = deadline;
}

static int wait_as_thread(struct wait_state *wait, const struct wait_terms *terms) {
    const bool has_loops = wait_services_loops(wait->context);
    struct helping_wait waiting = {
        .thread_wait = {.scheduler = (struct scheduler *)&terms->pool->scheduler,
                        .sleeper = &wait->sleeper,
                        .deadline = terms->seconds == NEVER ? NEVER : clock_now() + terms->seconds,
                        .help = terms->help ? wait_helps : NULL,
                        .is_polling = terms->help != NULL,
                        .before_sleep = has_loops ? wait_watches_mail : NULL,
                        .after_sleep = has_loops ? wait_unwatches_mail : NULL,
                        .long_wait = terms->long_wait,
                        .shown_target = context_task(wait->context) ? NULL : terms->waits_for},
        .help = terms->help};
    if (UNLIKELY(running_completions))
        wait_then_hand_over_completions(&waiting.thread_wait);
    const uint32_t events = thread_wait_run(&waiting.thread_wait);
    int status = BOBBIN_OK;
    if (!(events & SLEEPER_DONE) && wait->withdraw(wait) == SUBSCRIPTION_CHANGED) {
        status = terms->long_wait && terms->long_wait->must_fail ? BOBBIN_DEADLOCK
                 : events                                        ? BOBBIN_PENDING
                                                                 : BOBBIN_TIMED_OUT;
    } else if (!(events & SLEEPER_DONE)) {
        /* The wake is on its way, and still needs `wait`. */
        fetch_sub(&wait->sleeper.word, events);
        thread_wait_run(&(struct thread_wait){.scheduler = waiting.thread_wait.scheduler,
                                              .sleeper = &wait->sleeper,
                                              .deadline = NEVER});
    }
    store_relaxed(&wait->sleeper.word, 0);
    return status;
}

/* A promise waits for nothing, so a wait for one is in no cycle. */
static bool wait_may_deadlock(const struct wait_terms *terms) {
    return terms->long_wait && (((uintptr_t)terms->waits_for & WAIT_KIND_MASK) ||
                                ((const struct task *)terms->waits_for)->kind != KIND_PROMISE);
}

static int wait_as_coroutine(struct wait_state *wait, const struct wait_terms *terms) {
    struct coroutine *coroutine = coroutine_of(wait->context);
    const bool may_deadlock = wait_may_deadlock(terms);
    coroutine_note_wait(coroutine_task(coroutine), terms->waits_for,
                        (may_deadlock ? WAIT_NOTE_ENDLESS : 0U) |
                            (coroutine_is_shielded(coroutine) ? WAIT_NOTE_SHIELDED : 0U));
    if (!may_deadlock)
        return suspend_until_woken(wait, terms->seconds);
    coroutine_begin_endless_wait(coroutine, terms->waits_for);
    const int status = suspend_until_woken(wait, terms->seconds);
    coroutine_end_endless_wait(coroutine);
    return status;
}

int wait_block(struct wait_state *wait, const struct wait_terms *terms) {
    ASSERT(wait->context == current_context);
    struct task *task = context_task(wait->context);
    const bool suspends = wait->context->kind == CONTEXT_COROUTINE;
    if (task && !suspends)
        store_release(&task->waits_for, terms->waits_for);
    const int status = suspends ? wait_as_coroutine(wait, terms) : wait_as_thread(wait, terms);
    if (task)
        store_relaxed(&task->waits_for, NULL);
    return status;
}

int wait_check_allowed(const bobbin_pool *pool, const char *caller) {
    const enum context_kind kind = current_context->kind;
    if (kind == CONTEXT_CLEANUP || (kind == CONTEXT_COROUTINE && !coroutine_may_suspend()))
        return fail_call(pool, BOBBIN_WRONG_THREAD, caller,
                         "a clean-up or a predicate cannot wait");
    return BOBBIN_OK;
}
