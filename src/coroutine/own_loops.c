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

static bool own_loops_have_budget(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (budget_is_set(&loop->budget))
            return true;
    return false;
}

static bool loop_unwind_some(bobbin_loop *loop) {
    const bool has_more = stopping_unwind_some(loop);
    delivery_signal_if_work(loop);
    return has_more;
}

static bool own_loops_may_have_stops(void) {
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (loop_has_mail(loop) || !stop_queue_is_empty(&loop->stops))
            return true;
    return false;
}

/* Unwinding a coroutine of one loop can stop a coroutine of another. */
void own_loops_unwind_unbudgeted(const bobbin_loop *except) {
    for (bool has_more = own_loops_may_have_stops(); has_more;) {
        for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
            if (loop != except && !budget_is_set(&loop->budget))
                loop_unwind_some(loop);
        has_more = false;
        for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
            has_more |=
                loop != except && !budget_is_set(&loop->budget) && stop_queue_has_new(&loop->stops);
    }
}

bool own_loops_unwind_some(const bobbin_loop *except) {
    bool has_more = false;
    for (bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        if (loop != except && budget_is_set(&loop->budget))
            has_more |= loop_unwind_some(loop);
    own_loops_unwind_unbudgeted(except);
    for (const bobbin_loop *loop = thread_loops; loop; loop = loop->next_on_thread)
        has_more |= loop != except && !stop_queue_is_empty(&loop->stops);
    return has_more;
}

void own_loops_prefer(bobbin_task awaited) {
    const uint64_t locked =
        own_loops_have_budget() ? task_lock_live(awaited, 0, LOCK_OR_GIVE_UP) : 0;
    if (!locked || locked == LOCK_IS_BUSY)
        return;
    if (task_is_own_coroutine(task_of(awaited)))
        stopping_prefer(task_of(awaited));
    task_unlock(task_of(awaited), locked);
}

void own_loops_unwind_for(bobbin_task awaited, double deadline) {
    own_loops_prefer(awaited);
    while (own_loops_unwind_some(NULL) && handle_is_live(awaited) &&
           (deadline == NEVER || clock_now() < deadline)) {
    }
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
