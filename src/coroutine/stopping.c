#include "coroutine/stopping.h"

#include "base/spin.h"
#include "coroutine/delivery.h"
#include "coroutine/lifetime.h"
#include "coroutine/suspend.h"

/* Step 1. */
static enum subscription stopping_withdraw(struct coroutine *coroutine) {
    if (coroutine->turn.next)
        list_remove(&coroutine->turn);
    if (coroutine->alarm.place)
        heap_remove(coroutine->alarm_heap, &coroutine->alarm);
    struct wait_state *wait = coroutine->wait;
    return wait && coroutine->wait_is_queued && !coroutine->woken ? wait->withdraw(wait)
                                                                  : SUBSCRIPTION_CHANGED;
}

static RARE void stopping_give_up_on_body(struct coroutine *coroutine) {
    const char *name = coroutine_task(coroutine)->name;
    coroutine->stop_returns = false;
    fail_call(
        coroutine->loop->pool, BOBBIN_INVALID, name ? name : "a coroutine",
        "it keeps waiting after a wait returned BOBBIN_CANCELLED, so it is ended in its wait");
}

/* The first half of step 2. */
static void stopping_release(struct coroutine *coroutine) {
    coroutine->stage = STAGE_CANCELS_CHILDREN;
    coroutine->children_stop = (struct children_stop){0};
    if (coroutine->stops_returned == MOST_RETURNED_STOPS)
        stopping_give_up_on_body(coroutine);
    coroutine_release_holds(coroutine);
}

/* The end of step 2. */
static void stopping_abandon_wait(struct coroutine *coroutine) {
    struct wait_state *wait = coroutine->wait;
    coroutine->stage = STAGE_AWAITS_CHILDREN;
    if (wait && wait->abandon)
        wait->abandon(wait, coroutine->wait_is_queued && coroutine->woken);
    coroutine->children_wait.context = &coroutine->context.exec;
    coroutine->children_wait.waiter.wake = deliver_wake;
}

static void stopping_resume(struct coroutine *coroutine) {
    struct budget *budget = &coroutine->loop->budget;
    if (coroutine->turn.next)
        list_remove(&coroutine->turn);
    budget_enter(budget);
    coroutine_resume(coroutine, NULL);
    budget_leave(budget);
}

/* Step 4. */
static void stopping_complete(struct coroutine *coroutine) {
    if (!coroutine->stop_returns) {
        coroutine_finish(coroutine, bobbin_fail(BOBBIN_CANCELLED));
        return;
    }
    coroutine->stage = STAGE_ALIVE;
    coroutine->stop_is_returning = true;
    coroutine->stops_returned++;
    coroutine->woken = false;
    coroutine->until = NULL;
    coroutine->wait = NULL;
    stopping_resume(coroutine);
}

/* Takes steps 1 to 4 as far as they go. Returns false if it gave up on a lock, or left
 * children to cancel because of the budget. */
static bool stopping_take_steps(struct coroutine *coroutine) {
    if (coroutine->stage == STAGE_AWAITS_WAKE) {
        const enum subscription withdrawal = stopping_withdraw(coroutine);
        if (withdrawal != SUBSCRIPTION_CHANGED)
            return withdrawal != SUBSCRIPTION_BUSY;
        stopping_release(coroutine);
    }
    coroutine_end_endless_wait(coroutine);
    if (coroutine->stage == STAGE_CANCELS_CHILDREN) {
        if (!children_cancel(&coroutine->context, &coroutine->children_stop))
            return false;
        stopping_abandon_wait(coroutine);
    }
    const enum subscription subscription =
        children_subscribe(&coroutine->context, &coroutine->children_wait.waiter);
    if (subscription == SUBSCRIPTION_CHANGED)
        coroutine_begin_endless_wait(coroutine,
                                     load_relaxed(&coroutine_task(coroutine)->waits_for));
    else if (subscription == SUBSCRIPTION_TOO_LATE)
        stopping_complete(coroutine);
    return subscription != SUBSCRIPTION_BUSY;
}

