#include "loop/dispatch.h"

#include "coroutine/delivery.h"
#include "coroutine/lifetime.h"
#include "coroutine/stopping.h"
#include "coroutine/suspend.h"
#include "loop/order.h"
#include "loop/predicate.h"

enum {
    /* Sorting a whole backlog could take many budgets, so under one it is sorted in slices. */
    SORT_SLICE = 512,
    LOW_PRIORITY_PERIOD = 8,
    /* High coroutines can make each other ready for ever, and the budget does not stop them. */
    MOST_HIGH_BATCHES_OVER_BUDGET = 16,
};

/* The work of one priority in a round. */
struct source {
    struct run_queue *queue;
    struct batch *batch; /* the queue's `updating`, or outside an update, `own_batch` */
    struct batch own_batch;
    bool takes_due_next; /* `batch` holds what an earlier update postponed */
};

/* One update, poll or phase. */
struct round {
    bobbin_loop *loop;
    struct source sources[PRIORITIES]; /* in the order in which they are served */
    size_t source_count;
    bool owes_turn, owes_stop;
    double stop_share; /* of the budget, that stops may use when nothing else is due */
    bool served_low;
    unsigned high_batches_over_budget;
};

static void dispatch_post(bobbin_loop *loop, struct list *posts) {
    struct task *task = CONTAINER_OF(list_pop_front(posts), struct task, coroutine.in_posts);
    if (task_is_cancelled(task)) {
        delivery_skip(loop, task);
        return;
    }
    const double begins_at = task->coroutine.delay;
    task->coroutine.running = NULL;
    store_relaxed(&task->coroutine.scope, NULL);
    task_advance(handle_of(task), PHASE_WAITING, PHASE_RUNNING, 0);
    loop_release(loop);
    coroutine_begin(loop, task, begins_at);
}

/* Requests the stop of a cancelled coroutine that has left its list, in place of a resume. */
static bool dispatch_stops_instead(struct coroutine *coroutine) {
    const bool stops =
        !coroutine_is_shielded(coroutine) && task_is_cancelled(coroutine_task(coroutine));
    if (stops)
        delivery_request_stop(coroutine);
    return stops;
}

/* While stops are pending, the budget may have postponed this coroutine's own. */
HOT_INLINE bool dispatch_may_resume(const bobbin_loop *loop, struct coroutine *coroutine) {
    return LIKELY(!load_relaxed(&loop->stops.is_pending)) || !dispatch_stops_instead(coroutine);
}

static void dispatch_woken(bobbin_loop *loop, struct coroutine *coroutine) {
    if (!dispatch_may_resume(loop, coroutine))
        return;
    const bool is_polled = coroutine->until != NULL;
    if (is_polled && !predicate_poll(coroutine))
        list_append(&coroutine->queue->polled, &coroutine->turn);
    else if (!is_polled || !dispatch_stops_instead(coroutine))
        coroutine_resume(coroutine, NULL);
}

static void dispatch_in_order(bobbin_loop *loop, struct list *list, bool may_switch_directly) {
    struct coroutine *coroutine = coroutine_take_next(loop, list);
    if (dispatch_may_resume(loop, coroutine))
        coroutine_resume(coroutine, may_switch_directly ? list : NULL);
}

/* With no budget, only a stop can come between two posts of one batch. */
static void dispatch_posts(bobbin_loop *loop, struct list *posts, bool has_budget) {
    do {
        dispatch_post(loop, posts);
    } while (!has_budget && !list_is_empty(posts) && !load_relaxed(&loop->stops.is_pending));
}

static void dispatch_one(bobbin_loop *loop, struct batch *batch) {
    const bool has_budget = budget_is_set(&loop->budget);
    if (list_is_empty(&batch->sorted) && !list_is_empty(&batch->unsorted))
        batch_sort(batch, has_budget ? SORT_SLICE : SIZE_MAX);
    const bool has_woken = !list_is_empty(&batch->sorted);
    if (!list_is_empty(&batch->in_order) &&
        (!has_woken || turn_order(batch->in_order.next) < turn_order(batch->sorted.next)))
        dispatch_in_order(loop, &batch->in_order, !has_budget && !has_woken);
    else if (has_woken)
        dispatch_woken(loop, CONTAINER_OF(list_pop_front(&batch->sorted), struct coroutine, turn));
    else if (!list_is_empty(&batch->posts))
        dispatch_posts(loop, &batch->posts, has_budget);
}

static bool source_is_high(const struct round *round, const struct source *source) {
    return source->queue == &round->loop->queues[PRIORITY_HIGH];
}

static void source_take_due(struct source *source) {
    source->takes_due_next = false;
    batch_splice(source->batch, &source->queue->due);
    batch_splice(source->batch, &source->queue->ready);
}

/* Returns false if the source has nothing more for this round. */
static bool source_refill(struct round *round, struct source *source) {
    if (!batch_is_empty(&source->queue->same_phase)) {
        if (source_is_high(round, source) && budget_is_spent(&round->loop->budget) &&
            round->high_batches_over_budget++ >= MOST_HIGH_BATCHES_OVER_BUDGET)
            return false;
        batch_splice(source->batch, &source->queue->same_phase);
    } else if (source->takes_due_next) {
        source_take_due(source);
    }
    return !batch_is_empty(source->batch);
}

