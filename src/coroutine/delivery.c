#include "coroutine/delivery.h"

#include "task/complete.h"
#include "task/handle.h"

static bobbin_loop *loop_of(const struct task *task) {
    return CONTAINER_OF(task->coroutine.host, bobbin_loop, host);
}

static void delivery_queue_stop(struct coroutine *coroutine) {
    struct stop_queue *stops = &coroutine->loop->stops;
    if (!coroutine->in_stops.next)
        list_append(&stops->coroutines, &coroutine->in_stops);
    store_relaxed(&stops->is_pending, 1);
}

void delivery_request_stop(struct coroutine *coroutine) {
    ASSERT(loop_is_mine(coroutine->loop));
    coroutine->stop_wanted = true;
    if (coroutine->stage == STAGE_ALIVE)
        delivery_queue_stop(coroutine);
}

void delivery_skip(bobbin_loop *loop, struct task *task) {
    list_append(&loop->stops.unstarted, &task->coroutine.in_posts);
    store_relaxed(&loop->stops.is_pending, 1);
}

static void receive_wake(struct coroutine *coroutine, struct batch *batch) {
    coroutine->woken = true;
    if (UNLIKELY(coroutine->stop_wanted)) {
        delivery_queue_stop(coroutine);
        if (coroutine->stage != STAGE_ALIVE)
            return;
    }
    if (coroutine->alarm.place)
        heap_remove(coroutine->alarm_heap, &coroutine->alarm);
    /* It is queued already if its wait timed out first. */
    if (!coroutine->turn.next)
        list_append(&batch->unsorted, &coroutine->turn);
}

static void receive_start(bobbin_loop *loop, struct task *task, struct batch *batch) {
    if (task->coroutine.delay > 0)
        task->coroutine.delay =
            clocks_deadline(&loop->clocks, LOOP_CLOCK_GAME, task->coroutine.delay);
    if (loop->status.closing || task_is_cancelled(task))
        delivery_skip(loop, task);
    else
        list_append(&batch->posts, &task->coroutine.in_posts);
}

/* The mail holds a reference to the task. If the task has not reached the loop yet, receive_start
 * will see that it is cancelled. */
static void receive_stop(bobbin_loop *loop, struct task *task) {
    const enum phase phase = state_phase(load_acquire(&task->state));
    if (phase == PHASE_RUNNING && task->coroutine.running) {
        delivery_request_stop(task->coroutine.running);
    } else if (phase == PHASE_WAITING && task->coroutine.in_posts.previous) {
        list_remove(&task->coroutine.in_posts);
        delivery_skip(loop, task);
    }
    handle_release(handle_of(task));
}

void delivery_receive(bobbin_loop *loop, void *list) {
    ASSERT(loop_is_mine(loop));
    enum mail_kind kind;
    for (struct mail *mail; (mail = mail_next(&list, &kind));) {
        if (kind == MAIL_WAKE)
            receive_wake(coroutine_of(CONTAINER_OF(mail, struct wait_state, mail)->context),
                         &loop->queue.ready);
        else if (kind == MAIL_START)
            receive_start(loop, CONTAINER_OF(mail, struct task, coroutine.start_mail),
                          &loop->queue.ready);
        else if (kind == MAIL_STOP)
            receive_stop(loop, CONTAINER_OF(mail, struct task, coroutine.stop_mail));
        else
            exchange(&loop->scale_mail_is_sent, 0);
    }
}

void delivery_signal_if_work(const bobbin_loop *loop) {
    const os_wakeup wakeup = mailbox_wakeup(&loop->mailbox);
    if (UNLIKELY(wakeup) && !loop->status.is_driven && !loop->status.left_work &&
        (!batch_is_empty(&loop->queue.ready) || load_relaxed(&loop->stops.is_pending)))
        os_wakeup_signal(wakeup);
}

/* The batch for what the loop thread itself makes ready. What the end of a coroutine makes ready
 * runs in the same phase. */
static struct batch *delivery_batch(bobbin_loop *loop) {
    return loop->status.endings && loop->status.is_driven ? &loop->queue.same_phase
                                                          : &loop->queue.ready;
}

static RARE void delivery_trace_wake(const struct coroutine *coroutine) {
    struct thread_state *thread = thread_state_in(&coroutine->loop->pool->scheduler);
    if (thread)
        thread_state_trace(thread, TRACE_WAKE, task_trace_id(handle_of(coroutine_task(coroutine))),
                           NULL);
}

void deliver_wake(struct waiter *waiter, bobbin_result result,
                  struct completion_list *completions) {
    (void)result;
    struct wait_state *wait = CONTAINER_OF(waiter, struct wait_state, waiter);
    struct coroutine *coroutine = coroutine_of(wait->context);
    bobbin_loop *loop = coroutine->loop;
    if (scheduler_is_tracing(&loop->pool->scheduler))
        delivery_trace_wake(coroutine);
    if (!loop_is_mine(loop)) {
        mailbox_send(&loop->mailbox, &wait->mail, MAIL_WAKE);
        return;
    }
    /* A wake from a guard or a channel has no completion list. It resumes the coroutine in the same
     * phase, but only once in a frame: otherwise two coroutines could wake each other for ever. */
    const uint64_t frame = loop->clocks.now.frame;
    const bool in_same_phase =
        !completions && loop->status.is_driven && coroutine->same_phase_frame != frame;
    if (in_same_phase)
        coroutine->same_phase_frame = frame;
    receive_wake(coroutine, in_same_phase ? &loop->queue.same_phase : delivery_batch(loop));
    delivery_signal_if_work(loop);
}

/* Ends a task that will never reach its loop. The loop may be freed as soon as it is released, so a
 * later cancel must not find it in the record. */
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
    if (is_mine && loop->status.starting && loop->status.starting->task == task) {
        loop->status.starting->is_ready = true;
        loop->status.starting->input_status = input_status;
    } else if (input_status) {
        deliver_nothing(loop, task, input_status, completions);
    } else if (is_mine && !loop->status.closing) {
        /* What other threads posted earlier starts first. */
        delivery_collect(loop);
        receive_start(loop, task, delivery_batch(loop));
        delivery_signal_if_work(loop);
    } else if (!mailbox_send(&loop->mailbox, &task->coroutine.start_mail, MAIL_START)) {
        deliver_nothing(loop, task, BOBBIN_CANCELLED, completions);
    }
}

bool deliver_stop(struct task *task) {
    ASSERT(task_is_locked(task));
    bobbin_loop *loop = loop_of(task);
    if (!mailbox_send(&loop->mailbox, &task->coroutine.stop_mail, MAIL_STOP))
        return false;
    /* The task cannot end while it is locked, so the loop still exists. */
    exchange(&loop->stops.is_pending, 1);
    return true;
}
