#include "sched/submit.h"

#include "sched/trim.h"

void submit_set_hint(struct scheduler *scheduler, enum priority priority) {
    /* Pairs with the fence in search_hinted. */
    fence_full();
    if (load_relaxed(&scheduler->non_empty[priority]) != HINT_NON_EMPTY)
        store_relaxed(&scheduler->non_empty[priority], HINT_NON_EMPTY);
}

bool submit_make_room(struct thread_state *thread, enum priority priority, enum work_order order) {
    const struct work_filter *stale = &thread->scheduler->client->stale;
    struct deque *deque = &thread->deques[priority];
    struct inbox *inbox = &thread->inboxes[priority];
    /* A thread may have parked while compaction had the only live item out of the queue. */
    if (stale->accepts && (order == NEWEST_FIRST ? deque_compact_owner(deque, stale, &thread->rng)
                                                 : inbox_compact_owner(inbox, stale, &thread->rng)))
        submit_notify(thread, priority);
    if (order == NEWEST_FIRST)
        return deque_make_room(deque);
    const bool has_room = inbox_make_room(inbox);
    if (inbox_needs_trim(inbox))
        scheduler_request_trim(thread->scheduler);
    return has_room;
}

static void intrusive_jobs_push(struct scheduler *scheduler, struct list *first,
                                struct list *last) {
    void *head = load_relaxed(&scheduler->intrusive_jobs);
    do {
        last->next = head;
    } while (!compare_swap(&scheduler->intrusive_jobs, &head, first));
    idle_wake(scheduler, NULL);
}

void submit_intrusive_job(struct scheduler *scheduler, struct intrusive_job *job) {
    intrusive_jobs_push(scheduler, &job->list, &job->list);
}

/* Takes the oldest. This stack is used only when memory has run out, so a walk is cheap enough. */
struct intrusive_job *intrusive_job_take(struct scheduler *scheduler) {
    struct list *first = exchange(&scheduler->intrusive_jobs, NULL);
    if (!first)
        return NULL;
    struct list *before = NULL;
    struct list *oldest = first;
    for (; oldest->next; oldest = oldest->next)
        before = oldest;
    if (before)
        intrusive_jobs_push(scheduler, first, before);
    return CONTAINER_OF(oldest, struct intrusive_job, list);
}
