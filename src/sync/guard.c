/* A mutex that owns its data, and that a coroutine waits for without blocking its frame.
 * It is never handed over: whoever is woken tries again, so a suspended coroutine holds nobody up.
 * Invariant: while anyone is queued, GUARD_WAITERS is set, and the guard is held or somebody who
 * was woken has yet to try. */
#include "base/memory.h"
#include "coroutine/state.h"
#include "sync/queue.h"

#include <bobbin/sync.h>
#include <string.h>

/* The word holds its owner's address, if it has one, and these. */
enum guard_flag {
    GUARD_WAITERS = 1,    /* changed only under the mutex */
    GUARD_STAND_BACK = 2, /* a coroutine that has missed a turn is spinning for it */
    GUARD_FLAGS = 3,
};

enum { GUARD_SPIN_NS = 2000, GUARD_INSIST_NS = 50000, GUARD_MOST_DOUBLINGS = 5 };

struct bobbin_guard {
    atomic_u64 word;
    atomic_ptr holding_thread; /* while a coroutine holds it: that coroutine's thread */
    struct hold hold;
    bobbin_pool *pool;
    pthread_mutex_t lock;
    struct wait_queue queue;
    atomic_u32 suspended; /* those queued, or woken and yet to try again */
    OWN_CACHE_LINE unsigned char data[];
};

/* A coroutine and its clean-ups are one owner. Whatever else runs on a thread is another. */
HOT_INLINE uint64_t guard_caller(const struct exec_context *context) {
    return context->kind >= CONTEXT_CLEANUP && loop_is_mine(coroutine_of(context)->loop)
               ? (uintptr_t)context
               : (uintptr_t)&thread_loops;
}

HOT_INLINE uint64_t guard_owner(uint64_t word) {
    return word & ~(uint64_t)GUARD_FLAGS;
}

/* Wakes the next to try. With `unlocking`, it lets the guard go in the same step. */
static OUT_OF_LINE void guard_wake_next(bobbin_guard *guard, bool unlocking) {
    pthread_mutex_lock(&guard->lock);
    struct queued_wait *woken =
        queue_take(&guard->queue, scheduler_has_lacked_threads(&guard->pool->scheduler), NULL);
    const uint64_t kept = (unlocking ? GUARD_FLAGS : UINT64_MAX) &
                          ~(uint64_t)(queue_is_empty(&guard->queue) ? GUARD_WAITERS : 0);
    uint64_t word = load_relaxed(&guard->word);
    while (!compare_swap(&guard->word, &word, word & kept)) {
    }
    pthread_mutex_unlock(&guard->lock);
    queue_wake(woken);
}

HOT_INLINE void guard_let_go(bobbin_guard *guard, uint64_t word) {
    while (!(word & GUARD_WAITERS))
        if (LIKELY(compare_swap(&guard->word, &word, word & GUARD_FLAGS)))
            return;
    guard_wake_next(guard, true);
}

static void guard_release_hold(struct hold *hold) {
    bobbin_guard *guard = CONTAINER_OF(hold, bobbin_guard, hold);
    hlist_remove(&hold->link);
    store_relaxed(&guard->holding_thread, NULL);
    guard_let_go(guard, load_relaxed(&guard->word));
}

HOT_INLINE void *guard_taken(bobbin_guard *guard, uint64_t caller) {
    if (caller != (uintptr_t)&thread_loops) {
        hlist_push(&coroutine_of(current_context)->holds, &guard->hold.link);
        store_relaxed(&guard->holding_thread, &thread_loops);
    }
    return guard->data;
}

/* `insists` is for the coroutine that the others stand back for. */
static bool guard_try(bobbin_guard *guard, uint64_t caller, bool insists) {
    uint64_t word = load_relaxed(&guard->word);
    while (!guard_owner(word) && (insists || !(word & GUARD_STAND_BACK)))
        if (compare_swap(&guard->word, &word, word | caller))
            return true;
    return false;
}

static bool guard_set_stand_back(bobbin_guard *guard) {
    uint64_t word = load_relaxed(&guard->word);
    while (!(word & GUARD_STAND_BACK))
        if (compare_swap(&guard->word, &word, word | GUARD_STAND_BACK))
            return true;
    return false;
}

/* A coroutine that has missed turns spins for longer each time, and makes the others stand back. */
static bool guard_spin(bobbin_guard *guard, uint64_t caller, unsigned missed) {
    const bool insists = missed && guard_set_stand_back(guard);
    const uint64_t limit =
        insists ? (uint64_t)GUARD_INSIST_NS
                      << (missed < GUARD_MOST_DOUBLINGS ? missed - 1 : GUARD_MOST_DOUBLINGS)
                : GUARD_SPIN_NS;
    const uint64_t began = clock_rough_ns();
    bool taken;
    unsigned turns = 0;
    /* Spinning cannot outlast a coroutine of this very thread. */
    while (!(taken = guard_try(guard, caller, insists)) &&
           load_relaxed(&guard->holding_thread) != &thread_loops &&
           clock_rough_ns() - began < limit)
        spin_wait(&turns);
    if (insists) {
        const uint64_t word = fetch_sub(&guard->word, (uint64_t)GUARD_STAND_BACK);
        if (!guard_owner(word) && (word & GUARD_WAITERS))
            guard_wake_next(guard, false);
    }
    return taken;
}

