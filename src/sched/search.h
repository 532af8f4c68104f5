/* Finds work: in a thread state's own queues, then in a few others'. */
#ifndef BOBBIN_SCHED_SEARCH_H
#define BOBBIN_SCHED_SEARCH_H

#include "sched/scheduler.h"

/* How long a thread looks for work, or waits for a wake, before it sleeps. */
enum { SPIN_NS = 50000 };

/* One of a work item, a stolen fork and an intrusive job. */
struct find {
    struct work work; /* for a fork, `code` is 0 and `owner` is its subject */
    struct fork *fork;
    struct intrusive_job *intrusive_job;
};

/* One bounded look for work that the filter accepts. Repeated, it covers every thread state. */
INTERNAL bool search_once(struct thread_state *thread, const struct work_filter *filter,
                          struct find *find);
/* Looks where a busy worker otherwise would not, so that nothing starves. */
INTERNAL bool search_fairly(struct thread_state *thread, struct find *find);
/* For the owner of a stolen fork: takes one of the forks that its thief has made in running it. */
INTERNAL bool search_behind(struct thread_state *thread, const struct fork *stolen,
                            struct find *find);
/* For a external thread, which no spare stands in for: reaches accepted work that lies behind other
 * work in its own inbox, by moving that to its deque. */
INTERNAL bool search_dig(struct thread_state *thread, const struct work_filter *filter,
                         struct work *work);
INTERNAL void find_run(struct thread_state *thread, const struct find *find);
/* Drops what the filter accepts from those ends of its own queues where it would pile up. */
INTERNAL void search_sweep(struct thread_state *thread, enum priority priority,
                           const struct work_filter *filter);
/* Pauses between two looks, for longer the longer the spin has lasted. False once it is over. */
INTERNAL bool search_spin(const struct scheduler *scheduler, uint64_t began, uint64_t longest);

/* The next item from where the last one came, unless high work may be waiting. */
HOT_INLINE bool search_nearby(struct thread_state *thread, const struct work_filter *filter,
                              struct work *work) {
    if (UNLIKELY(load_relaxed(&thread->scheduler->may_have[PRIORITY_HIGH]) == MAY_HAVE))
        return false;
    if (deque_pop_owner(&thread->deques[PRIORITY_NORMAL], filter, work))
        return true;
    if (thread->source && inbox_take_next(thread->source, filter, work) == TAKE_GOT)
        return true;
    thread->source = NULL;
    return false;
}

#endif
