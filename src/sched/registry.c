#include "sched/registry.h"

#include "base/memory.h"
#include "base/testing.h"
#include "sched/lent_stack.h"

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

static void thread_state_free(struct thread_state *thread) {
    const struct scheduler *scheduler = thread->scheduler;
    for (size_t priority = 0; priority < PRIORITIES; priority++) {
        deque_destroy(&thread->deques[priority]);
        inbox_destroy(&thread->inboxes[priority]);
    }
    lent_stack_destroy(thread);
    if (thread->index % 64 == 0)
        memory_free_lines(scheduler->allocator, thread->masks, sizeof *thread->masks);
    memory_free_lines(scheduler->allocator, thread, scheduler->client->thread_state_size);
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
    thread->masks = index % 64 ? registry_at(scheduler, index - 1)->masks
                               : memory_alloc_lines(scheduler->allocator, sizeof *thread->masks);
    thread->rng = (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t priority = 0; priority < PRIORITIES; priority++) {
        deque_init(&thread->deques[priority], scheduler->allocator, counter_origin());
        inbox_init(&thread->inboxes[priority], scheduler->allocator, counter_origin());
    }
    /* Any thread may come to push, and a pool that has warmed up should not allocate then. */
    if (!thread->masks || !deque_make_room(&thread->deques[PRIORITY_NORMAL])) {
        thread_state_free(thread);
        return NULL;
    }
    store_relaxed(&thread->forks.indices, counter_origin() << 3 * INDEX_BITS);
    scheduler->client->prepare(thread);
    struct registry *registry = load_relaxed(&scheduler->registry);
    store_relaxed(&registry->states[index], thread);
    store_release(&scheduler->states_made, index + 1);
    return thread;
}

/* The first listed thread state from `index` up to `end`, or NULL. */
static struct thread_state *registry_find_listed(const struct scheduler *scheduler, uint32_t index,
                                                 uint32_t end) {
    for (; index < end; index += 64 - index % 64) {
        const struct state_masks *masks = registry_at(scheduler, index - index % 64)->masks;
        const uint64_t listed = load_acquire(&masks->listed) >> index % 64;
        if (listed) {
            index += count_trailing_zeros(listed);
            return index < end ? registry_at(scheduler, index) : NULL;
        }
    }
    return NULL;
}

struct thread_state *registry_next(const struct scheduler *scheduler, struct listed_walk *walk) {
    const uint32_t made = load_acquire(&scheduler->states_made);
    struct thread_state *thread = NULL;
    if (!walk->has_wrapped)
        thread = registry_find_listed(scheduler, walk->first + walk->passed, made);
    if (!thread && !walk->has_wrapped)
        *walk = (struct listed_walk){.first = walk->first, .has_wrapped = true};
    if (!thread)
        thread =
            registry_find_listed(scheduler, walk->passed, walk->first < made ? walk->first : made);
    if (thread)
        walk->passed = thread->index + 1 - (walk->has_wrapped ? 0 : walk->first);
    return thread;
}

/* One thread at a time changes a thread state's bit: its owner, or the holder of registry_lock. */
static void registry_set_listed(struct thread_state *thread, bool is_listed) {
    const uint64_t bit = thread_state_bit(thread);
    if (((load_relaxed(&thread->masks->listed) & bit) != 0) != is_listed)
        fetch_add(&thread->masks->listed, is_listed ? bit : 0 - bit);
}

static void registry_list(struct thread_state *thread) {
    registry_set_listed(thread, true);
    /* Step 8 of idle.h passes over a thread state that is not listed. */
    if (!load_relaxed(&thread->forks.request))
        store_relaxed(&thread->forks.request, 1);
}

static struct thread_state *registry_take_free(struct scheduler *scheduler) {
    for (uint32_t first = 0; first < load_relaxed(&scheduler->states_made); first += 64) {
        struct state_masks *masks = registry_at(scheduler, first)->masks;
        if (masks->free) {
            const uint32_t index = first + count_trailing_zeros(masks->free);
            masks->free &= masks->free - 1;
            return registry_at(scheduler, index);
        }
    }
    return NULL;
}

struct thread_state *registry_register(struct scheduler *scheduler, bool is_worker) {
    os_mutex_lock(&scheduler->registry_lock);
    struct thread_state *thread = registry_take_free(scheduler);
    if (!thread)
        thread = registry_add(scheduler);
    if (thread) {
        thread->is_worker = is_worker;
        store_relaxed(&thread->may_unlist, 0);
        registry_list(thread);
    }
    os_mutex_unlock(&scheduler->registry_lock);
    return thread;
}

bool thread_state_has_queued(struct thread_state *thread, enum priority priority) {
    return !deque_looks_empty(&thread->deques[priority]) ||
           !inbox_looks_empty(&thread->inboxes[priority]);
}

static bool thread_state_is_empty(struct thread_state *thread) {
    return forks_look_empty(&thread->forks) && !thread_state_has_queued(thread, PRIORITY_NORMAL) &&
           !thread_state_has_queued(thread, PRIORITY_HIGH) &&
           !thread_state_has_queued(thread, PRIORITY_LOW);
}

