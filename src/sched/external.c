/* An external thread finds its thread state in a small thread-local cache, or else in a hash table
 * of the scheduler. So it allocates nothing that could outlive the pool. When it exits, it gives up
 * its thread state in each scheduler that is still alive. */
#include "sched/external.h"

#include "sched/registry.h"

static struct os_mutex live_lock = OS_MUTEX_INIT; /* protects the variables below */
static struct list live_schedulers = {&live_schedulers, &live_schedulers};
static uint64_t schedulers_made;
static struct os_exit_hook exit_hook;
static enum { EXIT_HOOK_NOT_MADE, EXIT_HOOK_MADE, EXIT_HOOK_UNLOADED } exit_hook_state;
static int on_fork_error;

static void live_lock_acquire(void) {
    os_mutex_lock(&live_lock);
}

static void live_lock_release(void) {
    os_mutex_unlock(&live_lock);
}

static struct hlist_node **external_bucket(struct scheduler *scheduler) {
    const uint64_t hash = (uint64_t)os_thread_identity() * UINT64_C(0x9E3779B97F4A7C15);
    return &scheduler->external_threads[(hash >> 32) % EXTERNAL_BUCKETS];
}

static struct thread_state *external_find(struct scheduler *scheduler) {
    ASSERT(os_mutex_is_held(&live_lock));
    for (struct hlist_node *node = *external_bucket(scheduler); node; node = node->next) {
        struct thread_state *thread = CONTAINER_OF(node, struct thread_state, in_external_threads);
        if (thread_state_is_own(thread))
            return thread;
    }
    return NULL;
}

static void external_exits(void) {
    live_lock_acquire();
    for (struct list *at = live_schedulers.next; at != &live_schedulers; at = at->next) {
        struct thread_state *thread =
            external_find(CONTAINER_OF(at, struct scheduler, in_live_schedulers));
        if (thread) {
            hlist_remove(&thread->in_external_threads);
            registry_unregister(thread);
        }
    }
    live_lock_release();
    own_states = (struct thread_lookup){0};
}

/* A child process has none of the pool threads, so it treats inherited schedulers as destroyed. */
static void forget_after_fork(void) {
    list_init(&live_schedulers);
    own_states = (struct thread_lookup){0};
    live_lock_release();
}

/* A thread must not run external_exits once the library has been unloaded. A later destructor of
 * the program may still use pools: a thread that exits then keeps its thread states. */
RUNS_AT_UNLOAD(external_unload) {
    live_lock_acquire();
    if (exit_hook_state == EXIT_HOOK_MADE)
        os_exit_hook_destroy(&exit_hook);
    exit_hook_state = EXIT_HOOK_UNLOADED;
    live_lock_release();
}

/* A fork() in progress ignores handlers added later, so add them before the lock is first used. */
RUNS_AT_LOAD static void external_load(void) {
    on_fork_error = os_on_fork(live_lock_acquire, live_lock_release, forget_after_fork);
}

static int external_make_exit_hook(void) {
    const int error =
        on_fork_error ? on_fork_error : os_exit_hook_create(&exit_hook, external_exits);
    if (!error)
        exit_hook_state = EXIT_HOOK_MADE;
    return error;
}

int external_add_scheduler(struct scheduler *scheduler) {
    live_lock_acquire();
    const int error = exit_hook_state == EXIT_HOOK_NOT_MADE ? external_make_exit_hook() : 0;
    store_relaxed(&scheduler->id, ++schedulers_made);
    list_append(&live_schedulers, &scheduler->in_live_schedulers);
    live_lock_release();
    return error;
}

void external_remove_scheduler(struct scheduler *scheduler) {
    live_lock_acquire();
    list_remove(&scheduler->in_live_schedulers);
    for (size_t bucket = 0; bucket < EXTERNAL_BUCKETS; bucket++)
        scheduler->external_threads[bucket] = NULL;
    /* With a new id, no thread's cache matches the scheduler again. */
    store_relaxed(&scheduler->id, ++schedulers_made);
    live_lock_release();
}

static struct thread_state *external_register(struct scheduler *scheduler) {
    struct thread_state *thread = registry_register(scheduler, false);
    if (!thread)
        return NULL;
    thread_state_bind(thread);
    os_thread_keep_room_for_handlers();
    live_lock_acquire();
    const bool is_armed = exit_hook_state == EXIT_HOOK_UNLOADED || os_exit_hook_arm(&exit_hook);
    if (is_armed)
        hlist_push(external_bucket(scheduler), &thread->in_external_threads);
    live_lock_release();
    if (is_armed)
        return thread;
    registry_unregister(thread);
    return NULL;
}

/* The scheduler's entry in the calling thread's cache. A new entry replaces the oldest. */
static struct cached_state *external_cached(struct scheduler *scheduler, uint64_t id) {
    struct cached_state *cache = own_states.cache;
    for (size_t index = 0; index < CACHED_STATES; index++)
        if (cache[index].scheduler_id == id)
            return &cache[index];
    for (size_t index = CACHED_STATES - 1; index > 0; index--)
        cache[index] = cache[index - 1];
    live_lock_acquire();
    cache[0] = (struct cached_state){id, external_find(scheduler)};
    live_lock_release();
    return &cache[0];
}

struct thread_state *thread_state_look_up(struct scheduler *scheduler, bool may_register) {
    const uint64_t id = load_relaxed(&scheduler->id);
    struct thread_state *thread = own_states.pool_thread;
    if (!thread || thread->scheduler != scheduler)
        thread = external_cached(scheduler, id)->thread;
    /* Registering calls the user's allocator, which may use another pool and so change the cache.
     */
    if (!thread && may_register && (thread = external_register(scheduler)))
        external_cached(scheduler, id)->thread = thread;
    if (thread) {
        own_states.recent_id = id;
        own_states.recent = thread;
    }
    return thread;
}
