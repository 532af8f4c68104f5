#include "sched/search.h"

#include "base/clock.h"
#include "sched/registry.h"
#include "sched/submit.h"

enum {
    VICTIMS_PER_SEARCH = 4,
    HIGH_STREAK_LIMIT = 32,
    FORCE_PUBLISH_AFTER_NS = 10000, /* a few times what the barrier costs its victim */
};

static bool search_count(struct thread_state *thread, const struct thread_state *victim,
                         enum take outcome) {
    if (outcome != TAKE_NONE && victim != thread)
        count_one(&thread->counters[outcome == TAKE_GOT ? COUNT_STEALS : COUNT_FAILED_STEALS]);
    return outcome == TAKE_GOT;
}

static bool search_inbox(struct thread_state *thread, struct thread_state *victim,
                         enum priority priority, const struct work_filter *filter,
                         struct work *work) {
    struct inbox_segment *source;
    enum take outcome;
    do {
        outcome =
            inbox_take(&victim->inboxes[priority], filter, rng_next(&thread->rng), &source, work);
    } while (!search_count(thread, victim, outcome) && outcome == TAKE_LOST);
    if (outcome == TAKE_GOT && priority == PRIORITY_NORMAL)
        thread->last_segment = source;
    return outcome == TAKE_GOT;
}

static bool search_deque(struct thread_state *thread, struct thread_state *victim,
                         enum priority priority, const struct work_filter *filter,
                         struct work *work) {
    return search_count(thread, victim, deque_steal(&victim->deques[priority], filter, work));
}

static bool search_queues(struct thread_state *thread, struct thread_state *victim,
                          enum priority priority, const struct work_filter *filter,
                          struct work *work) {
    return search_deque(thread, victim, priority, filter, work) ||
           search_inbox(thread, victim, priority, filter, work);
}

/* Searches every thread state for high- or low-priority work, if that priority's hint is set. If
 * there is none, it does step 2 of submit.h. */
static bool search_hinted(struct thread_state *thread, enum priority priority,
                          const struct work_filter *filter, struct work *work) {
    struct scheduler *scheduler = thread->scheduler;
    if (LIKELY(load_relaxed(&scheduler->non_empty[priority]) != HINT_NON_EMPTY))
        return false;
    if (deque_pop_owner(&thread->deques[priority], filter, work))
        return true;
    const uint32_t count = load_acquire(&scheduler->state_count);
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t index = (thread->victim + step) % count;
        if (search_queues(thread, registry_at(scheduler, index), priority, filter, work)) {
            thread->victim = index;
            return true;
        }
    }
    if (filter)
        return false;
    store_relaxed(&scheduler->non_empty[priority], HINT_EMPTY);
    /* Pairs with the fence in submit_set_hint. */
    fence_full();
    if (registry_has_work_of(scheduler, priority))
        store_relaxed(&scheduler->non_empty[priority], HINT_NON_EMPTY);
    return false;
}

/* Steps 6 to 9 of forks.h. A thief times one victim at a time, and publishes that victim's forks if
 * its indices have not changed for FORCE_PUBLISH_AFTER_NS. */
static void search_request_forks(struct thread_state *thread, struct thread_state *victim,
                                 uint64_t indices) {
    struct forks *forks = &victim->forks;
    if (!load_relaxed(&forks->request))
        store_relaxed(&forks->request, 1);
    if (load_relaxed(&forks->depth) <= indices_split(indices) || !thread->scheduler->has_barrier)
        return;
    const uint64_t now = clock_rough_ns();
    const bool is_watched = thread->fork_watch.victim == victim;
    const bool is_overdue = now - thread->fork_watch.since > FORCE_PUBLISH_AFTER_NS;
    if (is_watched && thread->fork_watch.indices == indices) {
        if (is_overdue)
            forks_force_publish(forks, indices);
    } else if (is_watched ||
               now - thread->fork_watch.since > (uint64_t)2 * FORCE_PUBLISH_AFTER_NS) {
        thread->fork_watch.victim = victim;
        thread->fork_watch.indices = indices;
        thread->fork_watch.since = now;
    }
}

/* Succeeds only if the victim's indices still equal `indices`. So whatever the caller has read
 * about the victim since it read them, such as fork_owner, applies to the stolen fork. */
static bool search_take_fork(struct thread_state *thread, struct thread_state *victim,
                             uint64_t indices, struct find *find) {
    if (indices_top(indices) == indices_split(indices)) {
        search_request_forks(thread, victim, indices);
        return false;
    }
    prefetch_to_write(&victim->forks.slots[indices_top(indices)]);
    find->fork = forks_steal(&victim->forks, indices);
    return search_count(thread, victim, find->fork ? TAKE_GOT : TAKE_LOST);
}

static bool search_forks(struct thread_state *thread, struct thread_state *victim,
                         const struct work_filter *filter, struct find *find) {
    if (victim == thread)
        return false;
    const uint64_t indices = load_acquire(&victim->forks.indices);
    const bool has_any = load_relaxed(&victim->forks.depth) > indices_top(indices);
    /* The victim writes fork_owner's cache line often, so read it only if there is a fork. */
    find->work = (struct work){0, NULL, has_any ? load_relaxed(&victim->fork_owner) : NULL};
    if (!has_any) {
        if (!filter)
            search_request_forks(thread, victim, indices);
        return false;
    }
    return work_is_accepted(filter, &find->work) && search_take_fork(thread, victim, indices, find);
}

bool search_thief(struct thread_state *thread, const struct fork *stolen, struct find *find) {
    struct thread_state *thief = load_acquire(&stolen->thief);
    if (!thief)
        return false;
    *find = (struct find){.work.owner = load_relaxed(&thread->fork_owner)};
    const uint64_t indices = load_acquire(&thief->forks.indices);
    return indices_top(indices) >= load_relaxed(&stolen->thief_depth) &&
           !sleeper_events(&stolen->done) && search_take_fork(thread, thief, indices, find);
}

