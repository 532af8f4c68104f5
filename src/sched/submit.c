#include "sched/submit.h"

void submit_set_hint(struct scheduler *scheduler, enum priority priority) {
    /* Pairs with the fence in search_hinted. */
    fence_full();
    if (load_relaxed(&scheduler->non_empty[priority]) != HINT_NON_EMPTY)
        store_relaxed(&scheduler->non_empty[priority], HINT_NON_EMPTY);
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
