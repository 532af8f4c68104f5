#include "coroutine/delivery.h"

#include "coroutine/requeue.h"
#include "task/complete.h"
#include "task/handle.h"
#include "task/step.h"

static bobbin_loop *loop_of(const struct task *task) {
    return CONTAINER_OF(task->coroutine.host, bobbin_loop, host);
}

static struct run_queue *loop_queue_of(bobbin_loop *loop, const struct task *task) {
    return &loop->queues[loop_priority_of(loop, task)];
}

static struct mailbox *loop_mailbox_of(bobbin_loop *loop, const struct task *task) {
    const bool is_urgent = loop_priority_of(loop, task) == PRIORITY_HIGH;
    return &loop->mailboxes[is_urgent ? MAILBOX_URGENT : MAILBOX_ORDINARY];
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
    if (coroutine->stage != STAGE_ALIVE)
        return;
    /* The budget may postpone the stop. Until then the coroutine must not take up a turn. */
    if (coroutine->turn.next && !coroutine_is_shielded(coroutine))
        list_remove(&coroutine->turn);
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

void delivery_stall(struct coroutine *coroutine) {
    if (coroutine->in_stops.next)
        list_remove(&coroutine->in_stops);
    list_append(&coroutine->loop->stops.stalled, &coroutine->in_stops);
    delivery_signal_if_work(coroutine->loop);
}

void delivery_retry_all_stalled(bobbin_loop *loop) {
    while (loop_has_stalled(loop)) {
        struct coroutine *coroutine =
            CONTAINER_OF(list_pop_front(&loop->stops.stalled), struct coroutine, in_stops);
        if (coroutine->stage == STAGE_ALIVE)
            receive_wake(coroutine, &coroutine->queue->ready);
        else
            delivery_queue_stop(coroutine);
    }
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

/* If the task has not reached the loop yet, receive_start will see the change. */
static void delivery_apply_notice(bobbin_loop *loop, struct task *task) {
    const enum phase phase = state_phase(load_acquire(&task->state));
    if (phase == PHASE_RUNNING && task->coroutine.running) {
        coroutine_requeue(task->coroutine.running, loop_queue_of(loop, task));
        if (task_is_cancelled(task))
            delivery_request_stop(task->coroutine.running);
    } else if (phase == PHASE_WAITING && task->coroutine.in_posts.previous) {
        if (task_is_cancelled(task) || loop->status.closing) {
            list_remove(&task->coroutine.in_posts);
            delivery_skip(loop, task);
        } else if (budget_is_set(&loop->budget)) {
            list_remove(&task->coroutine.in_posts);
            list_append(&loop_queue_of(loop, task)->ready.posts, &task->coroutine.in_posts);
        }
    }
}

/* Step 3. */
static void receive_notice(bobbin_loop *loop, struct task *task) {
    exchange(&task->coroutine.notice_is_sent, 0);
    delivery_apply_notice(loop, task);
    handle_release(handle_of(task));
}

static void receive_mail(bobbin_loop *loop, struct mail *mail, enum mail_kind kind) {
    if (kind == MAIL_WAKE) {
        struct coroutine *coroutine =
            coroutine_of(CONTAINER_OF(mail, struct wait_state, mail)->context);
        receive_wake(coroutine, &coroutine->queue->ready);
    } else if (kind == MAIL_START) {
        struct task *task = CONTAINER_OF(mail, struct task, coroutine.start_mail);
        receive_start(loop, task, &loop_queue_of(loop, task)->ready);
    } else if (kind == MAIL_NOTICE) {
        receive_notice(loop, CONTAINER_OF(mail, struct task, coroutine.notice_mail));
    } else {
        struct loop_message *message = CONTAINER_OF(mail, struct loop_message, mail);
        message->receive(message);
    }
}

/* Returns true if the backlog is empty afterwards. */
static bool receive_backlog(bobbin_loop *loop, struct mailbox *mailbox, size_t steps) {
    ASSERT(loop_is_mine(loop));
    enum mail_kind kind;
    for (struct mail *mail; (mail = mailbox_next(mailbox, &kind, &steps));)
        receive_mail(loop, mail, kind);
    return !mailbox_has_backlog(mailbox);
}

static bool receive_from(bobbin_loop *loop, struct mailbox *mailbox, size_t steps) {
    if (mailbox_has_backlog(mailbox) && !receive_backlog(loop, mailbox, steps))
        return false;
    if (!mailbox_has_mail(mailbox))
        return true;
    mailbox_take(mailbox, false);
    return receive_backlog(loop, mailbox, steps);
}

void delivery_collect_all(bobbin_loop *loop) {
    receive_from(loop, &loop->mailboxes[MAILBOX_URGENT], SIZE_MAX);
    receive_from(loop, &loop->mailboxes[MAILBOX_ORDINARY], SIZE_MAX);
}

bool delivery_collect_some(bobbin_loop *loop) {
    if (!budget_is_set(&loop->budget)) {
        delivery_collect(loop);
        return true;
    }
    receive_from(loop, &loop->mailboxes[MAILBOX_URGENT], SIZE_MAX);
    return receive_from(loop, &loop->mailboxes[MAILBOX_ORDINARY], (size_t)2 * INTAKE_SLICE);
}

static void delivery_take_from_both(bobbin_loop *loop, bool close) {
    for (struct mailbox *mailbox = loop->mailboxes; mailbox < loop->mailboxes + LOOP_MAILBOXES;
         mailbox++) {
        receive_backlog(loop, mailbox, SIZE_MAX);
        mailbox_take(mailbox, close);
        receive_backlog(loop, mailbox, SIZE_MAX);
    }
}

void delivery_arm(bobbin_loop *loop) {
    delivery_take_from_both(loop, false);
}

void delivery_close(bobbin_loop *loop) {
    delivery_take_from_both(loop, true);
}

void delivery_signal_if_work(bobbin_loop *loop) {
    if (!loop->status.is_driven && wake_signal_is_watched(&loop->signal) &&
        !loop->status.left_work &&
        (loop_has_ready(loop) || load_relaxed(&loop->stops.is_pending) || loop_has_mail(loop) ||
         loop_has_stalled(loop)))
        wake_signal_raise(&loop->signal);
}

static struct batch *delivery_same_phase(bobbin_loop *loop, struct run_queue *queue) {
    loop->status.has_same_phase = true;
    return &queue->same_phase;
}

/* The batch for what the loop thread itself makes ready. What the end of a coroutine makes ready
 * runs in the same phase. */
static struct batch *delivery_batch(bobbin_loop *loop, struct run_queue *queue) {
    return loop->status.endings && loop->status.is_driven ? delivery_same_phase(loop, queue)
                                                          : &queue->ready;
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
        mailbox_send(loop_mailbox_of(loop, coroutine_task(coroutine)), &wait->mail, MAIL_WAKE);
        return;
    }
    /* A wake from a guard or a channel has no completion list. It resumes the coroutine in the same
     * phase, but only once in a frame: otherwise two coroutines could wake each other for ever. */
    const uint64_t frame = loop->clocks.now.frame;
    const bool in_same_phase =
        !completions && loop->status.is_driven && coroutine->same_phase_frame != frame;
    if (in_same_phase)
        coroutine->same_phase_frame = frame;
    receive_wake(coroutine, in_same_phase ? delivery_same_phase(loop, coroutine->queue)
                                          : delivery_batch(loop, coroutine->queue));
    delivery_signal_if_work(loop);
}

struct skip_step {
    struct step step;
    struct task *task;
    int status;
};

/* The loop may be freed as soon as it is released, so a later cancel must not find it in the
 * record. */
static bool skip_step_advance(struct step *step, enum lock_patience patience,
                              struct completion_list *completions) {
    const struct skip_step *skip = (const struct skip_step *)step;
    struct task *task = skip->task;
    const uint64_t locked = task_lock_live(handle_of(task), 0, patience);
    if (locked == LOCK_IS_BUSY)
        return false;
    bobbin_loop *loop = loop_of(task);
    task->coroutine.host = NULL;
    task_unlock(task, locked);
    loop_release(loop);
    completions_add(completions, task, bobbin_fail(skip->status));
    return true;
}

/* Ends a task that will never reach its loop. */
static RARE void deliver_nothing(struct task *task, int status,
                                 struct completion_list *completions) {
    struct skip_step skip = {STEP(skip_step_advance, skip, pool_of(task)), task, status};
    step_run(&skip.step, completions);
}

/* What other threads have posted must start before a post of the loop thread. If the budget does
 * not allow receiving all of it now, this returns false, and that post goes behind it as mail. */
static bool delivery_catch_up(bobbin_loop *loop) {
    return !mailbox_has_backlog(&loop->mailboxes[MAILBOX_ORDINARY]) && delivery_collect_some(loop);
}

void deliver_start(struct task *task, int input_status, struct completion_list *completions) {
    bobbin_loop *loop = loop_of(task);
    const bool is_mine = loop_is_mine(loop);
    if (is_mine && loop->status.starting && loop->status.starting->task == task) {
        loop->status.starting->is_ready = true;
        loop->status.starting->input_status = input_status;
    } else if (input_status) {
        deliver_nothing(task, input_status, completions);
    } else if (is_mine && !loop->status.closing && delivery_catch_up(loop)) {
        receive_start(loop, task, delivery_batch(loop, loop_queue_of(loop, task)));
        delivery_signal_if_work(loop);
    } else if (!mailbox_send(loop_mailbox_of(loop, task), &task->coroutine.start_mail,
                             MAIL_START)) {
        deliver_nothing(task, BOBBIN_CANCELLED, completions);
    }
}

/* Steps 1 and 2. The loop stays valid while the task is locked; see task/host.h. */
bool deliver_notice(struct task *task) {
    ASSERT(task_is_locked(task));
    bobbin_loop *loop = loop_of(task);
    if (loop_is_mine(loop)) {
        delivery_apply_notice(loop, task);
        delivery_signal_if_work(loop);
        return false;
    }
    const bool is_stop = task_has_cancel_flag(task);
    struct mailbox *mailbox =
        is_stop ? &loop->mailboxes[MAILBOX_ORDINARY] : loop_mailbox_of(loop, task);
    const bool is_sent = !exchange(&task->coroutine.notice_is_sent, 1) &&
                         mailbox_send(mailbox, &task->coroutine.notice_mail, MAIL_NOTICE);
    if (is_stop)
        exchange(&loop->stops.is_pending, 1);
    return is_sent;
}