static struct source *round_next_source(struct round *round) {
    for (struct source *source = round->sources; source < round->sources + round->source_count;
         source++)
        if (!batch_is_empty(source->batch) || source_refill(round, source))
            return source;
    return NULL;
}

static bool round_unwind(struct round *round, double share) {
    const bool takes_one_step = round->owes_stop;
    round->owes_stop = false;
    return stopping_unwind_within(round->loop, share, takes_one_step);
}

static bool round_run(struct round *round) {
    bobbin_loop *loop = round->loop;
    for (;;) {
        if (load_relaxed(&loop->stops.is_pending))
            round_unwind(round, BUDGET_HALF);
        const struct source *source = round_next_source(round);
        if (!source) {
            if (!load_relaxed(&loop->stops.is_pending))
                return round->high_batches_over_budget <= MOST_HIGH_BATCHES_OVER_BUDGET;
            if (!round_unwind(round, round->stop_share))
                return false;
            continue;
        }
        if (budget_is_set(&loop->budget) && !source_is_high(round, source)) {
            if (!round->owes_turn && budget_is_spent(&loop->budget))
                return false;
            round->owes_turn = false;
            round->served_low |= source->queue == &loop->queues[PRIORITY_LOW];
        }
        dispatch_one(loop, source->batch);
    }
}

/* Sets all but the sources' batches. */
HOT_INLINE void round_begin(struct round *round, bobbin_loop *loop, bool low_goes_first) {
    struct run_queue *queues = loop->queues;
    round->loop = loop;
    round->source_count = loop->queue_count;
    round->owes_turn = round->owes_stop = true;
    round->stop_share = BUDGET_WHOLE;
    round->served_low = false;
    round->high_batches_over_budget = 0;
    if (loop->queue_count == 1) {
        round->sources[0].queue = &queues[PRIORITY_NORMAL];
        return;
    }
    round->sources[0].queue = &queues[PRIORITY_HIGH];
    round->sources[1].queue = &queues[low_goes_first ? PRIORITY_LOW : PRIORITY_NORMAL];
    round->sources[2].queue = &queues[low_goes_first ? PRIORITY_NORMAL : PRIORITY_LOW];
}

static bool update_has_work(const bobbin_loop *loop) {
    for (const struct run_queue *queue = loop->queues; queue < loop->queues + loop->queue_count;
         queue++)
        if (!batch_is_empty(&queue->due) || !batch_is_empty(&queue->ready) ||
            !batch_is_empty(&queue->updating))
            return true;
    return loop->status.has_same_phase || load_relaxed(&loop->stops.is_pending);
}

static OUT_OF_LINE bool update_run(bobbin_loop *loop) {
    struct round round;
    round_begin(&round, loop, loop->status.frames_without_low + 1 >= LOW_PRIORITY_PERIOD);
    for (struct source *source = round.sources; source < round.sources + round.source_count;
         source++) {
        source->batch = &source->queue->updating;
        source->takes_due_next = true;
        if (batch_is_empty(source->batch))
            source_take_due(source);
    }
    const bool is_done = round_run(&round);
    const bool low_was_passed_over =
        !is_done && !round.served_low && !batch_is_empty(&loop->queues[PRIORITY_LOW].updating);
    loop->status.frames_without_low = low_was_passed_over ? loop->status.frames_without_low + 1 : 0;
    return is_done;
}

bool dispatch_update(bobbin_loop *loop) {
    return !update_has_work(loop) || update_run(loop);
}

/* What the budget postpones goes to the front of `ready`. */
static bool round_run_outside_update(struct round *round, bool takes_ready) {
    for (size_t index = 0; index < round->source_count; index++) {
        struct source *source = &round->sources[index];
        source->batch = &source->own_batch;
        source->takes_due_next = false;
        batch_init(source->batch);
        if (takes_ready)
            batch_splice(source->batch, &source->queue->ready);
    }
    const bool is_done = round_run(round);
    for (size_t index = 0; !is_done && index < round->source_count; index++) {
        const struct source *source = &round->sources[index];
        batch_splice(source->batch, &source->queue->ready);
        batch_splice(&source->queue->ready, source->batch);
    }
    return is_done;
}

bool dispatch_poll(bobbin_loop *loop) {
    if (!loop_has_ready(loop) && !loop->status.has_same_phase &&
        !load_relaxed(&loop->stops.is_pending))
        return true;
    struct round round;
    round_begin(&round, loop, false);
    return round_run_outside_update(&round, true);
}

void dispatch_phase(bobbin_loop *loop, struct list *waits) {
    struct round round;
    round_begin(&round, loop, false);
    round.owes_turn = round.owes_stop = false;
    round.stop_share = BUDGET_HALF;
    struct list resuming;
    list_init(&resuming);
    list_splice(&resuming, waits);
    /* The prefetch hints are in the order of the update's resumes, so these must not use them up.
     */
    const size_t hints_read = loop->prefetcher.read;
    for (;;) {
        if (load_relaxed(&loop->stops.is_pending))
            round_unwind(&round, BUDGET_HALF);
        if (list_is_empty(&resuming))
            break;
        dispatch_in_order(loop, &resuming, true);
    }
    loop->prefetcher.read = hints_read;
    round_run_outside_update(&round, false);
}
