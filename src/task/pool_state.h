/* The pool, as the layers above the scheduler see it. */
#ifndef BOBBIN_TASK_POOL_STATE_H
#define BOBBIN_TASK_POOL_STATE_H

#include "base/hash_set.h"
#include "base/heap.h"
#include "sched/blocking.h"
#include "task/record.h"
#include "task/waiter.h"

/* The timers that are running; see task/timers.h. */
struct timers {
    struct service_thread thread;
    struct os_mutex lock; /* protects the fields below */
    struct heap heap;
    struct list overflow; /* those for which the heap had no memory, in no order */
    double sleeps_until;  /* the timer thread looks at them again by this time */
};

struct bobbin_pool {
    struct scheduler scheduler;
    OWN_CACHE_LINE atomic_u32 closing; /* its destroy has begun: every task reads as cancelled */
    atomic_u32 blocking_steps, priority_steps; /* for step_run_in_order; see task/step.h */
    /* completions_run, for the step thread. */
    void (*run_completions)(struct completion_list *completions);
    OWN_CACHE_LINE atomic_u32 loops;
    /* The pool's memory outlives bobbin_pool_destroy while other pools' tasks point into it. */
    atomic_u64 references;
    atomic_u64 foreign_owners; /* edges of other pools that hold a reference to one of its tasks */
    void (*dispose)(bobbin_pool *pool); /* called when `references` reaches zero */
    struct reporter users_reporter;     /* scheduler.reporter calls this, outside any task */
    struct timers timers;
    struct trimmer trimmer;
    struct blocking_pool blocking;
    struct hlist_node in_replayed;   /* if it has a seed; see replay/replay.c */
    struct hash_set reported_cycles; /* belongs to the thread that checks for deadlocks */
    atomic_ptr watcher;              /* NULL until the first bobbin_watch; see watch/watcher.h */
    struct {                         /* under the lock in inspect/live_pools.c */
        struct hlist_node link;
        unsigned visitors;
        bool is_leaving;
    } live;
};

/* The pool that a record, a cell or a block belongs to. */
HOT_INLINE bobbin_pool *pool_of(const void *object) {
    return (bobbin_pool *)slab_of(object)->context;
}

/* For a walk that steps from one record to another, which cannot be freed during this call. If `to`
 * is in another pool, returns that pool with a reference for pool_release. Otherwise NULL. */
static inline bobbin_pool *pool_retain_if_foreign(const void *from, const void *to) {
    if (LIKELY(pool_of(to) == pool_of(from)))
        return NULL;
    fetch_add(&pool_of(to)->references, 1);
    return pool_of(to);
}

/* `pool` may be NULL. */
static inline void pool_release(bobbin_pool *pool) {
    if (pool && fetch_sub(&pool->references, UINT64_C(1)) == 1)
        pool->dispose(pool);
}

#endif
