#include "loop/dispatch.h"

#include "coroutine/delivery.h"
#include "coroutine/lifetime.h"
#include "coroutine/stopping.h"
#include "coroutine/suspend.h"
#include "loop/predicate.h"

static uint64_t turn_order(const struct list *turn) {
    return CONTAINER_OF(turn, const struct coroutine, turn)->order;
}

/* Merges two sorted lists that are linked by `next` alone. */
static struct list *turns_merge(struct list *a, struct list *b) {
    struct list head;
    struct list *last = &head;
    while (a && b) {
        struct list **first = turn_order(a) < turn_order(b) ? &a : &b;
        last = last->next = *first;
        *first = last->next;
    }
    last->next = a ? a : b;
    return head.next;
}

static bool turns_are_sorted(const struct list *list) {
    const struct list *turn = list->next;
    while (turn != list->previous && turn_order(turn) < turn_order(turn->next))
        turn = turn->next;
    return turn == list->previous;
}

/* A merge sort of the runs that are in order already. */
static void turns_sort(struct list *list) {
    if (turns_are_sorted(list))
        return;
    struct list *merged[64];
    size_t levels = 0;
    list->previous->next = NULL;
    for (struct list *run = list->next, *rest; run; run = rest) {
        struct list *last = run;
        while (last->next && turn_order(last) < turn_order(last->next))
            last = last->next;
        rest = last->next;
        last->next = NULL;
        size_t level = 0;
        for (; level < levels && merged[level]; level++) {
            run = turns_merge(merged[level], run);
            merged[level] = NULL;
        }
        levels += level == levels;
        merged[level] = run;
    }
    struct list *all = NULL;
    for (size_t level = 0; level < levels; level++)
        all = turns_merge(merged[level], all);
    list_init(list);
    for (struct list *next; all; all = next) {
        next = all->next;
        list_append(list, all);
    }
}

static void dispatch_post(bobbin_loop *loop, struct list *posts) {
    struct task *task = CONTAINER_OF(list_pop_front(posts), struct task, coroutine.in_posts);
    if (!list_is_empty(posts)) {
        const struct task *next = CONTAINER_OF(posts->next, struct task, coroutine.in_posts);
        prefetch_to_write(&next->state);
        prefetch_to_write(&next->waiters);
        prefetch_to_write(posts->next->next);
    }
    if (task_is_cancelled(task)) {
        delivery_skip(loop, task);
        return;
    }
    const double begins_at = task->coroutine.delay;
    task->coroutine.running = NULL;
    task_advance(handle_of(task), PHASE_WAITING, PHASE_RUNNING, 0);
    loop_release(loop);
    coroutine_begin(loop, task, begins_at);
}

static void dispatch_woken(bobbin_loop *loop, struct coroutine *coroutine) {
    const bool is_polled = coroutine->until != NULL;
    if (is_polled && !predicate_poll(coroutine))
        list_append(&loop->queue.polled, &coroutine->turn);
    else if (is_polled && !coroutine->context.exec.shielded &&
             task_is_cancelled(coroutine_task(coroutine)))
        delivery_request_stop(coroutine);
    else
        coroutine_resume(coroutine, NULL);
}

static void dispatch_one(bobbin_loop *loop, struct batch *batch, bool may_switch_directly) {
    const bool has_woken = !list_is_empty(&batch->unsorted);
    if (!list_is_empty(&batch->in_order) &&
        (!has_woken || turn_order(batch->in_order.next) < turn_order(batch->unsorted.next)))
        coroutine_resume(coroutine_take_next(loop, &batch->in_order),
                         may_switch_directly && !has_woken ? &batch->in_order : NULL);
    else if (has_woken)
        dispatch_woken(loop,
                       CONTAINER_OF(list_pop_front(&batch->unsorted), struct coroutine, turn));
    else
        dispatch_post(loop, &batch->posts);
}

bool dispatch(bobbin_loop *loop, struct batch *batch, enum budgeting budgeting) {
    const bool may_switch_directly = budgeting == BUDGET_IGNORED || !budget_is_set(&loop->budget);
    turns_sort(&batch->unsorted);
    for (;;) {
        if (load_relaxed(&loop->stops.is_pending))
            stopping_unwind(loop);
        if (batch_is_empty(batch)) {
            if (batch_is_empty(&loop->queue.same_phase))
                return true;
            batch_splice(batch, &loop->queue.same_phase);
            turns_sort(&batch->unsorted);
        }
        if (budgeting == BUDGET_KEPT && budget_is_spent(&loop->budget))
            return false;
        if (budgeting == BUDGET_AFTER_ONE)
            budgeting = BUDGET_KEPT;
        dispatch_one(loop, batch, may_switch_directly);
    }
}
