#include "sync/guard.h"

#include "base/clock.h"
#include "coroutine/state.h"
#include "sync/queue_wait.h"
#include "task/error.h"

enum { GUARD_SPIN_NS = 2000, GUARD_RESERVED_SPIN_NS = 10000 };

/* One call of bobbin_lock or bobbin_try_lock that did not get the guard at once. */
struct locker {
    bobbin_guard *guard;
    uint64_t owner;
    bobbin_loop *loop; /* NULL outside a coroutine */
    bool has_reserved;
    enum reservation_verdict verdict; /* at the last try */
};

struct guard_wait {
    struct queue_wait waiting;
    struct queue_entry entry;
    const struct locker *locker;
};

HOT_INLINE uint64_t guard_caller(const struct exec_context *context) {
    return context->kind >= CONTEXT_CLEANUP && loop_is_mine(coroutine_of(context)->loop)
               ? (uintptr_t)context
               : (uintptr_t)&thread_loops;
}

/* ---- Unlocking ---- */

static OUT_OF_LINE int guard_release_and_notify(bobbin_guard *guard, uint64_t owner) {
    wait_queue_begin_call(&guard->queue);
    fetch_sub(&guard->word, owner);
    queue_wake(&guard->queue, 1);
    wait_queue_end_call(&guard->queue);
    return BOBBIN_OK;
}

/* Returns BOBBIN_OK. */
HOT_INLINE int guard_release(bobbin_guard *guard, uint64_t owner) {
    ASSERT(guard_owner(load_relaxed(&guard->word)) == owner);
    if (guard->hold.link.from)
        hlist_remove(&guard->hold.link);
    store_relaxed(&guard->holding_thread, NULL);
    uint64_t word = owner;
    return LIKELY(compare_swap(&guard->word, &word, 0)) ? BOBBIN_OK
                                                        : guard_release_and_notify(guard, owner);
}

static void guard_release_hold(struct hold *hold) {
    bobbin_guard *guard = CONTAINER_OF(hold, bobbin_guard, hold);
    guard_release(guard, guard_owner(load_relaxed(&guard->word)));
}

static RARE int guard_unlock_unheld(const bobbin_guard *guard, bool is_locked) {
    /* The stop has unlocked the coroutine's guards, which its code cannot be expected to know. */
    if (wait_stop_has_returned())
        return BOBBIN_OK;
    return fail_named(
        guard->pool, is_locked ? BOBBIN_WRONG_THREAD : BOBBIN_INVALID, "bobbin_unlock",
        is_locked ? "another holds the guard" : "the guard is not locked", &guard->name);
}

static OUT_OF_LINE int guard_unlock_in_full(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return fail_call(NULL, BOBBIN_INVALID, "bobbin_unlock", "the guard is NULL");
    const uint64_t owner = guard_owner(load_relaxed(&guard->word));
    if (UNLIKELY(owner != guard_caller(current_context)))
        return guard_unlock_unheld(guard, owner != 0);
    guard_release(guard, owner);
    turn_point(TURN_CALL);
    return BOBBIN_OK;
}

/* The short path is for a guard that the caller holds and that has no waiters. It makes no call
 * but a tail call, so it saves no registers. */
int bobbin_unlock(bobbin_guard *guard) {
    if (UNLIKELY(!guard || turns_are_on()))
        return guard_unlock_in_full(guard);
    const uint64_t owner = guard_caller(current_context);
    if (UNLIKELY(load_relaxed(&guard->word) != owner))
        return guard_unlock_in_full(guard);
    return guard_release(guard, owner);
}

/* ---- Locking without a wait ---- */

/* Records the new holder, so that the guard is unlocked if that task ends without unlocking it. */
HOT_INLINE void *guard_taken(bobbin_guard *guard, uint64_t owner, struct exec_context *context) {
    store_relaxed(&guard->holding_task, load_relaxed(&context->task));
    if (owner != (uintptr_t)&thread_loops) {
        hlist_push(&coroutine_of(context)->holds, &guard->hold.link);
        store_relaxed(&guard->holding_thread, &thread_loops);
    } else if (context->kind == CONTEXT_JOB || own_states.pool_thread) {
        /* A pool thread outside a job may be running part of a plain thread's parallel call. */
        job_hold_add(&guard->hold, context);
    }
    return guard->data;
}

static struct locker locker_for(bobbin_guard *guard, uint64_t owner) {
    const struct exec_context *context = current_context;
    return (struct locker){.guard = guard,
                           .owner = owner,
                           .loop = context->kind == CONTEXT_COROUTINE ? coroutine_of(context)->loop
                                                                      : NULL};
}

