#include "task/permit.h"

#include "task/error.h"

bobbin_limit *bobbin_limit_create(bobbin_pool *pool, unsigned permits) {
    static const char caller[] = "bobbin_limit_create";
    if (!pool || !permits)
        return fail_creation(pool, BOBBIN_INVALID, caller,
                             pool ? "there must be 1 or more permits" : "the pool is NULL");
    struct allocator *allocator = pool->scheduler.allocator;
    bobbin_limit *limit = memory_alloc_lines(allocator, sizeof *limit);
    if (!limit)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    limit->pool = pool;
    limit->allocator = allocator;
    limit->capacity = limit->available = permits;
    store_relaxed(&limit->references, 1);
    os_mutex_init(&limit->lock);
    list_init(&limit->held);
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        list_init(&limit->queued[priority]);
    return limit;
}

static void limit_release(bobbin_limit *limit) {
    if (fetch_sub(&limit->references, UINT64_C(1)) == 1) {
        os_mutex_destroy(&limit->lock);
        memory_free_lines(limit->allocator, limit, sizeof *limit);
    }
}

void bobbin_limit_destroy(bobbin_limit *limit) {
    if (limit && load_relaxed(&limit->live_tasks))
        fail_call(limit->pool, BOBBIN_INVALID, "bobbin_limit_destroy",
                  "a task that uses the limit has not ended, so it is left as it is");
    else if (limit)
        limit_release(limit);
}

/* `priority` matters only for PERMIT_QUEUED. */
static void permit_move(struct permit *permit, enum permit_stage stage, enum priority priority) {
    bobbin_limit *limit = permit->limit;
    ASSERT(os_mutex_is_held(&limit->lock));
    if (permit->stage != PERMIT_UNLISTED)
        list_remove(&permit->link);
    permit->stage = stage;
    if (stage != PERMIT_UNLISTED)
        list_append(stage == PERMIT_HELD ? &limit->held : &limit->queued[priority], &permit->link);
}

void permit_register(struct permit *permit, struct task *task) {
    permit->task = task;
    permit->generation = (uint32_t)handle_of(task).generation;
    permit->stage = PERMIT_UNLISTED;
    hlist_push(&task_extras(task)->urgent_waiters, &permit->waiter.link);
    fetch_add(&permit->limit->live_tasks, 1);
    fetch_add(&permit->limit->references, 1);
}

enum permit_answer permit_ask(struct permit *permit, enum lock_patience patience) {
    ASSERT(task_is_locked(permit->task));
    bobbin_limit *limit = permit->limit;
    if (!mutex_acquire(&limit->lock, patience))
        return PERMIT_GAVE_UP;
    ASSERT(permit->stage == PERMIT_UNLISTED);
    const bool is_granted = limit->available > 0;
    limit->available -= is_granted;
    permit_move(permit, is_granted ? PERMIT_HELD : PERMIT_QUEUED, task_priority(permit->task));
    os_mutex_unlock(&limit->lock);
    return is_granted ? PERMIT_YES : PERMIT_NO;
}

static enum permit_answer permit_move_if_queued(struct permit *permit, enum permit_stage stage,
                                                enum priority priority,
                                                enum lock_patience patience) {
    ASSERT(task_is_locked(permit->task));
    if (!mutex_acquire(&permit->limit->lock, patience))
        return PERMIT_GAVE_UP;
    const bool is_queued = permit->stage == PERMIT_QUEUED;
    if (is_queued)
        permit_move(permit, stage, priority);
    os_mutex_unlock(&permit->limit->lock);
    return is_queued ? PERMIT_YES : PERMIT_NO;
}

enum permit_answer permit_withdraw(struct permit *permit, enum lock_patience patience) {
    return permit_move_if_queued(permit, PERMIT_UNLISTED, PRIORITY_NORMAL, patience);
}

enum permit_answer permit_requeue(struct permit *permit, enum priority priority,
                                  enum lock_patience patience) {
    return permit_move_if_queued(permit, PERMIT_QUEUED, priority, patience);
}

static struct task *limit_pass_on_permit(bobbin_limit *limit) {
    static const enum priority order[] = {PRIORITY_HIGH, PRIORITY_NORMAL, PRIORITY_LOW};
    for (size_t index = 0; index < PRIORITIES; index++) {
        const struct list *queued = &limit->queued[order[index]];
        if (!list_is_empty(queued)) {
            struct permit *next = CONTAINER_OF(queued->next, struct permit, link);
            permit_move(next, PERMIT_HELD, order[index]);
            return next->task;
        }
    }
    ASSERT(limit->available < limit->capacity);
    limit->available++;
    return NULL;
}

/* No other thread changes the stage of a permit that is not queued. */
bool permit_end(struct permit *permit, enum lock_patience patience, struct task **next) {
    bobbin_limit *limit = permit->limit;
    ASSERT(permit->stage != PERMIT_QUEUED);
    *next = NULL;
    if (permit->stage == PERMIT_HELD) {
        if (!mutex_acquire(&limit->lock, patience))
            return false;
        list_remove(&permit->link);
        *next = limit_pass_on_permit(limit);
        os_mutex_unlock(&limit->lock);
    }
    store_give(permit, STORE_CELL);
    limit_release(limit);
    return true;
}
