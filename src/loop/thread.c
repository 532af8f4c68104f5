#include "loop/thread.h"

#include "loop/children.h"
#include "loop/delivery.h"
#include "loop/stopping.h"
#include "loop/waits.h"

DEFINE_SHARED THREAD_LOCAL bobbin_loop *thread_loops;

static bool thread_has_stops(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (!list_is_empty(&loop->stops) || !list_is_empty(&loop->skipped))
            return true;
    return false;
}

static bool thread_has_coroutines(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (bobbin_loop_count(loop))
            return true;
    return false;
}

/* Unwinding one loop's coroutine can bring on a stop in another. */
static void thread_unwind_stopped(void) {
    do {
        for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread) {
            stopping_unwind(loop);
            delivery_ring_if_work(loop);
        }
    } while (thread_has_stops());
}

static bool thread_watch_mail(struct sleeper *sleeper) {
    bool is_quiet = !thread_has_stops();
    for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        is_quiet &= mailbox_watch(&loop->mailbox, sleeper);
    return is_quiet;
}

static void thread_unwatch_mail(void) {
    for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        mailbox_unwatch(&loop->mailbox);
}

void thread_adopt(bobbin_loop *loop) {
    static const struct loop_hooks hooks = {
        .wake = deliver_wake,
        .checkpoint = waits_checkpoint,
        .suspend = waits_suspend,
        .scope = children_group,
        .unwind_stopped = thread_unwind_stopped,
        .has_coroutines = thread_has_coroutines,
        .is_needed_by = thread_is_needed_by,
        .watch_mail = thread_watch_mail,
        .unwatch_mail = thread_unwatch_mail,
    };
    loop->thread = &thread_loops;
    loop->next_on_thread = thread_loops;
    thread_loops = loop;
    own_loops = &hooks;
}

void thread_disown(bobbin_loop *loop) {
    bobbin_loop **from = &thread_loops;
    while (*from != loop)
        from = &(*from)->next_on_thread;
    *from = loop->next_on_thread;
    if (!thread_loops)
        own_loops = NULL;
}

struct mail_thread_wait {
    struct thread_wait thread_wait;
    const bobbin_loop *loop;
};

/* Mail is looked for while spinning too, since a job's end usually comes as mail. */
static bool thread_spots_mail(struct thread_wait *thread_wait) {
    if (!mailbox_looks_empty(
            &CONTAINER_OF(thread_wait, struct mail_thread_wait, thread_wait)->loop->mailbox))
        sleeper_mark(thread_wait->sleeper, SLEEPER_INTERRUPTED);
    return false;
}

void thread_sleep(const bobbin_loop *loop, struct sleeper *sleeper, double deadline) {
    struct mail_thread_wait waiting = {{.scheduler = &loop->pool->scheduler,
                                        .sleeper = sleeper,
                                        .deadline = deadline,
                                        .help = thread_spots_mail,
                                        .before_sleep = wait_watches_mail,
                                        .after_sleep = wait_unwatches_mail},
                                       loop};
    fetch_sub(&sleeper->word, thread_wait_run(&waiting.thread_wait) & SLEEPER_INTERRUPTED);
}