static bool locker_try(struct locker *locker) {
    bobbin_guard *guard = locker->guard;
    locker->verdict = RESERVATION_NONE;
    uint64_t word = load_relaxed(&guard->word);
    if (guard_owner(word))
        return false;
    if (!locker->has_reserved)
        locker->verdict = reservation_check(&guard->reservation, guard->pool, locker->loop);
    if (locker->verdict != RESERVATION_NONE && locker->verdict != RESERVATION_EXPIRED)
        return false;
    while (!compare_swap(&guard->word, &word, word | locker->owner))
        if (guard_owner(word))
            return false;
    if (locker->has_reserved || locker->verdict == RESERVATION_EXPIRED)
        reservation_clear(&guard->reservation);
    return true;
}

static bool guard_is_held_by_own_coroutine(const bobbin_guard *guard) {
    return load_relaxed(&guard->holding_thread) == &thread_loops;
}

/* Only the coroutine that has the reservation spins, so many waiters cost a frame no more than one.
 * Nobody spins for a coroutine of the same thread, which cannot run meanwhile. */
static bool locker_spin(struct locker *locker) {
    const uint64_t limit = locker->has_reserved ? GUARD_RESERVED_SPIN_NS
                           : locker->loop       ? 0
                                                : GUARD_SPIN_NS;
    const uint64_t began = clock_rough_ns();
    while (!locker_try(locker)) {
        if (guard_is_held_by_own_coroutine(locker->guard) || clock_rough_ns() - began >= limit)
            return false;
        spin_pause();
    }
    return true;
}

/* ---- Waiting ---- */

/* entry->condition is the loop whose reservation the waiter is waiting out, or NULL. The flag is
 * set before the reservation is read. If the reserving coroutine has already unlocked, this sees
 * that it cleared the reservation, and otherwise its unlock sees the flag. */
static bool guard_must_wait(struct wait_queue *queue, const struct queue_entry *entry) {
    bobbin_guard *guard = CONTAINER_OF(queue, bobbin_guard, queue);
    uint64_t word = load_relaxed(&guard->word);
    while (!compare_swap(&guard->word, &word, word | GUARD_HAS_WAITERS)) {
    }
    return guard_owner(word) ||
           (entry->condition && entry->condition == load_relaxed(&guard->reservation.loop));
}

static void guard_on_empty(struct wait_queue *queue) {
    atomic_u64 *word = &CONTAINER_OF(queue, bobbin_guard, queue)->word;
    if (load_relaxed(word) & GUARD_HAS_WAITERS)
        fetch_sub(word, (uint64_t)GUARD_HAS_WAITERS);
}

void guard_init(bobbin_guard *guard) {
    static const struct wait_queue_type type = {WAITS_FOR_GUARD, guard_must_wait, guard_on_empty};
    wait_queue_init(&guard->queue, &type, guard->pool);
    guard->hold.release = guard_release_hold;
    guard->hold.pool = guard->pool;
    guard->hold.name = &guard->name;
}

/* For a caller that will not take the guard after all. */
static void locker_give_up(const struct locker *locker) {
    if (!locker->has_reserved)
        return;
    struct wait_queue *queue = &locker->guard->queue;
    wait_queue_begin_call(queue);
    reservation_clear(&locker->guard->reservation);
    queue_wake(queue, 1);
    wait_queue_end_call(queue);
}

static void guard_wait_stopped(struct queue_wait *waiting) {
    locker_give_up(CONTAINER_OF(waiting, struct guard_wait, waiting)->locker);
    queue_wait_end(waiting);
}

/* Waits once. False if the caller is a coroutine that has been stopped, or if
 * bobbin_pool_destroy ended the wait to break a cycle.
 *
 * A reservation expires without a notification, so a waiter that depends on another loop must poll.
 * A thread sleeps for a short time. A coroutine has no `condition`, so it does not join the queue
 * of a free guard, and tries again at its loop's next poll. */
static bool locker_wait(const struct locker *locker, struct long_wait *long_wait) {
    bobbin_guard *guard = locker->guard;
    const bool sleeps_briefly = locker->verdict == RESERVATION_ELSEWHERE && !locker->loop;
    struct guard_wait wait;
    wait.locker = locker;
    queue_wait_init(&wait.waiting, guard->pool, &wait.entry, 1);
    wait.waiting.on_stop = guard_wait_stopped;
    wait.waiting.long_wait = sleeps_briefly ? NULL : long_wait;
    queue_wait_set_queue(&wait.waiting, 0, &guard->queue);
    /* A loop thread that blocks outside a coroutine delays its frame, so it goes first too. */
    wait.entry.goes_first = locker->loop ? locker->has_reserved : thread_loops != NULL;
    if (sleeps_briefly)
        wait.entry.condition = load_relaxed(&guard->reservation.loop);
    else if (locker->verdict == RESERVATION_SAME_LOOP)
        wait.entry.condition = locker->loop;
    const int status =
        queue_wait_block(&wait.waiting, sleeps_briefly ? RESERVATION_POLL_SECONDS : NEVER);
    if (status == BOBBIN_CANCELLED)
        return false;
    wait.entry.was_notified = false;
    queue_wait_end(&wait.waiting);
    return status != BOBBIN_DEADLOCK;
}

