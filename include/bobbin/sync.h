/* Guards and channels, which share data among any mix of jobs, coroutines and plain threads.
 *
 * Any thread may call every function in this header. A coroutine that has to wait suspends, and can
 * be stopped in that wait. A thread that has to wait sleeps, and if it is a worker, a spare thread
 * runs jobs meanwhile. After its pool has been destroyed, a guard or a channel can only be
 * destroyed. */
#ifndef BOBBIN_SYNC_H
#define BOBBIN_SYNC_H

#include <bobbin/pool.h>
#include <bobbin/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An opaque mutex that owns the data that it protects. It is not recursive, and waiters get it in
 * no particular order. */
typedef struct bobbin_guard bobbin_guard;

/* Creates a guard whose data is a copy of the `size` bytes at `initial`, or zeros if `initial` is
 * NULL. The data is aligned to 64 bytes, and never moves. The caller must destroy the guard. On
 * failure this reports the error, sets errno to EINVAL or ENOMEM, and returns NULL. */
bobbin_guard *bobbin_guard_create(bobbin_pool *pool, const void *initial, size_t size);

/* Frees the guard and its data. If anybody holds the guard or is waiting for it, this reports
 * BOBBIN_INVALID and does nothing. */
void bobbin_guard_destroy(bobbin_guard *guard);

/* Names the guard in reports and dumps. The name is borrowed until the guard is destroyed or named
 * again. NULL removes the name. */
void bobbin_guard_set_name(bobbin_guard *guard, const char *name);

/* Waits for the guard, locks it, and returns its data, which the caller may use until it unlocks.
 * In a coroutine, the holder is that coroutine. Elsewhere it is the calling thread. Cancelling a
 * job does not interrupt this wait.
 *
 * A coroutine may wait while it holds the guard. It must not let another task use the data, because
 * stopping the coroutine unlocks the guard before its descendants have ended. If a coroutine
 * or a job returns while it holds the guard, Bobbin reports that and unlocks the guard.
 *
 * Once the guard is unlocked, it is kept for a waiting coroutine until that coroutine's loop next
 * runs, for at most 0.1 seconds.
 *
 * Reports BOBBIN_DEADLOCK and returns NULL if the wait could never end: the caller already holds
 * the guard, or the caller is a loop thread, outside a coroutine, and one of that thread's
 * coroutines holds it. */
void *bobbin_lock(bobbin_guard *guard);

/* Like bobbin_lock, but never waits. It returns NULL, without a report, if the guard is held or a
 * waiter is about to take it. */
void *bobbin_try_lock(bobbin_guard *guard);

/* Unlocks the guard. Reports BOBBIN_WRONG_THREAD if the caller is not the holder, and
 * BOBBIN_INVALID if the guard is not locked. */
int bobbin_unlock(bobbin_guard *guard);

/* An opaque, bounded first-in, first-out queue, with any number of senders and receivers. */
typedef struct bobbin_channel bobbin_channel;

/* Creates a channel that holds up to `capacity` items of `item_size` bytes each. The capacity must
 * be at least 1. If `item_size` is 0, item pointers may be NULL. The caller must destroy the
 * channel. On failure this reports the error, sets errno to EINVAL or ENOMEM, and returns NULL. */
bobbin_channel *bobbin_channel_create(bobbin_pool *pool, size_t item_size, size_t capacity);

/* Frees the channel and the items left in it, but not any memory that those items point to. If
 * anybody is waiting on the channel, this reports BOBBIN_INVALID and does nothing. */
void bobbin_channel_destroy(bobbin_channel *channel);

/* Names the channel in reports and dumps, as bobbin_guard_set_name does for a guard. */
void bobbin_channel_set_name(bobbin_channel *channel, const char *name);

/* Closes the channel. From now on every send returns BOBBIN_CLOSED, including sends that are
 * already waiting. Receivers get the remaining items, and then BOBBIN_CLOSED. Closing it again does
 * nothing. */
void bobbin_channel_close(bobbin_channel *channel);

/* Copies *item into the channel, waiting while the channel is full. The item was sent only if this
 * returns BOBBIN_OK. The other statuses are:
 * - BOBBIN_CLOSED: the channel is closed.
 * - BOBBIN_CANCELLED: the caller is a job that has been cancelled.
 * - BOBBIN_WRONG_THREAD: the caller is a clean-up or a predicate, and would have to wait.
 * - BOBBIN_NO_MEMORY. */
int bobbin_send(bobbin_channel *channel, const void *item);

/* Moves the oldest item into *item, waiting while the channel is empty. It fails with the same
 * statuses as bobbin_send. */
int bobbin_receive(bobbin_channel *channel, void *item);

/* Like bobbin_send, but returns BOBBIN_PENDING if the channel is full, and ignores cancellation. On
 * a loop thread, outside a job, it also returns BOBBIN_PENDING rather than wait for another thread
 * that is in the middle of copying an item. */
int bobbin_try_send(bobbin_channel *channel, const void *item);

/* Like bobbin_receive, but returns BOBBIN_PENDING if the channel is empty, and ignores
 * cancellation. */
int bobbin_try_receive(bobbin_channel *channel, void *item);

/* What one case of a select waits for. */
typedef enum {
    BOBBIN_CASE_RECEIVE, /* ready if the channel has an item, or is closed */
    BOBBIN_CASE_SEND,    /* ready if the channel has room, or is closed */
    BOBBIN_CASE_TASK     /* ready once the task has ended, with any status */
} bobbin_case_kind;

/* One case of a select. Fields that its kind does not use are ignored. */
typedef struct {
    bobbin_case_kind kind;
    bobbin_channel *channel;
    void *item;       /* received into, or sent from */
    bobbin_task task; /* borrowed: await it afterwards for its result */
    int status; /* set only in the chosen case: BOBBIN_OK, or BOBBIN_CLOSED if no item moved */
} bobbin_case;

/* Waits until a case is ready, carries out exactly that one, and returns its index. If several are
 * ready, the search for one starts at a random case, so none of them starves. It waits for at most
 * `seconds`: 0 or less only looks, and INFINITY sets no limit. A coroutine measures that time on
 * its loop's real clock. Like bobbin_wait_for, it runs no job and closes no group.
 *
 * A negative return means that no case was carried out, and neither is one if a coroutine is
 * stopped here:
 * - BOBBIN_TIMED_OUT: no case became ready in time. This is not reported.
 * - BOBBIN_CANCELLED: the caller is a job that has been cancelled.
 * - BOBBIN_WRONG_THREAD: the caller is a clean-up or a predicate, and would have to wait.
 * - BOBBIN_INVALID or BOBBIN_STALE: there are no cases, one is wrong, or `seconds` is not a number.
 * - BOBBIN_NO_MEMORY. A wait for more than 8 cases allocates. */
int bobbin_select(bobbin_case *cases, size_t count, double seconds);

#ifdef __cplusplus
}
#endif

#endif
