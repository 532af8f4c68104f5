#include "sched/search.h"

#include "base/clock.h"
#include "sched/registry.h"
#include "sched/submit.h"

enum {
    VICTIMS_PER_LOOK = 4,
    HIGH_FLOOD = 32,
    FORCE_PUBLISH_AFTER_NS = 10000, /* a few times what the barrier costs its victim */
    LONGEST_PAUSE_NS = 400,
};

static uint64_t search_random(struct thread_state *thread) {
    thread->rng = thread->rng * UINT64_C(6364136223846793005) + 1;
    return thread->rng >> 33;
}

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
            inbox_take(&victim->inboxes[priority], filter, search_random(thread), &source, work);
    } while (!search_count(thread, victim, outcome) && outcome == TAKE_LOST);
    if (outcome == TAKE_GOT && priority == PRIORITY_NORMAL)
        thread->source = source;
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

/* High and low work is rare, so it is looked for only while a flag is up, and then everywhere. */
static bool search_flagged(struct thread_state *thread, enum priority priority,
                           const struct work_filter *filter, struct work *work) {
    struct scheduler *scheduler = thread->scheduler;
    if (LIKELY(load_relaxed(&scheduler->may_have[priority]) != MAY_HAVE))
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
    store_relaxed(&scheduler->may_have[priority], HAS_NONE);
    /* Pairs with the fence in submit_flag_priority. */
    fence_full();
    if (registry_has_work_of(scheduler, priority))
        store_relaxed(&scheduler->may_have[priority], MAY_HAVE);
    return false;
}

/* Asks for the victim's forks, and pries them open if it has not answered for a while. */
static void search_ask_for_forks(struct thread_state *thread, struct thread_state *victim,
                                 uint64_t indices) {
    struct forks *forks = &victim->forks;
    if (!load_relaxed(&forks->request))
        store_relaxed(&forks->request, 1);
    if (load_relaxed(&forks->depth) <= indices_split(indices) || !thread->scheduler->has_barrier)
        return;
    const uint64_t now = clock_rough_ns();
    const bool is_watched = thread->watch.victim == victim;
    const bool is_overdue = now - thread->watch.since > FORCE_PUBLISH_AFTER_NS;
    if (is_watched && thread->watch.indices == indices) {
        if (is_overdue)
            forks_force_publish(forks, indices);
    } else if (is_watched || now - thread->watch.since > (uint64_t)2 * FORCE_PUBLISH_AFTER_NS) {
        thread->watch.victim = victim;
        thread->watch.indices = indices;
        thread->watch.since = now;
    }
}