void registry_begin_sleep(struct thread_state *thread) {
    if (thread_state_is_empty(thread))
        registry_set_listed(thread, false);
    else
        store_release(&thread->may_unlist, 1);
}

void registry_end_sleep(struct thread_state *thread) {
    if (load_relaxed(&thread->may_unlist)) {
        os_mutex_lock(&thread->scheduler->registry_lock);
        store_relaxed(&thread->may_unlist, 0);
        os_mutex_unlock(&thread->scheduler->registry_lock);
    }
    registry_list(thread);
}

void registry_unregister(struct thread_state *thread) {
    os_mutex_lock(&thread->scheduler->registry_lock);
    ASSERT(!(thread->masks->free & thread_state_bit(thread)));
    /* A worker exits only when the pool stops. A thread that starts then must not get its index. */
    if (!thread->is_worker || thread->index >= thread->scheduler->workers)
        thread->masks->free |= thread_state_bit(thread);
    thread->owner = 0;
    registry_begin_sleep(thread);
    os_mutex_unlock(&thread->scheduler->registry_lock);
}

void registry_unlist_if_unused(struct thread_state *victim) {
    struct os_mutex *lock = &victim->scheduler->registry_lock;
    if (LIKELY(!load_relaxed(&victim->may_unlist)) || !os_mutex_try_lock(lock))
        return;
    /* Pairs with the release in registry_begin_sleep, so every push of the owner is seen. */
    if (load_acquire(&victim->may_unlist) && thread_state_is_empty(victim))
        registry_set_listed(victim, false);
    os_mutex_unlock(lock);
}

static void registry_raise_hint(struct scheduler *scheduler, enum priority priority) {
    if (!registry_is_hinted(scheduler, priority))
        store_relaxed(&scheduler->non_empty[priority], HINT_NON_EMPTY);
}

void registry_set_hint(struct scheduler *scheduler, enum priority priority) {
    /* Step 4. Pairs with the fence of step 5. */
    fence_full();
    registry_raise_hint(scheduler, priority);
}

static bool thread_state_has_fork(const struct thread_state *thread, enum priority priority) {
    const struct forks *forks = &thread->forks;
    return !forks_look_empty(forks) &&
           forks_next_priority(forks, load_relaxed(&forks->indices)) == priority;
}

void registry_clear_hint(struct scheduler *scheduler, enum priority priority) {
    store_relaxed(&scheduler->non_empty[priority], HINT_EMPTY);
    /* Step 5. Pairs with the fence of step 4. */
    fence_full();
    struct listed_walk walk = {0};
    for (struct thread_state *thread; (thread = registry_next(scheduler, &walk));)
        if (thread_state_has_queued(thread, priority) || thread_state_has_fork(thread, priority)) {
            registry_raise_hint(scheduler, priority);
            return;
        }
}

/* The hint may be clear while the thread in step 5 is preempted, so the queues are checked even
 * then. */
static bool thread_state_has_hinted(struct thread_state *thread, enum priority priority) {
    struct scheduler *scheduler = thread->scheduler;
    if (load_relaxed(&scheduler->non_empty[priority]) == HINT_NEVER_USED ||
        !thread_state_has_queued(thread, priority))
        return false;
    registry_raise_hint(scheduler, priority);
    return true;
}

bool registry_has_work(struct scheduler *scheduler) {
    if (load_acquire(&scheduler->intrusive_count) ||
        load_acquire(&scheduler->preempted_count[PRIORITY_NORMAL]) ||
        load_acquire(&scheduler->preempted_count[PRIORITY_LOW]))
        return true;
    struct listed_walk walk = {0};
    for (struct thread_state *thread; (thread = registry_next(scheduler, &walk));) {
        if (thread_state_has_queued(thread, PRIORITY_NORMAL) || !forks_look_empty(&thread->forks) ||
            thread_state_has_hinted(thread, PRIORITY_HIGH) ||
            thread_state_has_hinted(thread, PRIORITY_LOW))
            return true;
        registry_unlist_if_unused(thread);
    }
    return false;
}

uint64_t registry_total(const struct scheduler *scheduler, enum thread_counter counter) {
    uint64_t total = 0;
    for (uint32_t index = load_acquire(&scheduler->states_made); index--;)
        total += load_relaxed(&registry_at(scheduler, index)->counters[counter]);
    return total;
}

void registry_destroy(struct scheduler *scheduler) {
    for (uint32_t index = 0; index < load_relaxed(&scheduler->states_made); index++) {
        scheduler->client->dispose(registry_at(scheduler, index));
        thread_state_free(registry_at(scheduler, index));
    }
    for (struct registry *registry = load_relaxed(&scheduler->registry); registry;) {
        struct registry *older = registry->older;
        memory_free_lines(scheduler->allocator, registry, registry_size(registry->capacity));
        registry = older;
    }
}
