#include "loop/delivery.h"

#include "base/wakeup.h"
#include "loop/stopping.h"
#include "loop/time.h"
#include "task/complete.h"
#include "task/handle.h"

static bobbin_loop *loop_of(const struct task *task) {
    return CONTAINER_OF(task->coroutine.host, bobbin_loop, host);
}

static void receive_wake(struct coroutine *coroutine, struct batch *batch) {
    coroutine->woken = true;
    if (coroutine->stage != STAGE_ALIVE) {
        stopping_schedule(coroutine);
        return;
    }
    if (coroutine->alarm.place)
        heap_remove(coroutine->alarm_heap, &coroutine->alarm);
    /* Its time may have run out first. */
    if (!coroutine->turn.next)
        list_append(&batch->unsorted, &coroutine->turn);
}

static void receive_start(bobbin_loop *loop, struct task *task, struct batch *batch) {
    if (task->coroutine.delay > 0)
        task->coroutine.delay = time_deadline(loop, CLOCK_GAME, task->coroutine.delay);
    const bool is_skipped = loop->closing || task_is_cancelled(task);
    list_append(is_skipped ? &loop->skipped : &batch->posts, &task->coroutine.in_posts);
    if (is_skipped)
        store_relaxed(&loop->has_stops, 1);
}

/* The mail came with a reference. A task that is not here yet will be seen to be cancelled. */
static void receive_stop(bobbin_loop *loop, struct task *task) {
    const enum phase phase = state_phase(load_acquire(&task->state));
    if (phase == PHASE_RUNNING && task->coroutine.running) {
        stopping_request(task->coroutine.running);
    } else if (phase == PHASE_WAITING && task->coroutine.in_posts.previous) {
        list_remove(&task->coroutine.in_posts);
        list_append(&loop->skipped, &task->coroutine.in_posts);
        store_relaxed(&loop->has_stops, 1);
    }
    handle_release(handle_of(task));
}

void delivery_sort(bobbin_loop *loop, void *list) {
    enum mail_kind kind;
    for (struct mail *mail; (mail = mail_next(&list, &kind));) {
        if (kind == MAIL_WAKE)
            receive_wake(coroutine_of(CONTAINER_OF(mail, struct wait, mail)->context),
                         &loop->ready);
        else if (kind == MAIL_START)
            receive_start(loop, CONTAINER_OF(mail, struct task, coroutine.start_mail),
                          &loop->ready);
        else if (kind == MAIL_STOP)
            receive_stop(loop, CONTAINER_OF(mail, struct task, coroutine.stop_mail));
        else
            exchange(&loop->nudge_is_sent, 0);
    }
}

void delivery_ring_if_work(const bobbin_loop *loop) {
    const int wakeup = mailbox_wakeup(&loop->mailbox);
    if (UNLIKELY(wakeup >= 0) && !loop->is_driven && !loop->left_work &&
        (!batch_is_empty(&loop->ready) || load_relaxed(&loop->has_stops)))
        wakeup_signal(wakeup);
}

/* For what the loop's own thread makes ready. */
static struct batch *delivery_batch(bobbin_loop *loop) {
    return loop->endings && loop->is_driven ? &loop->prompt : &loop->ready;
}

void deliver_wake(struct waiter *waiter, bobbin_result result,
                  struct completion_list *completions) {
    (void)result;
    struct wait *wait = CONTAINER_OF(waiter, struct wait, waiter);
    struct coroutine *coroutine = coroutine_of(wait->context);
    bobbin_loop *loop = coroutine->loop;
    if (scheduler_is_tracing(&loop->pool->scheduler)) {
        struct thread_state *thread = thread_state_in(&loop->pool->scheduler);
        if (thread)
            thread_state_trace(thread, TRACE_WAKE,
                               task_trace_id(handle_of(coroutine_task(coroutine))), NULL);
    }
    if (!loop_is_mine(loop)) {
        mailbox_send(&loop->mailbox, &wait->mail, MAIL_WAKE);
        return;
    }
    /* A guard or a channel, whose wakes come with no completion list, passes between coroutines
     * without costing a frame. But only once for each, or two of them could keep the frame for
     * ever. */
    const bool is_prompt =
        !completions && loop->is_driven && coroutine->prompted_in != loop->now.frame;
    if (is_prompt)
        coroutine->prompted_in = loop->now.frame;
    receive_wake(coroutine, is_prompt ? &loop->prompt : delivery_batch(loop));
    delivery_ring_if_work(loop);
}

/* Ends a task that will never reach its loop, which may be freed as soon as it is let go. */
static void deliver_nothing(bobbin_loop *loop, struct task *task, int status,
                            struct completion_list *completions) {
    const uint64_t locked = task_lock_pinned(task);
    task->coroutine.host = NULL;
    task_unlock(task, locked);
    loop_release(loop);
    completions_add(completions, task, bobbin_fail(status));
}

void deliver_start(struct task *task, int input_status, struct completion_list *completions) {
    bobbin_loop *loop = loop_of(task);
    const bool is_mine = loop_is_mine(loop);
    if (is_mine && loop->starting && loop->starting->task == task) {
        loop->starting->is_ready = true;
        loop->starting->input_status = input_status;
    } else if (input_status) {
        deliver_nothing(loop, task, input_status, completions);
    } else if (is_mine && !loop->closing) {
        /* What other threads posted earlier goes first. */
        delivery_collect(loop);
        receive_start(loop, task, delivery_batch(loop));
        delivery_ring_if_work(loop);
    } else if (!mailbox_send(&loop->mailbox, &task->coroutine.start_mail, MAIL_START)) {
        deliver_nothing(loop, task, BOBBIN_CANCELLED, completions);
    }
}

bool deliver_stop(struct task *task) {
    bobbin_loop *loop = loop_of(task);
    if (!mailbox_send(&loop->mailbox, &task->coroutine.stop_mail, MAIL_STOP))
        return false;
    /* The task's lock keeps it from ending, and so keeps the loop. */
    exchange(&loop->has_stops, 1);
    return true;
}
