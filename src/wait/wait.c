#include "wait/wait.h"

#include "base/clock.h"
#include "fiber/generator.h"

DEFINE_SHARED THREAD_LOCAL const struct loop_hooks *own_loops;

struct helping_wait {
    struct thread_wait thread_wait;
    struct help *help;
};

void wait_wakes_thread(struct waiter *waiter, bobbin_result result,
                       struct completion_list *completions) {
    (void)result;
    (void)completions;
    sleeper_signal(&CONTAINER_OF(waiter, struct wait, waiter)->sleeper);
}

static bool wait_helps(struct thread_wait *thread_wait) {
    struct help *help = CONTAINER_OF(thread_wait, struct helping_wait, thread_wait)->help;
    const bool helped = help_with(help);
    /* What it ran may have waited too, and so have erased the note. */
    if (helped)
        jobs_note_awaited(current_context, task_of(help->target), true);
    return helped;
}

bool wait_watches_mail(struct thread_wait *thread_wait) {
    if (own_loops->watch_mail(thread_wait->sleeper))
        return true;
    sleeper_mark(thread_wait->sleeper, SLEEPER_INTERRUPTED);
    return false;
}

void wait_unwatches_mail(struct thread_wait *thread_wait) {
    (void)thread_wait;
    own_loops->unwatch_mail();
}

static int wait_as_thread(struct wait *wait, const struct wait_terms *terms) {
    const bool tends = wait_services_loops(wait->context);
    struct helping_wait waiting = {
        .thread_wait = {.scheduler = &terms->pool->scheduler,
                        .sleeper = &wait->sleeper,
                        .deadline = terms->seconds == NEVER ? NEVER : clock_now() + terms->seconds,
                        .help = terms->help ? wait_helps : NULL,
                        .naps = terms->help != NULL,
                        .before_sleep = tends ? wait_watches_mail : NULL,
                        .after_sleep = tends ? wait_unwatches_mail : NULL},
        .help = terms->help};
    const uint32_t news = thread_wait_run(&waiting.thread_wait);
    int status = BOBBIN_OK;
    if (!(news & SLEEPER_DONE) && wait->withdraw(wait)) {
        status = news ? BOBBIN_PENDING : BOBBIN_TIMED_OUT;
    } else if (!(news & SLEEPER_DONE)) {
        /* The wake is on its way, and needs this memory. */
        fetch_sub(&wait->sleeper.word, news);
        thread_wait_run(&(struct thread_wait){.scheduler = waiting.thread_wait.scheduler,
                                              .sleeper = &wait->sleeper,
                                              .deadline = NEVER});
    }
    store_relaxed(&wait->sleeper.word, 0);
    return status;
}

int wait_block(struct wait *wait, const struct wait_terms *terms) {
    struct task *task = context_task(wait->context);
    if (task)
        store_relaxed(&task->waits_for, terms->waits_for);
    const int status = wait->context->kind == CONTEXT_COROUTINE
                           ? own_loops->suspend(wait, terms->seconds)
                           : wait_as_thread(wait, terms);
    if (task)
        store_relaxed(&task->waits_for, NULL);
    return status;
}

int wait_check_allowed(const bobbin_pool *pool, const char *caller) {
    const enum context_kind kind = current_context->kind;
    if (kind == CONTEXT_CLEANUP ||
        (kind == CONTEXT_COROUTINE && running_generator && generator_is_ending(running_generator)))
        return fail_call(pool, BOBBIN_WRONG_THREAD, caller,
                         "a clean-up or a predicate cannot wait");
    return BOBBIN_OK;
}
