#include "sync/queue_wait.h"

#include "coroutine/state.h"
#include "task/step.h"
#include "task/subscribe.h"

enum {
    WAIT_ADDING = 1,
    WAIT_ENDING = 2, /* also set between two calls of queue_wait_block */
    WAIT_CANCELLED = 4,
    WAIT_REFERENCE = 8,
};

/* A number of notifications that empties any queue. */
#define NOTIFY_ALL (UINT64_C(1) << 40)

static void entry_retry_arrives(struct loop_message *message);
static step_function entry_retry_advance;

struct retry_step {
    struct step step;
    struct queue_entry *entry;
};

/* The caller has a reference. A coroutine's loop tries again itself. The wait of a thread must not
 * depend on the loop whose tick happened to end it. */
static RARE void entry_leave_task_later(struct queue_entry *entry) {
    const struct wait_state *wait = &entry->wait->wait;
    fetch_add(&entry->wait->state, WAIT_REFERENCE);
    if (wait->context->kind == CONTEXT_COROUTINE) {
        entry->retry.receive = entry_retry_arrives;
        loop_send_message(coroutine_of(wait->context)->loop, &entry->retry);
    } else {
        struct retry_step retry = {STEP(entry_retry_advance, retry, tick_pool()), entry};
        step_hand_over(&retry.step, &(struct completion_list){0});
    }
}

static void entry_leave_task(struct queue_entry *entry, enum lock_patience patience,
                             struct queue_request **finished) {
    const enum subscription outcome =
        task_remove_waiter(entry->task, &entry->task_waiter, patience);
    if (outcome == SUBSCRIPTION_CHANGED)
        request_push(finished, &entry->add);
    else if (outcome == SUBSCRIPTION_BUSY)
        entry_leave_task_later(entry);
}

/* Step 3. `except` has already left its queue, or is NULL. The caller has a reference. */
static void entries_withdraw(struct queue_wait *waiting, const struct queue_entry *except,
                             struct queue_request **finished) {
    for (size_t i = 0; i < waiting->count; i++) {
        struct queue_entry *entry = &waiting->entries[i];
        if (entry == except)
            continue;
        if (entry->queue) {
            fetch_add(&waiting->state, WAIT_REFERENCE);
            wait_queue_submit(entry->queue, &entry->withdraw, finished);
        } else {
            entry_leave_task(entry, current_tick ? LOCK_OR_GIVE_UP : wait_patience(&waiting->wait),
                             finished);
        }
    }
}

/* Steps 2 and 3. True if this call ended the wait, and so gave the caller a reference. */
static bool queue_wait_try_ending(struct queue_wait *waiting, const struct queue_entry *cause,
                                  struct queue_request **finished) {
    uint64_t state = load_relaxed(&waiting->state);
    do {
        if (state & WAIT_ENDING)
            return false;
    } while (!compare_swap(&waiting->state, &state, state + WAIT_ENDING + WAIT_REFERENCE));
    if (!(state & WAIT_ADDING) && !(cause && waiting->count == 1))
        entries_withdraw(waiting, cause, finished);
    return true;
}

/* Gives back references, and returns true if they were the last of a wait that is ending. */
static bool queue_wait_release(struct queue_wait *waiting, uint64_t count) {
    const uint64_t state = fetch_sub(&waiting->state, count * WAIT_REFERENCE);
    ASSERT(state / WAIT_REFERENCE >= count);
    return (state & ~(uint64_t)WAIT_CANCELLED) == WAIT_ENDING + count * WAIT_REFERENCE;
}

static void queue_wait_release_and_wake(struct queue_wait *waiting, uint64_t count) {
    if (queue_wait_release(waiting, count))
        waiting->wait.waiter.wake(&waiting->wait.waiter, bobbin_ok(), NULL);
}

/* Step 4. Ending one wait can finish the requests of others, which join the list. */
static void requests_finish(struct queue_request *finished) {
    while (finished) {
        const struct queue_entry *entry = finished->entry;
        finished = finished->next;
        struct queue_wait *waiting = entry->wait;
        const bool has_ended = queue_wait_try_ending(waiting, entry, &finished);
        queue_wait_release_and_wake(waiting, has_ended ? 2 : 1);
    }
}