/* For a guard that a coroutine of this thread holds. If that has been stopped, this frees it. */
static void guard_unwind_holder(const bobbin_guard *guard) {
    own_loops_prefer(handle_of(load_relaxed(&guard->holding_task)));
    while (own_loops_unwind_some(NULL) && guard_is_held_by_own_coroutine(guard)) {
    }
}

/* Why the caller's wait could never end, or NULL. */
static const char *locker_deadlock(const struct locker *locker) {
    const uint64_t owner = guard_owner(load_relaxed(&locker->guard->word));
    if (owner == locker->owner)
        return "the caller already holds the guard";
    if (locker->loop)
        return NULL;
    if (owner == (uintptr_t)&thread_loops)
        return "this thread already holds the guard";
    if (guard_is_held_by_own_coroutine(locker->guard) && wait_services_loops(current_context))
        guard_unwind_holder(locker->guard);
    return guard_is_held_by_own_coroutine(locker->guard)
               ? "a coroutine of this thread holds the guard, and cannot run while the caller waits"
               : NULL;
}

static void *guard_lock_by_waiting(bobbin_guard *guard, uint64_t owner,
                                   struct long_wait *long_wait) {
    struct locker locker = locker_for(guard, owner);
    for (unsigned failed_tries = 0;; failed_tries++) {
        const char *deadlock = locker_deadlock(&locker);
        if (deadlock) {
            fail_named(guard->pool, BOBBIN_DEADLOCK, "bobbin_lock", deadlock, &guard->name);
            return NULL;
        }
        if (locker.loop)
            locker.has_reserved = reservation_make(&guard->reservation, guard->pool, locker.loop,
                                                   locker.has_reserved, failed_tries);
        if (locker_spin(&locker))
            return guard_taken(guard, owner, current_context);
        if (locker.loop && wait_check_allowed(guard->pool, "bobbin_lock")) {
            locker_give_up(&locker);
            return NULL;
        }
        if (!locker_wait(&locker, long_wait))
            return NULL;
    }
}

static OUT_OF_LINE void *guard_lock_slow_path(bobbin_guard *guard, uint64_t owner) {
    struct long_waits *waits = &guard->pool->scheduler.long_waits;
    struct long_wait long_wait = {.target = (void *)((uintptr_t)&guard->queue | WAITS_FOR_GUARD),
                                  .may_fail = true};
    void *data = guard_lock_by_waiting(guard, owner, &long_wait);
    long_wait_end(waits, &long_wait);
    return data;
}

static RARE void *guard_is_null(const char *caller) {
    fail_call(NULL, BOBBIN_INVALID, caller, "the guard is NULL");
    return NULL;
}

HOT_INLINE void *guard_lock_as(bobbin_guard *guard, uint64_t owner, struct exec_context *context) {
    uint64_t word = 0;
    if (LIKELY(!load_relaxed(&guard->reservation.loop) && compare_swap(&guard->word, &word, owner)))
        return guard_taken(guard, owner, context);
    return guard_lock_slow_path(guard, owner);
}

static OUT_OF_LINE void *guard_lock_in_full(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return guard_is_null("bobbin_lock");
    if (UNLIKELY(wait_checkpoint(NULL)))
        return NULL;
    return guard_lock_as(guard, guard_caller(current_context), current_context);
}

/* The short paths are for a caller whose checkpoint would do nothing. */
void *bobbin_lock(bobbin_guard *guard) {
    struct exec_context *context = current_context;
    if (UNLIKELY(!guard || turns_are_on()))
        return guard_lock_in_full(guard);
    if (context->kind < CONTEXT_CLEANUP)
        return guard_lock_as(guard, (uintptr_t)&thread_loops, context);
    if (coroutine_needs_checkpoint(coroutine_of(context)))
        return guard_lock_in_full(guard);
    return guard_lock_as(guard, guard_caller(context), context);
}

void *bobbin_try_lock(bobbin_guard *guard) {
    if (UNLIKELY(!guard))
        return guard_is_null("bobbin_try_lock");
    turn_point(TURN_CHECK);
    struct locker locker = locker_for(guard, guard_caller(current_context));
    return locker_try(&locker) ? guard_taken(guard, locker.owner, current_context) : NULL;
}
