#include "sched/registry.h"

#include "base/memory.h"
#include "base/testing.h"

static size_t registry_size(uint32_t capacity) {
    return sizeof(struct registry) + capacity * sizeof(atomic_ptr);
}

static bool registry_make_room(struct scheduler *scheduler, uint32_t made) {
    struct registry *older = load_relaxed(&scheduler->registry);
    if (older && made < older->capacity)
        return true;
    const uint32_t capacity = older ? 2 * older->capacity : 16;
    struct registry *registry = memory_alloc_lines(scheduler->allocator, registry_size(capacity));
    if (!registry)
        return false;
    *registry = (struct registry){older, capacity, (atomic_ptr *)(void *)(registry + 1)};
    for (uint32_t index = 0; older && index < made; index++)
        store_relaxed(&registry->states[index], load_relaxed(&older->states[index]));
    store_release(&scheduler->registry, registry);
    return true;
}

static struct thread_state *registry_add(struct scheduler *scheduler) {
    const uint32_t index = load_relaxed(&scheduler->states_made);
    if (!registry_make_room(scheduler, index))
        return NULL;
    struct thread_state *thread =
        memory_alloc_lines(scheduler->allocator, scheduler->client->thread_state_size);
    if (!thread)
        return NULL;
    thread->scheduler = scheduler;
    thread->index = index;
    thread->rng = (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t priority = 0; priority < PRIORITIES; priority++) {
        deque_init(&thread->deques[priority], scheduler->allocator, counter_origin());
        inbox_init(&thread->inboxes[priority], scheduler->allocator, counter_origin());
    }
    /* Any thread may come to push, and a pool that has warmed up should not allocate then. */
    if (!deque_make_room(&thread->deques[PRIORITY_NORMAL])) {
        memory_free_lines(scheduler->allocator, thread, scheduler->client->thread_state_size);
        return NULL;
    }
    store_relaxed(&thread->forks.indices, counter_origin() << 3 * INDEX_BITS);
    scheduler->client->prepare(thread);
    struct registry *registry = load_relaxed(&scheduler->registry);
    store_relaxed(&registry->states[index], thread);
    store_release(&scheduler->states_made, index + 1);
    return thread;
}

struct thread_state *registry_register(struct scheduler *scheduler, bool is_worker) {
    os_mutex_lock(&scheduler->registry_lock);
    struct thread_state *thread = NULL;
    for (uint32_t index = 0; !thread && index < load_relaxed(&scheduler->states_made); index++)
        if (registry_at(scheduler, index)->is_free)
            thread = registry_at(scheduler, index);
    if (!thread)
        thread = registry_add(scheduler);
    if (thread) {
        thread->is_free = false;
        thread->is_worker = is_worker;
        /* Workers that parked earlier could not set the request in this thread state. */
        store_relaxed(&thread->forks.request, 1);
        if (thread->index >= load_relaxed(&scheduler->state_count))
            store_release(&scheduler->state_count, thread->index + 1);
    }
    os_mutex_unlock(&scheduler->registry_lock);
    return thread;
}

static bool thread_state_has_work_of(struct thread_state *thread, enum priority priority) {
    return !deque_looks_empty(&thread->deques[priority]) ||
           !inbox_looks_empty(&thread->inboxes[priority]);
}

static bool thread_state_is_unused(struct thread_state *thread) {
    return thread->is_free && !thread_state_has_work_of(thread, PRIORITY_NORMAL) &&
           !thread_state_has_work_of(thread, PRIORITY_HIGH) &&
           !thread_state_has_work_of(thread, PRIORITY_LOW);
}

void registry_unregister(struct thread_state *thread) {
    struct scheduler *scheduler = thread->scheduler;
    os_mutex_lock(&scheduler->registry_lock);
    ASSERT(!thread->is_free);
    thread->is_free = true;
    thread->owner = NULL;
    /* Shorten searches again after many threads have come and gone. */
    uint32_t count = load_relaxed(&scheduler->state_count);
    while (count > 1 && thread_state_is_unused(registry_at(scheduler, count - 1)))
        count--;
    store_release(&scheduler->state_count, count);
    os_mutex_unlock(&scheduler->registry_lock);
}

bool registry_has_work_of(struct scheduler *scheduler, enum priority priority) {
    const uint32_t count = load_acquire(&scheduler->state_count);
    for (uint32_t index = 0; index < count; index++) {
        struct thread_state *thread = registry_at(scheduler, index);
        if (thread_state_has_work_of(thread, priority) ||
            (priority == PRIORITY_NORMAL && !forks_look_empty(&thread->forks)))
            return true;
    }
    return false;
}

/* The hint may be clear while the thread in step 2 of submit.h is preempted, so the queues are
 * checked even then. */
static bool registry_refresh_hint(struct scheduler *scheduler, enum priority priority) {
    if (load_relaxed(&scheduler->non_empty[priority]) == HINT_NEVER_USED ||
        !registry_has_work_of(scheduler, priority))
        return false;
    store_relaxed(&scheduler->non_empty[priority], HINT_NON_EMPTY);
    return true;
}

bool registry_has_work(struct scheduler *scheduler) {
    return load_relaxed(&scheduler->intrusive_jobs) ||
           registry_has_work_of(scheduler, PRIORITY_NORMAL) ||
           registry_refresh_hint(scheduler, PRIORITY_HIGH) ||
           registry_refresh_hint(scheduler, PRIORITY_LOW);
}

uint64_t registry_total(const struct scheduler *scheduler, enum thread_counter counter) {
    uint64_t total = 0;
    for (uint32_t index = load_acquire(&scheduler->states_made); index--;)
        total += load_relaxed(&registry_at(scheduler, index)->counters[counter]);
    return total;
}

void registry_destroy(struct scheduler *scheduler) {
    for (uint32_t index = 0; index < load_relaxed(&scheduler->states_made); index++) {
        struct thread_state *thread = registry_at(scheduler, index);
        scheduler->client->dispose(thread);
        for (size_t priority = 0; priority < PRIORITIES; priority++) {
            deque_destroy(&thread->deques[priority]);
            inbox_destroy(&thread->inboxes[priority]);
        }
        memory_free_lines(scheduler->allocator, thread, scheduler->client->thread_state_size);
    }
    for (struct registry *registry = load_relaxed(&scheduler->registry); registry;) {
        struct registry *older = registry->older;
        memory_free_lines(scheduler->allocator, registry, registry_size(registry->capacity));
        registry = older;
    }
}
