#include "loop/stopping.h"

#include "loop/children.h"
#include "loop/coroutine.h"
#include "loop/delivery.h"

void stopping_schedule(struct coroutine *coroutine) {
    if (!coroutine->in_stops.next)
        list_append(&coroutine->loop->stops, &coroutine->in_stops);
    store_relaxed(&coroutine->loop->has_stops, 1);
}

void stopping_request(struct coroutine *coroutine) {
    coroutine->stop_wanted = true;
    if (coroutine->stage == STAGE_ALIVE)
        stopping_schedule(coroutine);
}

/* False if a wake is on its way, which needs the stack. */
static bool stopping_withdraw(struct coroutine *coroutine) {
    if (coroutine->turn.next)
        list_remove(&coroutine->turn);
    if (coroutine->alarm.place)
        heap_remove(coroutine->alarm_heap, &coroutine->alarm);
    struct wait *wait = coroutine->wait;
    return !wait || !coroutine->wait_is_queued || coroutine->woken || wait->withdraw(wait);
}

static void stopping_let_go(struct coroutine *coroutine) {
    struct wait *wait = coroutine->wait;
    coroutine->stage = STAGE_AWAITS_CHILDREN;
    coroutine_release_holds(coroutine);
    children_cancel(coroutine);
    if (wait && wait->abandon)
        wait->abandon(wait, coroutine->wait_is_queued && coroutine->woken);
    coroutine->children_wait.context = &coroutine->context;
    coroutine->children_wait.waiter.wake = deliver_wake;
}

static void stopping_advance(struct coroutine *coroutine) {
    if (coroutine->stage == STAGE_ALIVE) {
        if (coroutine->shielded && !coroutine->loop->closing)
            return;
        coroutine->stage = STAGE_AWAITS_WAKE;
        if (!stopping_withdraw(coroutine))
            return;
    }
    if (coroutine->stage == STAGE_AWAITS_WAKE)
        stopping_let_go(coroutine);
    if (!children_subscribe(coroutine, &coroutine->children_wait.waiter))
        coroutine_finish(coroutine, bobbin_fail(BOBBIN_CANCELLED));
}

static void stopping_skip(bobbin_loop *loop, struct task *task) {
    task->coroutine.in_posts.previous = NULL;
    loop_release(loop);
    coroutine_end_task(loop, task, bobbin_fail(BOBBIN_CANCELLED));
}

void stopping_unwind(bobbin_loop *loop) {
    for (;;) {
        /* A sender raises the flag after its mail is in, so lowering it first loses none. */
        if (load_relaxed(&loop->has_stops))
            exchange(&loop->has_stops, 0);
        delivery_collect(loop);
        if (!list_is_empty(&loop->stops))
            stopping_advance(
                CONTAINER_OF(list_pop_front(&loop->stops), struct coroutine, in_stops));
        else if (!list_is_empty(&loop->skipped))
            stopping_skip(loop, CONTAINER_OF(list_pop_front(&loop->skipped), struct task,
                                             coroutine.in_posts));
        else
            return;
    }
}
