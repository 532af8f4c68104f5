/* Allocates task records and their small attachments, from slabs of the calling thread. */
#ifndef BOBBIN_TASK_STORE_H
#define BOBBIN_TASK_STORE_H

#include "sched/external.h"
#include "task/pool_state.h"

#include <string.h>

/* A cell is an edge, a cancel callback, a timer or a small copy of an argument. A block is
 * a larger copy, or a step that the step thread finishes. */
enum store_class { STORE_RECORD, STORE_CELL, STORE_BLOCK, STORE_CLASSES };
enum { CELL_SIZE = CACHE_LINE, BLOCK_SIZE_IN_SLAB = 4 * CACHE_LINE };

/* The scheduler's state for one thread, followed by that of the layers above. */
struct task_thread {
    struct thread_state base;
    /* Members of this group that have ended here and are still counted; see group/group.h. */
    struct task *deferred_group;
    uint64_t deferred_decrements;
    /* `flood` jobs were spawned into this group since COUNT_JOBS had the value `flood_since`. */
    const struct task *flood_group;
    uint64_t flood_since, flood;
    struct slab_cache caches[STORE_CLASSES];
    atomic_ptr running_part; /* for the dump; see job/parts.h */
    /* Zero at first, and otherwise unknown to this layer: parallel/predictor.c keeps it. */
    uint64_t for_history[96];
};

INTERNAL void store_prepare(struct thread_state *thread);
INTERNAL void store_dispose(struct thread_state *thread);
/* Calls `visit` on every record of the pool, free or not. */
INTERNAL void store_each_record(const bobbin_pool *pool, void (*visit)(void *task, void *argument),
                                void *argument);
/* The calling thread's state in the pool. NULL if there is no memory. */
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
    if (is_home && own->is_large)
        slab_note_freed(own, (struct slab_object *)object);
}

/* Copies the `size` bytes at the task's `arg`, and points `arg` to the copy. False if there is no
 * memory. */
INTERNAL bool record_copy_arg(struct task_thread *thread, struct task *task, size_t size);
INTERNAL void record_free_copy(const struct task *task);
/* Returns the extras of a task that is locked or not yet published, and makes them if there are
 * none. NULL if there is no memory. */
INTERNAL struct task_extras *record_need_extras(struct task_thread *thread, struct task *task);

/* Fills in a record's first cache line, except for its state. */
HOT_INLINE void record_fill(struct task *task, enum task_kind kind, bobbin_fn fn, void *arg,
                            struct task *parent) {
    task->arg = arg;
    task->fn = fn;
    store_relaxed(&task->parent, (void *)parent_tagged(task, parent));
    task->kind = (uint8_t)kind;
    task->priority = PRIORITY_NORMAL;
    task->stack_log2 = 0;
    task->traits = 0;
    task->name = NULL;
    task->created_ms = 0;
}

/* Zeroes the other two cache lines. The compiler makes a few stores of each, but would make a slow
 * string instruction of both together. */
HOT_INLINE void record_clear(struct task *task) {
    memset((char *)task + CACHE_LINE, 0, CACHE_LINE);
    fence_light();
    memset((char *)task + 2 * (size_t)CACHE_LINE, 0, CACHE_LINE);
}

/* Makes a filled record a task. `state` is its phase, flags and references. */
HOT_INLINE bobbin_task record_publish(struct task *task, uint64_t state) {
    const uint64_t vacant = load_relaxed(&task->state);
    ASSERT(vacant % STATE_GENERATION == 0);
    store_release(&task->state, vacant | state);
    const bobbin_task handle = {task, state_generation(vacant)};
    return handle;
}

/* The state of the record once it is free: the next generation, so that old handles are stale. */
HOT_INLINE uint64_t state_vacated(uint64_t state) {
    return (state_generation(state) + 1) * STATE_GENERATION;
}

#endif
