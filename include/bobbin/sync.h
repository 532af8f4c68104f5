/* Guards and channels, which share data among any mix of jobs, coroutines and plain threads.
 *
 * Any thread may call every function in this header. A coroutine that has to wait suspends, and can
 * be stopped in that wait. A thread that has to wait sleeps, and if it is a worker, a spare thread
 * runs jobs meanwhile. After its pool has been destroyed, a guard or a channel can only be
 * destroyed. */
#ifndef BOBBIN_SYNC_H
#define BOBBIN_SYNC_H

#include <bobbin/pool.h>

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

/* Waits for the guard, locks it, and returns its data, which the caller may use until it unlocks.
 * In a coroutine, the holder is that coroutine. Elsewhere it is the calling thread. Cancelling a
 * job does not interrupt this wait.
 *
 * A coroutine may wait while it holds the guard. It must not let another task use the data, because
 * stopping the coroutine unlocks the guard before its descendants have ended. If a coroutine
 * returns while it holds the guard, Bobbin reports that and unlocks the guard.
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

/* Like bobbin_send, but returns BOBBIN_PENDING if the channel is full, and ignores cancellation. */
int bobbin_try_send(bobbin_channel *channel, const void *item);

/* Like bobbin_receive, but returns BOBBIN_PENDING if the channel is empty, and ignores
 * cancellation. */
int bobbin_try_receive(bobbin_channel *channel, void *item);

#ifdef __cplusplus
}
#endif

#endif
