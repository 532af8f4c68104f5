#include "sched/preempt.h"

#include "sched/idle.h"

#define LONGEST_PREEMPTION_SECONDS 0.02
enum { VICTIMS_PER_CHECK = 4 };

/* Whether another thread could take work of that priority from `victim` at once. */
static bool offers_work(const struct thread_state *thread, struct thread_state *victim,
                        enum priority priority) {
    const uint64_t indices = load_relaxed(&victim->forks.indices);
    return thread_state_has_queued(victim, priority) ||
           (victim != thread && indices_top(indices) < indices_split(indices) &&
            forks_next_priority(&victim->forks, indices) == priority);
}

static bool finds_high_work(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    if (!registry_is_hinted(scheduler, PRIORITY_HIGH))
        return false;
    struct listed_walk walk = {0};
    for (struct thread_state *victim; (victim = registry_next(scheduler, &walk));)
        if (offers_work(thread, victim, PRIORITY_HIGH))
            return true;
    registry_clear_hint(scheduler, PRIORITY_HIGH);
    return false;
}

/* Normal work has no hint, so each call checks the next few thread states. */
static bool finds_normal_work(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    if (preempt_has_waiting(scheduler, PRIORITY_NORMAL))
        return true;
    struct listed_walk walk = {.first = thread->victim};
    struct thread_state *victim;
    for (unsigned checks = 0;
         checks < VICTIMS_PER_CHECK && (victim = registry_next(scheduler, &walk)); checks++) {
        if (offers_work(thread, victim, PRIORITY_NORMAL))
            return true;
        thread->victim = victim->index + 1;
    }
    return false;
}

/* True if every slot is taken by a running thread, and there is a thread to take over one. */
static bool slot_is_wanted(const struct scheduler *scheduler) {
    const uint64_t counts = load_relaxed(&scheduler->worker_counts);
    return !counts_searching(counts) && counts_active(counts) >= load_relaxed(&scheduler->slots) &&
           (counts_idle(counts) || (counts_threads(counts) < scheduler->thread_cap &&
                                    !scheduler_has_lacked_threads(scheduler)));
}

static void preempted_activate(struct scheduler *scheduler, struct preempted_thread *preempted,
                               enum priority priority) {
    ASSERT(os_mutex_is_held(&scheduler->lists_lock));
    list_remove(&preempted->list);
    /* In this order, so that scheduler_state sees the thread either as work or as active. */
    fetch_add(&scheduler->worker_counts, COUNTS_ACTIVE);
    fetch_sub(&scheduler->preempted_count[priority], 1U);
}

static void preempt(struct thread_state *thread, enum priority priority) {
    struct scheduler *scheduler = thread->scheduler;
    struct preempted_thread preempted = {0};
    forks_publish_owner(&thread->forks);
    os_mutex_lock(&scheduler->lists_lock);
    list_append(&scheduler->preempted[priority], &preempted.list);
    fetch_add(&scheduler->preempted_count[priority], 1);
    os_mutex_unlock(&scheduler->lists_lock);
    idle_subtract(scheduler, thread, COUNTS_ACTIVE);
    const double deadline = clock_now() + LONGEST_PREEMPTION_SECONDS;
    for (double left; !sleeper_events(&preempted.resumed) && (left = clock_until(deadline)) > 0;)
        sleeper_sleep(&preempted.resumed, left);
    os_mutex_lock(&scheduler->lists_lock);
    if (preempted.list.next)
        preempted_activate(scheduler, &preempted, priority);
    os_mutex_unlock(&scheduler->lists_lock);
}

void preempt_if_outranked(struct thread_state *thread) {
    ASSERT(thread_state_is_own(thread));
    const enum priority priority = thread_state_priority(thread);
    if (thread->is_worker && priority != PRIORITY_HIGH && slot_is_wanted(thread->scheduler) &&
        (finds_high_work(thread) || (priority == PRIORITY_LOW && finds_normal_work(thread))))
        preempt(thread, priority);
}

bool preempt_resume_first(struct scheduler *scheduler, enum priority priority) {
    struct list *list = &scheduler->preempted[priority];
    os_mutex_lock(&scheduler->lists_lock);
    const bool found = !list_is_empty(list);
    if (found) {
        struct preempted_thread *first = CONTAINER_OF(list->next, struct preempted_thread, list);
        preempted_activate(scheduler, first, priority);
        sleeper_signal(&first->resumed);
    }
    os_mutex_unlock(&scheduler->lists_lock);
    return found;
}
