#include "sched/search.h"

#include "base/clock.h"
#include "sched/preempt.h"
#include "sched/submit.h"

enum {
    VICTIMS_PER_SEARCH = 4,
    HIGH_STREAK_LIMIT = 32,
    LONGEST_THIEF_CHAIN = 16,
    FORCE_PUBLISH_AFTER_NS = 10000, /* a few times what the barrier costs its victim */
};

static bool search_count(struct thread_state *thread, const struct thread_state *victim,
                         enum take outcome) {
    if (outcome != TAKE_NONE && victim != thread)
        count_one(&thread->counters[outcome == TAKE_GOT ? COUNT_STEALS : COUNT_FAILED_STEALS]);
    return outcome == TAKE_GOT;
}

static bool found_work(struct find *find, struct thread_state *victim, enum priority priority) {
    find->kind = FOUND_WORK;
    find->priority = priority;
    find->victim = victim;
    return true;
}

/* For a find that is in no thread state's queues. */
static bool found_other(struct find *find, enum find_kind kind) {
    find->kind = kind;
    find->priority = PRIORITY_NORMAL;
    find->work.owner = NULL;
    find->victim = NULL;
    return true;
}

/* ---- One victim ---- */

static bool search_inbox(struct thread_state *thread, struct thread_state *victim,
                         enum priority priority, const struct work_filter *filter,
                         struct find *find) {
    struct inbox_segment *source;
    enum take outcome;
    do {
        outcome = inbox_take(&victim->inboxes[priority], filter, rng_next(&thread->rng), &source,
                             &find->work);
    } while (!search_count(thread, victim, outcome) && outcome == TAKE_LOST);
    if (outcome == TAKE_GOT && priority == PRIORITY_NORMAL)
        thread->last_segment = source;
    return outcome == TAKE_GOT && found_work(find, victim, priority);
}

static bool search_deque(struct thread_state *thread, struct thread_state *victim,
                         enum priority priority, const struct work_filter *filter,
                         struct find *find) {
    const enum take outcome = deque_steal(&victim->deques[priority], filter, &find->work);
    return search_count(thread, victim, outcome) && found_work(find, victim, priority);
}