static void stopping_advance(struct coroutine *coroutine) {
    ASSERT(coroutine->stage != STAGE_ENDING);
    if (coroutine->stage == STAGE_ALIVE) {
        if (coroutine_is_shielded(coroutine))
            return;
        if (coroutine->wait_is_uninterruptible) {
            if (coroutine->woken)
                stopping_resume(coroutine);
            return;
        }
        coroutine->stage = STAGE_AWAITS_WAKE;
    }
    if (!stopping_take_steps(coroutine))
        delivery_stall(coroutine);
}

static void stopping_end_unstarted(bobbin_loop *loop, struct task *task) {
    task->coroutine.in_posts.previous = NULL;
    loop_release(loop);
    coroutine_end_task(loop, task, bobbin_fail(BOBBIN_CANCELLED));
}

/* Advances one stop. Returns false if there is none. */
static bool stopping_step(bobbin_loop *loop, bool postponed_go_first) {
    struct stop_queue *stops = &loop->stops;
    const bool has_others = stop_queue_has_new(stops);
    const bool takes_postponed =
        !list_is_empty(&stops->postponed) && (postponed_go_first || !has_others);
    struct list *coroutines = takes_postponed ? &stops->postponed : &stops->coroutines;
    if (!list_is_empty(coroutines))
        stopping_advance(CONTAINER_OF(list_pop_front(coroutines), struct coroutine, in_stops));
    else if (has_others)
        stopping_end_unstarted(
            loop, CONTAINER_OF(list_pop_front(&stops->unstarted), struct task, coroutine.in_posts));
    return takes_postponed || has_others;
}

/* A sender sets the flag after it has pushed its mail. So clearing the flag before taking the mail
 * loses no stop. */
static void stopping_clear_pending(bobbin_loop *loop) {
    ASSERT(loop_is_mine(loop) && current_context->kind != CONTEXT_COROUTINE);
    if (load_relaxed(&loop->stops.is_pending))
        exchange(&loop->stops.is_pending, 0);
}

void stopping_prefer(struct task *task) {
    bobbin_loop *loop = CONTAINER_OF(task->coroutine.host, bobbin_loop, host);
    struct stop_queue *stops = &loop->stops;
    if (!budget_is_set(&loop->budget) || !task_is_cancelled(task))
        return;
    struct coroutine *coroutine =
        task_phase(task) == PHASE_RUNNING ? task->coroutine.running : NULL;
    if (coroutine) {
        delivery_retry_stalled(loop);
        delivery_request_stop(coroutine); /* its notice may be behind a backlog */
        if (!coroutine->in_stops.next)
            return;
        list_remove(&coroutine->in_stops);
        list_splice(&stops->postponed, &stops->coroutines);
        list_append(&stops->coroutines, &coroutine->in_stops);
    } else if (task_phase(task) == PHASE_WAITING && task->coroutine.in_posts.previous) {
        list_remove(&task->coroutine.in_posts);
        list_splice(&stops->postponed, &stops->coroutines);
        list_append(stops->unstarted.next, &task->coroutine.in_posts); /* at the front */
        store_relaxed(&stops->is_pending, 1);
    }
}

bool stopping_unwind_some(bobbin_loop *loop) {
    if (loop_has_stalled(loop)) {
        sleep_for(STALLED_RETRY_SECONDS);
        delivery_retry_stalled(loop);
    }
    bool has_all_mail;
    do {
        stopping_clear_pending(loop);
        has_all_mail = delivery_collect_some(loop);
    } while (stopping_step(loop, false) && !budget_is_set(&loop->budget));
    const bool has_more = !has_all_mail || !stop_queue_is_empty(&loop->stops);
    if (has_more)
        store_relaxed(&loop->stops.is_pending, 1);
    return has_more;
}

bool stopping_unwind_within(bobbin_loop *loop, double share, bool takes_one_step) {
    struct stop_queue *stops = &loop->stops;
    for (; takes_one_step || !budget_share_is_spent(&loop->budget, share); takes_one_step = false) {
        stopping_clear_pending(loop);
        const bool has_all_mail = delivery_collect_some(loop);
        if (!stopping_step(loop, true) && has_all_mail)
            return true;
    }
    list_splice(&stops->postponed, &stops->coroutines);
    store_relaxed(&stops->is_pending, 1);
    return false;
}
