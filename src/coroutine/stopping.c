#include "coroutine/stopping.h"

#include "coroutine/delivery.h"
#include "coroutine/lifetime.h"
#include "coroutine/suspend.h"

/* Step 1. Returns false if a wake is on its way. */
static bool stopping_withdraw(struct coroutine *coroutine) {
    if (coroutine->turn.next)
        list_remove(&coroutine->turn);
    if (coroutine->alarm.place)
        heap_remove(coroutine->alarm_heap, &coroutine->alarm);
    struct wait_state *wait = coroutine->wait;
    return !wait || !coroutine->wait_is_queued || coroutine->woken || wait->withdraw(wait);
}

static RARE void stopping_give_up_on_body(struct coroutine *coroutine) {
    const char *name = coroutine_task(coroutine)->name;
    coroutine->stop_returns = false;
    fail_call(
        coroutine->loop->pool, BOBBIN_INVALID, name ? name : "a coroutine",
        "it keeps waiting after a wait returned BOBBIN_CANCELLED, so it is ended in its wait");
}

/* Step 2. */
static void stopping_release(struct coroutine *coroutine) {
    struct wait_state *wait = coroutine->wait;
    coroutine->stage = STAGE_AWAITS_CHILDREN;
    if (coroutine->stops_returned == MOST_RETURNED_STOPS)
        stopping_give_up_on_body(coroutine);
    coroutine_release_holds(coroutine);
    children_cancel(&coroutine->context);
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
        if (!stopping_withdraw(coroutine))
            return;
    }
    coroutine_end_endless_wait(coroutine);
    if (coroutine->stage == STAGE_AWAITS_WAKE)
        stopping_release(coroutine);
    if (children_subscribe(&coroutine->context, &coroutine->children_wait.waiter))
        coroutine_begin_endless_wait(coroutine,
                                     load_relaxed(&coroutine_task(coroutine)->waits_for));
    else
        stopping_complete(coroutine);
}

static void stopping_end_unstarted(bobbin_loop *loop, struct task *task) {
    task->coroutine.in_posts.previous = NULL;
    loop_release(loop);
    coroutine_end_task(loop, task, bobbin_fail(BOBBIN_CANCELLED));
}

/* Advances one stop, from the first of these lists that has one. Returns false if there is none. */
static bool stopping_step(bobbin_loop *loop, struct list *first, struct list *second) {
    struct list *coroutines = list_is_empty(first) ? second : first;
    if (!list_is_empty(coroutines))
        stopping_advance(CONTAINER_OF(list_pop_front(coroutines), struct coroutine, in_stops));
    else if (!list_is_empty(&loop->stops.unstarted))
        stopping_end_unstarted(loop, CONTAINER_OF(list_pop_front(&loop->stops.unstarted),
                                                  struct task, coroutine.in_posts));
    else
        return false;
    return true;
}

/* A sender sets the flag after it has pushed its mail. So clearing the flag before taking the mail
 * loses no stop. */
static void stopping_clear_pending(bobbin_loop *loop) {
    ASSERT(loop_is_mine(loop) && current_context->kind != CONTEXT_COROUTINE);
    if (load_relaxed(&loop->stops.is_pending))
        exchange(&loop->stops.is_pending, 0);
}

void stopping_unwind(bobbin_loop *loop, bobbin_task awaited) {
    struct stop_queue *stops = &loop->stops;
    const bool may_end_early = budget_is_set(&loop->budget) && awaited.record;
    do {
        if (may_end_early && !handle_is_live(awaited))
            break;
        stopping_clear_pending(loop);
        delivery_collect(loop);
    } while (stopping_step(loop, &stops->coroutines, &stops->postponed));
    if (may_end_early && !stop_queue_is_empty(stops))
        store_relaxed(&stops->is_pending, 1);
}

bool stopping_unwind_within(bobbin_loop *loop, double share, bool takes_one_step) {
    struct stop_queue *stops = &loop->stops;
    for (; takes_one_step || !budget_share_is_spent(&loop->budget, share); takes_one_step = false) {
        stopping_clear_pending(loop);
        const bool has_all_mail = delivery_collect_some(loop);
        if (!stopping_step(loop, &stops->postponed, &stops->coroutines) && has_all_mail)
            return true;
    }
    list_splice(&stops->postponed, &stops->coroutines);
    store_relaxed(&stops->is_pending, 1);
    return false;
}