static bool search_own_deque(struct thread_state *thread, enum priority priority,
                             const struct work_filter *filter, struct find *find) {
    return deque_pop_owner(&thread->deques[priority], filter, &find->work) &&
           found_work(find, thread, priority);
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
    const uint64_t waited = now - thread->fork_watch.since;
    if (is_watched && thread->fork_watch.indices == indices) {
        if (waited <= FORCE_PUBLISH_AFTER_NS)
            return;
        forks_force_publish(forks, indices);
        /* Where one owner runs long leaves, others will. Without this each would cost a barrier. */
        idle_require_fences(thread);
    } else if (is_watched || waited > (uint64_t)2 * FORCE_PUBLISH_AFTER_NS) {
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
    find->kind = FOUND_FORK;
    find->priority = forks_next_priority(&victim->forks, indices);
    find->victim = victim;
    find->fork = forks_steal(&victim->forks, indices);
    return search_count(thread, victim, find->fork ? TAKE_GOT : TAKE_LOST);
}

/* A waiter takes accepted forks of any priority. */
static bool search_forks(struct thread_state *thread, struct thread_state *victim,
                         enum priority priority, const struct work_filter *filter,
                         struct find *find) {
    const uint64_t indices = load_acquire(&victim->forks.indices);
    const enum priority offered = forks_next_priority(&victim->forks, indices);
    if (load_relaxed(&victim->forks.depth) <= indices_top(indices)) {
        if (!filter && offered == priority)
            search_request_forks(thread, victim, indices);
        return false;
    }
    if (!filter && offered != priority) {
        if (offered != PRIORITY_NORMAL && !registry_is_hinted(thread->scheduler, offered))
            registry_set_hint(thread->scheduler, offered);
        return false;
    }
    /* The victim writes fork_owner's cache line often, so it is read only if there is a fork. */
    find->work = (struct work){0, NULL, load_relaxed(&victim->fork_owner)};
    return work_is_accepted(filter, &find->work) && search_take_fork(thread, victim, indices, find);
}

/* A stolen fork, and the state of its thief at a moment when that was still running the fork. */
struct theft {
    struct thread_state *thief;
    uint64_t indices;
    uint32_t depth; /* the thief's forks from here on are parts of the stolen one */
};

/* False if the fork has no thief yet, or is done. */
static bool theft_read(const struct fork *stolen, struct theft *theft) {
    theft->thief = load_acquire(&stolen->thief);
    if (!theft->thief)
        return false;
    theft->depth = load_acquire(&stolen->thief_depth);
    theft->indices = load_acquire(&theft->thief->forks.indices);
    return !sleeper_events(&stolen->done);
}

/* Moves on to a part that was stolen from the thief in turn. The thief may retire that part and
 * reuse its slot meanwhile. It then clears `thief` before `done`, and changes its indices before
 * the slot can be stolen again, so reading those two once more shows it. */
static bool theft_follow(struct thread_state *thread, struct theft *theft) {
    const struct theft outer = *theft;
    const struct forks *forks = &outer.thief->forks;
    const uint32_t parts = indices_top(outer.indices) - outer.depth;
    const uint64_t first = rng_next(&thread->rng);
    for (uint32_t step = 0; step < parts; step++) {
        const struct fork *part = &forks->slots[outer.depth + (first + step) % parts];
        if (theft_read(part, theft) && theft->thief != thread)
            return load_acquire(&part->thief) == theft->thief &&
                   load_relaxed(&forks->indices) == outer.indices;
    }
    return false;
}

bool search_thief(struct thread_state *thread, const struct fork *stolen, struct find *find) {
    struct theft theft;
    find->work = (struct work){0, NULL, load_relaxed(&thread->fork_owner)};
    bool is_valid = theft_read(stolen, &theft);
    for (unsigned steps = 0; is_valid && steps < LONGEST_THIEF_CHAIN; steps++) {
        if (indices_top(theft.indices) < theft.depth)
            return false;
        if (search_take_fork(thread, theft.thief, theft.indices, find))
            return true;
        is_valid = theft_follow(thread, &theft);
    }
    return false;
}

/* ---- Many victims ---- */

/* Tries up to `victims` listed thread states, and stays at the one that had work. */
static bool search_victims(struct thread_state *thread, enum priority priority, uint32_t victims,
                           const struct work_filter *filter, struct find *find) {
    struct listed_walk walk = {.first = thread->victim};
    for (struct thread_state *victim;
         victims-- && (victim = registry_next(thread->scheduler, &walk));) {
        thread->victim = victim->index;
        if ((victim != thread && search_forks(thread, victim, priority, filter, find)) ||
            search_deque(thread, victim, priority, filter, find) ||
            search_inbox(thread, victim, priority, filter, find))
            return true;
        registry_unlist_if_unused(victim);
        thread->victim++;
    }
    return false;
}

/* Searches every thread state for high- or low-priority work, if that priority's hint is set. */
static bool search_hinted(struct thread_state *thread, enum priority priority,
                          const struct work_filter *filter, struct find *find) {
    if (!registry_is_hinted(thread->scheduler, priority))
        return false;
    if (search_own_deque(thread, priority, filter, find) ||
        search_victims(thread, priority, UINT32_MAX, filter, find))
        return true;
    if (!filter)
        registry_clear_hint(thread->scheduler, priority);
    return false;
}

static bool search_intrusive_jobs(struct scheduler *scheduler, struct find *find) {
    return UNLIKELY(load_relaxed(&scheduler->intrusive_count)) &&
           (find->intrusive_job = intrusive_job_take(scheduler)) &&
           found_other(find, FOUND_INTRUSIVE_JOB);
}

static bool search_preempted(struct scheduler *scheduler, enum priority priority,
                             struct find *find) {
    return preempt_resume(scheduler, priority) && found_other(find, FOUND_PREEMPTED);
}

bool search_once(struct thread_state *thread, const struct work_filter *filter, struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    ASSERT(thread_state_is_own(thread));
    if (search_hinted(thread, PRIORITY_HIGH, filter, find)) {
        thread->high_streak++;
        return true;
    }
    thread->high_streak = 0;
    if ((!filter && search_preempted(scheduler, PRIORITY_NORMAL, find)) ||
        search_own_deque(thread, PRIORITY_NORMAL, filter, find) ||
        search_inbox(thread, thread, PRIORITY_NORMAL, filter, find) ||
        (!filter && search_intrusive_jobs(scheduler, find)))
        return true;
    if (!registry_is_hinted(scheduler, PRIORITY_LOW) &&
        !preempt_has_waiting(scheduler, PRIORITY_LOW))
        return search_victims(thread, PRIORITY_NORMAL, VICTIMS_PER_SEARCH, filter, find);
    /* Low-priority work may start only when no thread has normal work, so search them all. */
    return search_victims(thread, PRIORITY_NORMAL, UINT32_MAX, filter, find) ||
           (!filter && search_preempted(scheduler, PRIORITY_LOW, find)) ||
           search_hinted(thread, PRIORITY_LOW, filter, find);
}

/* Takes from the old end of a queue. Each call begins one thread state further on, and after each
 * round the deques and the inboxes swap places. */
static bool search_oldest(struct thread_state *thread, enum priority priority, uint32_t victims,
                          struct find *find) {
    struct fair_turn *turn = &thread->fair_turns[priority];
    struct listed_walk walk = {.first = turn->first};
    struct thread_state *victim;
    for (uint32_t step = 0; step < victims && (victim = registry_next(thread->scheduler, &walk));
         step++) {
        if (step == 0)
            *turn = (struct fair_turn){victim->index + 1, turn->deque_first != walk.has_wrapped};
        /* Owners work through their own normal deques, so only the first of those is tried. */
        const bool deque_too = step == 0 || priority != PRIORITY_NORMAL;
        if ((deque_too && turn->deque_first &&
             search_deque(thread, victim, priority, NULL, find)) ||
            search_inbox(thread, victim, priority, NULL, find) ||
            (deque_too && search_deque(thread, victim, priority, NULL, find)))
            return true;
    }
    return false;
}

/* The priorities take turns. */
bool search_fairly(struct thread_state *thread, struct find *find) {
    struct scheduler *scheduler = thread->scheduler;
    if (registry_is_hinted(scheduler, PRIORITY_HIGH) && thread->high_streak < HIGH_STREAK_LIMIT)
        return false;
    const enum priority priority = (enum priority)(thread->fair_searches++ % PRIORITIES);
    if (priority != PRIORITY_NORMAL)
        return registry_is_hinted(scheduler, priority) &&
               search_oldest(thread, priority, UINT32_MAX, find);
    /* Keep last_segment: continuing from the new segment would starve the current one. */
    struct inbox_segment *last_segment = thread->last_segment;
    const bool found = search_intrusive_jobs(scheduler, find) ||
                       search_oldest(thread, priority, VICTIMS_PER_SEARCH, find);
    thread->last_segment = last_segment;
    return found;
}

bool search_deep(struct thread_state *thread, const struct work_filter *filter, struct work *work) {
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

void search_sweep(struct thread_state *thread, enum priority priority,
                  const struct work_filter *filter) {
    struct work work;
    struct inbox_segment *source;
    while (deque_pop_owner(&thread->deques[priority], filter, &work)) {
    }
    while (inbox_take(&thread->inboxes[priority], filter, 0, &source, &work) == TAKE_GOT) {
    }
}

/* ---- Using a find ---- */

static void find_run_fork(struct thread_state *thread, struct fork *fork) {
    store_release(&fork->thief_depth, load_relaxed(&thread->forks.depth));
    store_release(&fork->thief, thread);
    thread->scheduler->client->run_fork(thread, fork);
    sleeper_signal(&fork->done);
}

uint64_t find_backlog(const struct find *find) {
    if (!find->victim)
        return 0;
    if (find->kind == FOUND_WORK)
        return deque_length(&find->victim->deques[find->priority]) +
               inbox_least_length(&find->victim->inboxes[find->priority]);
    /* In a balanced recursion, each fork holds twice the work of the next. */
    const struct forks *forks = &find->victim->forks;
    const int64_t pending =
        distance(indices_top(load_relaxed(&forks->indices)), load_relaxed(&forks->depth));
    return pending <= 0 ? 0 : pending < 16 ? (UINT64_C(2) << pending) - 2 : MOST_WORKERS;
}

void find_run(struct thread_state *thread, const struct find *find) {
    const struct saved_priority outer = forks_set_priority_owner(&thread->forks, find->priority);
    if (find->kind == FOUND_WORK)
        thread->scheduler->client->run_work(thread, &find->work);
    else if (find->kind == FOUND_FORK)
        find_run_fork(thread, find->fork);
    else if (find->kind == FOUND_INTRUSIVE_JOB)
        thread->scheduler->client->run_intrusive_job(find->intrusive_job);
    forks_restore_priority_owner(&thread->forks, outer);
}