/* What the caller has learnt about the victim since it read `indices` holds if this succeeds. */
static bool search_take_fork(struct thread_state *thread, struct thread_state *victim,
                             uint64_t indices, struct find *find) {
    if (indices_top(indices) == indices_split(indices)) {
        search_ask_for_forks(thread, victim, indices);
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
    /* The subject's line is busy, so it is read only when there is something to take. */
    find->work = (struct work){0, NULL, has_any ? load_relaxed(&victim->subject) : NULL};
    if (!has_any) {
        if (!filter)
            search_ask_for_forks(thread, victim, indices);
        return false;
    }
    return work_is_accepted(filter, &find->work) && search_take_fork(thread, victim, indices, find);
}

bool search_behind(struct thread_state *thread, const struct fork *stolen, struct find *find) {
    struct thread_state *thief = load_acquire(&stolen->thief);
    if (!thief)
        return false;
    *find = (struct find){.work.owner = load_relaxed(&thread->subject)};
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
    find->fork = NULL;
    find->intrusive_job = NULL;
    if (search_flagged(thread, PRIORITY_HIGH, filter, &find->work)) {
        thread->high_streak++;
        return true;
    }
    thread->high_streak = 0;
    if (deque_pop_owner(&thread->deques[PRIORITY_NORMAL], filter, &find->work) ||
        search_inbox(thread, thread, PRIORITY_NORMAL, filter, &find->work) ||
        (!filter && search_intrusive_jobs(thread, find)))
        return true;
    /* Low work may start only once there is no normal work anywhere. */
    const uint32_t count = load_acquire(&scheduler->state_count);
    const bool has_low = load_relaxed(&scheduler->may_have[PRIORITY_LOW]) == MAY_HAVE;
    const uint32_t looks = has_low || count < VICTIMS_PER_LOOK ? count : VICTIMS_PER_LOOK;
    for (uint32_t look = 0; look < looks; look++, thread->victim++) {
        if (thread->victim >= count)
            thread->victim = 0;
        struct thread_state *victim = registry_at(scheduler, thread->victim);
        if ((victim != thread || filter) &&
            (search_forks(thread, victim, filter, find) ||
             search_queues(thread, victim, PRIORITY_NORMAL, filter, &find->work)))
            return true;
    }
    return has_low && search_flagged(thread, PRIORITY_LOW, filter, &find->work);
}

static bool search_oldest(struct thread_state *thread, enum priority priority, uint32_t first,
                          uint32_t victims, struct work *work) {
    const uint32_t count = load_acquire(&thread->scheduler->state_count);
    for (uint32_t step = 0; step < victims && step < count; step++) {
        struct thread_state *victim = registry_at(thread->scheduler, (first + step) % count);
        /* Other threads' normal deques are theirs to work through, as a rule. */
        const bool deque_too = step == 0 || priority != PRIORITY_NORMAL;
        if ((deque_too && first / count % 2 &&
             search_deque(thread, victim, priority, NULL, work)) ||
            search_inbox(thread, victim, priority, NULL, work) ||
            (deque_too && search_deque(thread, victim, priority, NULL, work)))
            return true;
    }
    return false;
}

/* The urgencies take turns, and so do the thread states that each look begins at. */
bool search_fairly(struct thread_state *thread, struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    find->fork = NULL;
    find->intrusive_job = NULL;
    if (load_relaxed(&scheduler->may_have[PRIORITY_HIGH]) == MAY_HAVE &&
        thread->high_streak < HIGH_FLOOD)
        return false;
    const uint32_t turn = thread->fair_turn++;
    const enum priority priority = (enum priority)(turn % PRIORITIES);
    if (priority != PRIORITY_NORMAL)
        return load_relaxed(&scheduler->may_have[priority]) == MAY_HAVE &&
               search_oldest(thread, priority, turn / PRIORITIES, UINT32_MAX, &find->work);
    /* Going on from another segment would starve the one that we came from. */
    struct inbox_segment *source = thread->source;
    const bool found =
        search_intrusive_jobs(thread, find) ||
        search_oldest(thread, priority, turn / PRIORITIES, VICTIMS_PER_LOOK, &find->work);
    thread->source = source;
    return found;
}

bool search_dig(struct thread_state *thread, const struct work_filter *filter, struct work *work) {
    struct inbox *inbox = &thread->inboxes[PRIORITY_NORMAL];
    struct inbox_segment *source;
    if (thread->is_worker || !inbox_holds_owner(inbox, filter))
        return false;
    /* Thieves take from a deque's top before they look at the inbox, so the order holds. */
    while (deque_make_room(&thread->deques[PRIORITY_NORMAL]) &&
           inbox_take(inbox, NULL, 0, &source, work) == TAKE_GOT) {
        if (work_is_accepted(filter, work))
            return true;
        submit_work(thread, *work, PRIORITY_NORMAL, NEWEST_FIRST);
    }
    return false;
}

static void find_run_fork(struct thread_state *thread, struct fork *fork) {
    __builtin_prefetch(fork->arg);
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

bool search_spin(const struct scheduler *scheduler, uint64_t began, uint64_t longest) {
    const uint64_t now = clock_rough_ns();
    const uint64_t spent = now - began;
    /* With one CPU, whatever we wait for cannot happen while we spin. */
    if (spent > longest || scheduler->cpus == 1)
        return false;
    const uint64_t pause = spent / 16 < LONGEST_PAUSE_NS ? spent / 16 : LONGEST_PAUSE_NS;
    do {
        spin_pause();
    } while (pause > 40 && clock_rough_ns() - now < pause);
    return true;
}
