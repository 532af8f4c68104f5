/* Finds work: first in the thread's own queues, then in those of a few other threads. */
#ifndef BOBBIN_SCHED_SEARCH_H
#define BOBBIN_SCHED_SEARCH_H

#include "sched/registry.h"

enum find_kind {
    FOUND_WORK,
    FOUND_FORK,
    FOUND_INTRUSIVE_JOB,
    FOUND_PREEMPTED /* the search has resumed a preempted thread, so there is nothing to run */
};

/* What a search found. */
struct find {
    enum find_kind kind;
    enum priority priority;
    struct work work; /* for a fork, `code` is 0 and `owner` is the victim's fork_owner */
    struct fork *fork;
    struct intrusive_job *intrusive_job;
    struct thread_state *victim; /* where the work item or the fork was */
};

/* One bounded search for work that the filter accepts. Repeated calls cover every thread state. */
INTERNAL bool search_once(struct thread_state *thread, const struct work_filter *filter,
                          struct find *find);
/* Searches the queues that a busy worker would otherwise never reach, so that no work starves. */
INTERNAL bool search_fairly(struct thread_state *thread, struct find *find);
/* For the owner of a stolen fork: steals a part of that fork, from its thief or from a thread that
 * stole from that thief, and so on. This is known as transitive leapfrogging. */
INTERNAL bool search_thief(struct thread_state *thread, const struct fork *stolen,
                           struct find *find);
/* Reaches accepted work that lies behind other items in the thread's own inbox, by moving those to
 * its deque. It is for an external thread, which no spare thread replaces while it waits. */
INTERNAL bool search_deep(struct thread_state *thread, const struct work_filter *filter,
                          struct work *work);
/* An estimate of how many more threads the victim of this find has work for. */
INTERNAL uint64_t find_backlog(const struct find *find);
INTERNAL void find_run(struct thread_state *thread, const struct find *find);
/* Discards accepted items from the bottom of the thread's deque and the front of its inbox. */
INTERNAL void search_sweep(struct thread_state *thread, enum priority priority,
                           const struct work_filter *filter);

/* Takes the newest item of the thread's deque, or the next one of last_segment. It takes nothing if
 * high-priority work may be queued. */
HOT_INLINE bool search_nearby(struct thread_state *thread, const struct work_filter *filter,
                              struct work *work) {
    if (registry_is_hinted(thread->scheduler, PRIORITY_HIGH))
        return false;
    if (deque_pop_owner(&thread->deques[PRIORITY_NORMAL], filter, work))
        return true;
    if (thread->last_segment && inbox_take_next(thread->last_segment, filter, work) == TAKE_GOT)
        return true;
    thread->last_segment = NULL;
    return false;
}

#endif