void queue_wake(struct wait_queue *queue, uint64_t count) {
    struct queue_request *finished = NULL;
    wait_queue_submit_notify(queue, count, &finished);
    requests_finish(finished);
}

struct wake_all_step {
    struct step step;
    struct wait_queue *queue;
};

static bool wake_all_step_advance(struct step *step, enum lock_patience patience,
                                  struct completion_list *completions) {
    (void)completions;
    struct wait_queue *queue = ((struct wake_all_step *)step)->queue;
    for (uint64_t left = load_relaxed(&queue->users) / QUEUE_WAITER; left > SLICE_ITEMS;
         left -= SLICE_ITEMS) {
        queue_wake(queue, SLICE_ITEMS);
        if (patience == LOCK_OR_GIVE_UP && current_tick->is_over_budget(current_tick))
            return false;
    }
    queue_wake(queue, NOTIFY_ALL);
    wait_queue_end_call(queue);
    return true;
}

void queue_wake_all(struct wait_queue *queue) {
    struct wake_all_step wake_all = {STEP(wake_all_step_advance, wake_all, tick_pool()), queue};
    step_run(&wake_all.step, &(struct completion_list){0});
}

static void entry_task_ended(struct waiter *waiter, bobbin_result result,
                             struct completion_list *completions) {
    (void)result;
    (void)completions;
    struct queue_request *add = &CONTAINER_OF(waiter, struct queue_entry, task_waiter)->add;
    add->next = NULL;
    requests_finish(add);
}

static void entry_retry(struct queue_entry *entry, enum lock_patience patience) {
    struct queue_request *finished = NULL;
    entry_leave_task(entry, patience, &finished);
    requests_finish(finished);
    queue_wait_release_and_wake(entry->wait, 1);
}

static void entry_retry_arrives(struct loop_message *message) {
    entry_retry(CONTAINER_OF(message, struct queue_entry, retry), LOCK_OR_GIVE_UP);
}

static bool entry_retry_advance(struct step *step, enum lock_patience patience,
                                struct completion_list *completions) {
    (void)completions;
    entry_retry(((struct retry_step *)step)->entry, patience);
    return true;
}

/* Ends the wait from outside its queues. It is too late unless the caller gave back the last
 * reference. */
static enum subscription queue_wait_withdraw(struct wait_state *wait) {
    struct queue_wait *waiting = CONTAINER_OF(wait, struct queue_wait, wait);
    struct queue_request *finished = NULL;
    if (!queue_wait_try_ending(waiting, NULL, &finished))
        return SUBSCRIPTION_TOO_LATE;
    requests_finish(finished);
    return queue_wait_release(waiting, 1) ? SUBSCRIPTION_CHANGED : SUBSCRIPTION_TOO_LATE;
}

void queue_wait_cancel(void *waiting) {
    struct queue_wait *cancelled = waiting;
    ASSERT(!(load_relaxed(&cancelled->state) & WAIT_CANCELLED));
    fetch_add(&cancelled->state, WAIT_CANCELLED);
    if (queue_wait_withdraw(&cancelled->wait) == SUBSCRIPTION_CHANGED)
        cancelled->wait.waiter.wake(&cancelled->wait.waiter, bobbin_ok(), NULL);
}

/* Step 1. False if the wait has been cancelled, and nothing was added. */
static bool entries_add(struct queue_wait *waiting) {
    uint64_t idle = WAIT_ENDING;
    if (!compare_swap(&waiting->state, &idle, WAIT_ADDING + waiting->count * WAIT_REFERENCE))
        return false;
    struct queue_request *finished = NULL;
    for (size_t i = 0; i < waiting->count; i++) {
        struct queue_entry *entry = &waiting->entries[i];
        entry->was_notified = false;
        if (entry->queue)
            wait_queue_submit(entry->queue, &entry->add, &finished);
        else if (task_add_waiter(entry->task, &entry->task_waiter, wait_is_urgent(&waiting->wait),
                                 0, wait_patience(&waiting->wait)) != SUBSCRIPTION_CHANGED)
            request_push(&finished, &entry->add);
    }
    if (fetch_add(&waiting->state, WAIT_REFERENCE - WAIT_ADDING) & WAIT_ENDING)
        entries_withdraw(waiting, NULL, &finished);
    requests_finish(finished);
    queue_wait_release_and_wake(waiting, 1);
    return true;
}

