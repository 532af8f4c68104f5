/* The pool as tasks see it, and where their records and small attachments come from. */
#ifndef BOBBIN_TASK_STORE_H
#define BOBBIN_TASK_STORE_H

#include "sched/blocking.h"
#include "sched/external.h"
#include "task/record.h"
#include "task/timers.h"

#include <string.h>

struct bobbin_pool {
    struct scheduler scheduler;
    OWN_CACHE_LINE atomic_u32 closing; /* its destroy has begun: every task reads as cancelled */
    OWN_CACHE_LINE atomic_u32 loops;
    /* Its memory outlives its destroy while tasks of other pools have edges to its records. */
    atomic_u64 references;
    atomic_u64 foreign_owners; /* those of the edges that hold a reference */
    void (*dispose)(bobbin_pool *pool);
    struct reporter users_reporter; /* the scheduler's calls it, from outside any task */
    struct timers timers;
    struct blocking_pool blocking;
};

enum store_class { STORE_RECORD, STORE_CELL, STORE_BLOCK, STORE_CLASSES };
enum { CELL_SIZE = CACHE_LINE, BLOCK_SIZE_IN_SLAB = 4 * CACHE_LINE };

/* What a thread remembers of the parallel loops that it ran with a body. */
struct loop_memory {
    bobbin_range_fn body;
    float ns_per_item, costliest_ns;
    uint16_t tiny_streak, streak_needed;
};

enum { LOOP_MEMORIES = 32 };

/* A thread state, with what this layer keeps behind it. */
struct task_thread {
    struct thread_state base;
    /* Members of one group that have ended here, and that the group still counts. */
    struct task *deferred_group;
    uint64_t deferred_decrements;
    /* How many jobs it has spawned into one group since it last began to run one. */
    const struct task *flood_group;
    uint64_t flood_since, flood;
    struct slab_cache caches[STORE_CLASSES];
    struct loop_memory loop_memories[LOOP_MEMORIES];
};

INTERNAL void store_prepare(struct thread_state *thread);
INTERNAL void store_dispose(struct thread_state *thread);
/* Calls `visit` on every record of the pool, free or not. */
INTERNAL void store_each_record(const bobbin_pool *pool, void (*visit)(void *task, void *argument),
                                void *argument);
/* `pool` may be NULL. */
INTERNAL void pool_release(bobbin_pool *pool);

/* Reports "<caller>: <why>" to the pool, which may be NULL, and returns `status`. */
INTERNAL RARE int fail_call(const bobbin_pool *pool, int status, const char *caller,
                            const char *why);
/* The same for a call that makes an object: sets errno, and returns NULL. */
INTERNAL RARE void *fail_creation(const bobbin_pool *pool, int status, const char *caller,
                                  const char *why);
INTERNAL RARE int fail_stale(bobbin_task handle, const char *caller);
INTERNAL RARE int fail_no_memory(const bobbin_pool *pool, const char *caller);

/* Of a record, a cell or a block. */
HOT_INLINE bobbin_pool *pool_of(const void *object) {
    return (bobbin_pool *)slab_of(object)->context;
}

/* For a walk from one record to another, which cannot go meanwhile. If that is in another pool, the
 * pool is kept and returned, for pool_release. Otherwise NULL. */
static inline bobbin_pool *pool_retain_if_foreign(const void *from, const void *to) {
    if (LIKELY(pool_of(to) == pool_of(from)))
        return NULL;
    fetch_add(&pool_of(to)->references, 1);
    return pool_of(to);
}

/* NULL if there is no memory. */
HOT_INLINE struct task_thread *task_thread_in(bobbin_pool *pool) {
    return (struct task_thread *)thread_state_in(&pool->scheduler);
}

HOT_INLINE void *store_take(struct task_thread *thread, enum store_class which) {
    return thread ? slab_allocate(&thread->caches[which]) : NULL;
}

static inline void store_give(void *object, enum store_class which) {
    struct task_thread *thread =
        (struct task_thread *)thread_state_if_any(&pool_of(object)->scheduler);
    struct slab_cache *own = thread ? &thread->caches[which] : NULL;
    const bool is_home = own && slab_of(object)->home == own;
    slab_free(own, object);
    if (is_home)
        slab_note_freed(own, (struct slab_object *)object);
}

/* Fills in a record's first line, all but its state. */
HOT_INLINE void record_fill(struct task *task, enum task_kind kind, bobbin_fn fn, void *arg,
                            struct task *parent) {
    task->arg = arg;
    task->fn = fn;
    store_relaxed(&task->parent, (void *)parent_tagged(task, parent));
    task->kind = (uint8_t)kind;
    task->priority = PRIORITY_NORMAL;
    task->traits = 0;
    task->name = NULL;
    task->created_ms = 0;
}

static inline void record_free_timers(const struct task *task) {
    if (!task->timers)
        return;
    timers_unreserve(&pool_of(task)->timers);
    store_give(task->timers, STORE_CELL);
}

/* Zeroes the rest. One line at a time is a few stores, where more would be a string instruction. */
HOT_INLINE void record_clear(struct task *task) {
    memset((char *)task + CACHE_LINE, 0, CACHE_LINE);
    fence_light();
    memset((char *)task + 2 * (size_t)CACHE_LINE, 0, CACHE_LINE);
}

/* Makes a filled record a task. `state` is its phase, flags and references. */
HOT_INLINE bobbin_task record_publish(struct task *task, uint64_t state) {
    const uint64_t vacant = load_relaxed(&task->state);
    store_release(&task->state, vacant | state);
    const bobbin_task handle = {task, state_generation(vacant)};
    return handle;
}

HOT_INLINE uint64_t state_vacated(uint64_t state) {
    return (state_generation(state) + 1) * STATE_GENERATION;
}

#endif
