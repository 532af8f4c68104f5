#include "sched/submit.h"

void submit_flag_priority(struct scheduler *scheduler, enum priority priority) {
    /* Pairs with the fence in search_flagged: either it sees our work, or we see the flag down. */
    fence_full();
    if (load_relaxed(&scheduler->may_have[priority]) != MAY_HAVE)
        store_relaxed(&scheduler->may_have[priority], MAY_HAVE);
}

static void intrusive_jobs_push(struct scheduler *scheduler, struct list *first,
                                struct list *last) {
    void *head = load_relaxed(&scheduler->intrusive_jobs);
    do {
        last->next = head;
    } while (!compare_swap(&scheduler->intrusive_jobs, &head, first));
    idle_wake(scheduler, NULL);
}

void submit_intrusive_job(struct scheduler *scheduler, struct intrusive_job *intrusive_job) {
    intrusive_jobs_push(scheduler, &intrusive_job->list, &intrusive_job->list);
}

/* Errands come only when memory has run out, so a walk to the oldest is cheap enough. */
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