/* Changes how each queue counts this waiter among its users. */
static void entries_recount(const struct queue_wait *waiting, uint64_t from, uint64_t to) {
    for (size_t i = 0; i < waiting->count; i++)
        if (waiting->entries[i].queue)
            fetch_add(&waiting->entries[i].queue->users, to - from);
}

static void *queue_wait_target(const struct queue_wait *waiting) {
    const struct wait_queue *queue = waiting->count == 1 ? waiting->entries[0].queue : NULL;
    return (void *)((uintptr_t)queue | (queue ? queue->type->kind : WAITS_FOR_SELECT));
}

int queue_wait_block(struct queue_wait *waiting, double seconds) {
    entries_recount(waiting, QUEUE_CALL, QUEUE_WAITER);
    /* Any step of a stop may be the one that it needs, so the caller tries again after each. */
    const bool has_stops =
        wait_services_loops(waiting->wait.context) && own_loops_unwind_some(NULL);
    void *target = queue_wait_target(waiting);
    const struct wait_terms terms = {.pool = waiting->pool,
                                     .seconds = seconds,
                                     .waits_for = target,
                                     .long_wait = waiting->long_wait};
    const int status = has_stops              ? BOBBIN_PENDING
                       : entries_add(waiting) ? wait_block(&waiting->wait, &terms)
                                              : BOBBIN_CLOSED;
    if (status == BOBBIN_CANCELLED)
        return status;
    entries_recount(waiting, QUEUE_WAITER, QUEUE_CALL);
    if (load_relaxed(&waiting->state) & WAIT_CANCELLED)
        return BOBBIN_CLOSED;
    return status == BOBBIN_PENDING ? BOBBIN_OK : status;
}

void queue_wait_end(struct queue_wait *waiting) {
    ASSERT((load_relaxed(&waiting->state) & ~(uint64_t)WAIT_CANCELLED) == WAIT_ENDING);
    for (size_t i = 0; i < waiting->count; i++) {
        const struct queue_entry *entry = &waiting->entries[i];
        if (entry->was_notified)
            queue_wake(entry->queue, 1);
        if (entry->queue)
            wait_queue_end_call(entry->queue);
    }
}

static void queue_wait_abandon(struct wait_state *wait, bool was_woken) {
    (void)was_woken;
    struct queue_wait *waiting = CONTAINER_OF(wait, struct queue_wait, wait);
    store_relaxed(&context_task(wait->context)->waits_for, NULL);
    entries_recount(waiting, QUEUE_WAITER, QUEUE_CALL);
    (waiting->on_stop ? waiting->on_stop : queue_wait_end)(waiting);
}

void queue_wait_init(struct queue_wait *waiting, bobbin_pool *pool, struct queue_entry *entries,
                     size_t count) {
    wait_begin(&waiting->wait, queue_wait_withdraw, queue_wait_abandon);
    store_relaxed(&waiting->state, WAIT_ENDING);
    waiting->entries = entries;
    waiting->count = count;
    waiting->pool = pool;
    waiting->on_stop = NULL;
    waiting->long_wait = NULL;
}

static struct queue_entry *entry_init(struct queue_wait *waiting, size_t index) {
    struct queue_entry *entry = &waiting->entries[index];
    *entry = (struct queue_entry){.add.entry = entry, .withdraw.entry = entry, .wait = waiting};
    return entry;
}

void queue_wait_set_queue(struct queue_wait *waiting, size_t index, struct wait_queue *queue) {
    const struct exec_context *context = waiting->wait.context;
    struct queue_entry *entry = entry_init(waiting, index);
    entry->queue = queue;
    entry->loop = context->kind == CONTEXT_COROUTINE ? coroutine_of(context)->loop : NULL;
    wait_queue_begin_call(queue);
}

void queue_wait_set_task(struct queue_wait *waiting, size_t index, bobbin_task task) {
    struct queue_entry *entry = entry_init(waiting, index);
    entry->task = task;
    entry->task_waiter = (struct waiter){.wake = entry_task_ended};
}
