#include "task/permit.h"

#include "task/handle.h"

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
    os_mutex_init(&limit->lock);
    list_init(&limit->expected);
    list_init(&limit->held);
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        list_init(&limit->queued[priority]);
    return limit;
}

/* The permits of tasks that have just ended can outlast bobbin_limit_destroy. */
static void limit_unlock_and_free_if_unused(bobbin_limit *limit) {
    const bool is_unused = limit->is_destroyed && !limit->permits;
    os_mutex_unlock(&limit->lock);
    if (is_unused) {
        os_mutex_destroy(&limit->lock);
        memory_free_lines(limit->allocator, limit, sizeof *limit);
    }
}

static bool permits_have_live_task(const struct list *permits) {
    for (const struct list *at = permits->next; at != permits; at = at->next) {
        const struct permit *permit = CONTAINER_OF(at, const struct permit, link);
        if (handle_is_live((bobbin_task){permit->task, permit->generation}))
            return true;
    }
    return false;
}

void bobbin_limit_destroy(bobbin_limit *limit) {
    if (!limit)
        return;
    os_mutex_lock(&limit->lock);
    bool is_in_use =
        permits_have_live_task(&limit->expected) || permits_have_live_task(&limit->held);
    for (size_t priority = 0; priority < PRIORITIES; priority++)
        is_in_use |= !list_is_empty(&limit->queued[priority]);
    limit->is_destroyed = !is_in_use;
    limit_unlock_and_free_if_unused(limit);
    if (is_in_use)
        fail_call(limit->pool, BOBBIN_INVALID, "bobbin_limit_destroy",
                  "a task that uses the limit has not ended, so it is left as it is");
}

static void permit_move(struct permit *permit, enum permit_stage stage) {
    bobbin_limit *limit = permit->limit;
    ASSERT(os_mutex_is_held(&limit->lock));
    list_remove(&permit->link);
    permit->stage = (uint8_t)stage;
    list_append(stage == PERMIT_QUEUED ? &limit->queued[task_priority(permit->task)]
                : stage == PERMIT_HELD ? &limit->held
                                       : &limit->expected,
                &permit->link);
}

void permit_register(struct permit *permit, struct task *task) {
    bobbin_limit *limit = permit->limit;
    permit->task = task;
    permit->generation = (uint32_t)handle_of(task).generation;
    permit->stage = PERMIT_EXPECTED;
    hlist_push(&task->waiters, &permit->waiter.link);
    os_mutex_lock(&limit->lock);
    limit->permits++;
    list_append(&limit->expected, &permit->link);
    os_mutex_unlock(&limit->lock);
}

bool permit_ask(struct permit *permit) {
    ASSERT(task_is_locked(permit->task));
    bobbin_limit *limit = permit->limit;
    os_mutex_lock(&limit->lock);
    ASSERT(permit->stage == PERMIT_EXPECTED);
    const bool is_granted = limit->available > 0;
    limit->available -= is_granted;
    permit_move(permit, is_granted ? PERMIT_HELD : PERMIT_QUEUED);
    os_mutex_unlock(&limit->lock);
    return is_granted;
}

static bool permit_move_if_queued(struct permit *permit, enum permit_stage stage) {
    ASSERT(task_is_locked(permit->task));
    os_mutex_lock(&permit->limit->lock);
    const bool is_queued = permit->stage == PERMIT_QUEUED;
    if (is_queued)
        permit_move(permit, stage);
    os_mutex_unlock(&permit->limit->lock);
    return is_queued;
}

bool permit_withdraw(struct permit *permit) {
    return permit_move_if_queued(permit, PERMIT_EXPECTED);
}

void permit_requeue(struct permit *permit) {
    permit_move_if_queued(permit, PERMIT_QUEUED);
}

static struct task *limit_pass_on_permit(bobbin_limit *limit) {
    static const enum priority order[] = {PRIORITY_HIGH, PRIORITY_NORMAL, PRIORITY_LOW};
    for (size_t index = 0; index < PRIORITIES; index++) {
        const struct list *queued = &limit->queued[order[index]];
        if (!list_is_empty(queued)) {
            struct permit *next = CONTAINER_OF(queued->next, struct permit, link);
            permit_move(next, PERMIT_HELD);
            return next->task;
        }
    }
    ASSERT(limit->available < limit->capacity);
    limit->available++;
    return NULL;
}

struct task *permit_end(struct permit *permit) {
    bobbin_limit *limit = permit->limit;
    os_mutex_lock(&limit->lock);
    ASSERT(permit->stage != PERMIT_QUEUED);
    list_remove(&permit->link);
    limit->permits--;
    struct task *next = permit->stage == PERMIT_HELD ? limit_pass_on_permit(limit) : NULL;
    limit_unlock_and_free_if_unused(limit);
    store_give(permit, STORE_CELL);
    return next;
}