static bool search_intrusive_jobs(struct thread_state *thread, struct find *find) {
    if (LIKELY(!load_relaxed(&thread->scheduler->intrusive_jobs)))
        return false;
    find->intrusive_job = intrusive_job_take(thread->scheduler);
    return find->intrusive_job != NULL;
}

bool search_once(struct thread_state *thread, const struct work_filter *filter, struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    ASSERT(thread_state_is_own(thread));
    find->fork = NULL;
    find->intrusive_job = NULL;
    if (search_hinted(thread, PRIORITY_HIGH, filter, &find->work)) {
        thread->high_streak++;
        return true;
    }
    thread->high_streak = 0;
    if (deque_pop_owner(&thread->deques[PRIORITY_NORMAL], filter, &find->work) ||
        search_inbox(thread, thread, PRIORITY_NORMAL, filter, &find->work) ||
        (!filter && search_intrusive_jobs(thread, find)))
        return true;
    /* Low-priority work may start only when no thread has normal work, so search them all. */
    const uint32_t count = load_acquire(&scheduler->state_count);
    const bool has_low = load_relaxed(&scheduler->non_empty[PRIORITY_LOW]) == HINT_NON_EMPTY;
    const uint32_t looks = has_low || count < VICTIMS_PER_SEARCH ? count : VICTIMS_PER_SEARCH;
    for (uint32_t look = 0; look < looks; look++, thread->victim++) {
        if (thread->victim >= count)
            thread->victim = 0;
        struct thread_state *victim = registry_at(scheduler, thread->victim);
        if ((victim != thread || filter) &&
            (search_forks(thread, victim, filter, find) ||
             search_queues(thread, victim, PRIORITY_NORMAL, filter, &find->work)))
            return true;
    }
    return has_low && search_hinted(thread, PRIORITY_LOW, filter, &find->work);
}

static bool search_oldest(struct thread_state *thread, enum priority priority, uint32_t first,
                          uint32_t victims, struct work *work) {
    const uint32_t count = load_acquire(&thread->scheduler->state_count);
    for (uint32_t step = 0; step < victims && step < count; step++) {
        struct thread_state *victim = registry_at(thread->scheduler, (first + step) % count);
        /* Owners work through their own normal deques, so only the first of those is tried. */
        const bool deque_too = step == 0 || priority != PRIORITY_NORMAL;
        if ((deque_too && first / count % 2 &&
             search_deque(thread, victim, priority, NULL, work)) ||
            search_inbox(thread, victim, priority, NULL, work) ||
            (deque_too && search_deque(thread, victim, priority, NULL, work)))
            return true;
    }
    return false;
}

/* The priorities take turns, and so do the thread states at which the search begins. */
bool search_fairly(struct thread_state *thread, struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    find->fork = NULL;
    find->intrusive_job = NULL;
    if (load_relaxed(&scheduler->non_empty[PRIORITY_HIGH]) == HINT_NON_EMPTY &&
        thread->high_streak < HIGH_STREAK_LIMIT)
        return false;
    const uint32_t turn = thread->fair_turn++;
    const enum priority priority = (enum priority)(turn % PRIORITIES);
    if (priority != PRIORITY_NORMAL)
        return load_relaxed(&scheduler->non_empty[priority]) == HINT_NON_EMPTY &&
               search_oldest(thread, priority, turn / PRIORITIES, UINT32_MAX, &find->work);
    /* Keep last_segment: continuing from the new segment would starve the current one. */
    struct inbox_segment *source = thread->last_segment;
    const bool found =
        search_intrusive_jobs(thread, find) ||
        search_oldest(thread, priority, turn / PRIORITIES, VICTIMS_PER_SEARCH, &find->work);
    thread->last_segment = source;
    return found;
}

bool search_dig(struct thread_state *thread, const struct work_filter *filter, struct work *work) {
    struct inbox *inbox = &thread->inboxes[PRIORITY_NORMAL];
    struct inbox_segment *source;
    if (thread->is_worker || !inbox_holds_owner(inbox, filter))
        return false;
    /* Thieves try the top of the deque before the inbox, so moved items keep their order. */
    while (deque_make_room(&thread->deques[PRIORITY_NORMAL]) &&
           inbox_take(inbox, NULL, 0, &source, work) == TAKE_GOT) {
        if (work_is_accepted(filter, work))
            return true;
        submit_work(thread, *work, PRIORITY_NORMAL, NEWEST_FIRST);
    }
    return false;
}

static void find_run_fork(struct thread_state *thread, struct fork *fork) {
    prefetch_to_read(fork->arg);
    store_relaxed(&fork->thief_depth, load_relaxed(&thread->forks.depth));
    store_release(&fork->thief, thread);
    thread->scheduler->client->run_fork(thread, fork);
    sleeper_signal(&fork->done);
}

void find_run(struct thread_state *thread, const struct find *find) {
    if (find->fork)
        find_run_fork(thread, find->fork);
    else if (find->intrusive_job)
        thread->scheduler->client->run_intrusive_job(find->intrusive_job);
    else
        thread->scheduler->client->run_work(thread, &find->work);
}

void search_sweep(struct thread_state *thread, enum priority priority,
                  const struct work_filter *filter) {
    struct work work;
    struct inbox_segment *source;
    while (deque_pop_owner(&thread->deques[priority], filter, &work)) {
    }
    while (inbox_take(&thread->inboxes[priority], filter, 0, &source, &work) == TAKE_GOT) {
    }
}
