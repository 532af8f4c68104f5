#include "sched/submit.h"

#include "sched/trim.h"

bool submit_make_room(struct thread_state *thread, enum priority priority, enum work_order order) {
    const struct work_filter *stale = &thread->scheduler->client->stale;
    struct deque *deque = &thread->deques[priority];
    struct inbox *inbox = &thread->inboxes[priority];
    /* A thread may have parked while compaction had the only live item out of the queue. */
    if (order == NEWEST_FIRST ? deque_compact_owner(deque, stale, &thread->rng)
                              : inbox_compact_owner(inbox, stale, &thread->rng))
        submit_notify(thread, priority);
    if (order == NEWEST_FIRST)
        return deque_make_room(deque);
    const bool has_room = inbox_make_room(inbox);
    if (inbox_needs_trim(inbox))
        scheduler_request_trim(thread->scheduler);
    return has_room;
}

void submit_intrusive_job(struct scheduler *scheduler, struct intrusive_job *job) {
    os_mutex_lock(&scheduler->lists_lock);
    list_append(&scheduler->intrusive_jobs, &job->list);
    fetch_add(&scheduler->intrusive_count, 1);
    os_mutex_unlock(&scheduler->lists_lock);
    idle_wake(scheduler, NULL);
}

struct intrusive_job *intrusive_job_take(struct scheduler *scheduler) {
    struct intrusive_job *job = NULL;
    os_mutex_lock(&scheduler->lists_lock);
    if (!list_is_empty(&scheduler->intrusive_jobs)) {
        job = CONTAINER_OF(list_pop_front(&scheduler->intrusive_jobs), struct intrusive_job, list);
        job->list.previous = NULL; /* its owner may rely on finding it zeroed again */
        fetch_sub(&scheduler->intrusive_count, 1U);
    }
    os_mutex_unlock(&scheduler->lists_lock);
    return job;
}
