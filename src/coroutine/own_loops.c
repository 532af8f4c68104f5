#include "coroutine/own_loops.h"

#include "coroutine/delivery.h"
#include "coroutine/stopping.h"

void own_loops_add(bobbin_loop *loop) {
    loop->thread = &thread_loops;
    loop->next_on_thread = thread_loops;
    thread_loops = loop;
}

void own_loops_remove(bobbin_loop *loop) {
    ASSERT(loop_is_mine(loop));
    bobbin_loop **from = &thread_loops;
    while (*from != loop)
        from = &(*from)->next_on_thread;
    *from = loop->next_on_thread;
}

bool own_loops_have_coroutines(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (loop_task_count(loop))
            return true;
    return false;
}

static bool own_loops_have_stops(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (!stop_queue_is_empty(&loop->stops))
            return true;
    return false;
}

/* Unwinding a coroutine of one loop can stop a coroutine of another. */
void own_loops_unwind_for(bobbin_task awaited) {
    do {
        for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread) {
            stopping_unwind(loop, awaited);
            delivery_signal_if_work(loop);
        }
    } while (own_loops_have_stops() && (!awaited.record || handle_is_live(awaited)));
}

static size_t loop_mailboxes_in_use(const bobbin_loop *loop) {
    return budget_is_set(&loop->budget) ? LOOP_MAILBOXES : 1;
}

bool own_loops_watch_mail(struct sleeper *sleeper) {
    bool may_sleep = !own_loops_have_stops();
    for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        for (size_t index = 0; index < loop_mailboxes_in_use(loop); index++)
            may_sleep &= mailbox_watch(&loop->mailboxes[index], sleeper);
    return may_sleep;
}

void own_loops_unwatch_mail(void) {
    for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        for (size_t index = 0; index < loop_mailboxes_in_use(loop); index++)
            mailbox_unwatch(&loop->mailboxes[index]);
}