/* False if the guard can be had after all. */
static bool guard_enqueue(bobbin_guard *guard, struct queued_wait *waiting) {
    pthread_mutex_lock(&guard->lock);
    uint64_t word = load_relaxed(&guard->word);
    bool is_busy;
    do {
        is_busy = (word & ~(uint64_t)GUARD_WAITERS) != 0;
    } while (is_busy && !compare_swap(&guard->word, &word, word | GUARD_WAITERS));
    if (is_busy)
        queue_add(&guard->queue, waiting);
    pthread_mutex_unlock(&guard->lock);
    return is_busy;
}

static void guard_wait_abandoned(struct wait_state *wait, bool was_woken) {
    bobbin_guard *guard = CONTAINER_OF(((struct queued_wait *)wait)->queue, bobbin_guard, queue);
    if (was_woken)
        guard_wake_next(guard, false);
    fetch_sub(&guard->suspended, 1U);
}

static const char *guard_error(const bobbin_guard *guard, uint64_t caller) {
    const uint64_t owner = guard_owner(load_relaxed(&guard->word));
    if (owner == caller)
        return "the caller already holds the guard";
    if (current_context->kind == CONTEXT_COROUTINE)
        return NULL;
    if (owner == (uintptr_t)&thread_loops)
        return "this thread already holds the guard";
    if (load_relaxed(&guard->holding_thread) == &thread_loops &&
        wait_services_loops(current_context))
        own_loops_unwind_stopped();
    return load_relaxed(&guard->holding_thread) == &thread_loops
               ? "a coroutine of this thread holds the guard, and cannot run while the caller waits"
               : NULL;
}

static OUT_OF_LINE void *guard_lock_in_full(bobbin_guard *guard, uint64_t caller) {
    const bool suspends = current_context->kind == CONTEXT_COROUTINE;
    struct queued_wait waiting = {.queue = &guard->queue};
    wait_begin(&waiting.wait, queue_withdraw, guard_wait_abandoned);
    const struct wait_terms terms = {guard->pool, NEVER, (void *)WAITS_FOR_GUARD, NULL};
    for (unsigned missed = 0;; missed += suspends) {
        const char *error = guard_error(guard, caller);
        if (error) {
            fail_call(guard->pool, BOBBIN_DEADLOCK, "bobbin_lock", error);
            return NULL;
        }
        if (guard_spin(guard, caller, missed))
            return guard_taken(guard, caller);
        if (suspends && wait_check_allowed(guard->pool, "bobbin_lock"))
            return NULL;
        if (wait_services_loops(current_context))
            own_loops_unwind_stopped();
        if (guard_enqueue(guard, &waiting)) {
            fetch_add(&guard->suspended, 1);
            wait_block(&waiting.wait, &terms);
            fetch_sub(&guard->suspended, 1U);
        }
    }
}

static RARE void *guard_is_null(const char *caller) {
    fail_call(NULL, BOBBIN_INVALID, caller, "the guard is NULL");
    return NULL;
}

void *bobbin_lock(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return guard_is_null("bobbin_lock");
    wait_checkpoint(NULL);
    const uint64_t caller = guard_caller(current_context);
    uint64_t word = 0;
    return LIKELY(compare_swap(&guard->word, &word, caller)) ? guard_taken(guard, caller)
                                                             : guard_lock_in_full(guard, caller);
}

void *bobbin_try_lock(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return guard_is_null("bobbin_try_lock");
    const uint64_t caller = guard_caller(current_context);
    return guard_try(guard, caller, false) ? guard_taken(guard, caller) : NULL;
}

int bobbin_unlock(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return fail_call(NULL, BOBBIN_INVALID, "bobbin_unlock", "the guard is NULL");
    const uint64_t caller = guard_caller(current_context);
    uint64_t word = caller;
    const bool is_thread = caller == (uintptr_t)&thread_loops;
    if (is_thread && LIKELY(compare_swap(&guard->word, &word, 0)))
        return BOBBIN_OK;
    word = load_relaxed(&guard->word);
    if (guard_owner(word) != caller)
        return fail_call(guard->pool, guard_owner(word) ? BOBBIN_WRONG_THREAD : BOBBIN_INVALID,
                         "bobbin_unlock",
                         guard_owner(word) ? "another holds the guard" : "the guard is not locked");
    if (is_thread)
        guard_let_go(guard, word);
    else
        guard_release_hold(&guard->hold);
    return BOBBIN_OK;
}

bobbin_guard *bobbin_guard_create(bobbin_pool *pool, const void *initial, size_t size) {
    static const char caller[] = "bobbin_guard_create";
    if (!pool)
        return fail_creation(NULL, BOBBIN_INVALID, caller, "the pool is NULL");
    bobbin_guard *guard = size < SIZE_MAX / 2 ? memory_allocate_lines(sizeof *guard + size) : NULL;
    if (!guard)
        return fail_creation(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
    guard->pool = pool;
    guard->hold.release = guard_release_hold;
    pthread_mutex_init(&guard->lock, NULL);
    queue_init(&guard->queue, &guard->lock);
    if (initial)
        memcpy(guard->data, initial, size);
    return guard;
}

void bobbin_guard_destroy(bobbin_guard *guard) {
    if (!guard)
        return;
    /* Whoever unlocked it last may still be inside the mutex. */
    pthread_mutex_lock(&guard->lock);
    const bool is_in_use =
        guard_owner(load_acquire(&guard->word)) || load_acquire(&guard->suspended);
    pthread_mutex_unlock(&guard->lock);
    if (is_in_use) {
        fail_call(guard->pool, BOBBIN_INVALID, "bobbin_guard_destroy",
                  "the guard is held or waited for, so it is left as it is");
        return;
    }
    pthread_mutex_destroy(&guard->lock);
    free(guard);
}
