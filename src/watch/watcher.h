/* The thread that waits for a pool's descriptors. It starts with the pool's first watch.
 *
 * A watch is a promise that only this module resolves. No thread may use its descriptor once it has
 * ended, because the user may then close that descriptor, and another may get its number. So:
 *   1. watcher_add links the watch and tells the poller, under `lock`, unless it has been claimed.
 *   2. The watcher's thread or a canceller claims the watch, by moving it out of PHASE_WAITING.
 *   3. That thread unlinks the watch and tells the poller, under `lock`. Only then does it end it.
 *   4. The watcher's thread holds no lock while it waits, so it may get an event for a descriptor
 *      whose watch has since been cancelled. `round` counts its waits. A watch that is added after
 * a cancellation ignores the events of that round. If they were its own, the next round has them
 *      again. */
#ifndef BOBBIN_WATCH_WATCHER_H
#define BOBBIN_WATCH_WATCHER_H

#include "task/pool_state.h"

/* What a call returns in place of an errno value if it gives up: on the lock, or because the thread
 * would have to be started. */
enum { WATCHER_GAVE_UP = -1 };

/* Creates the pool's watcher, if need be. Returns 0 or an errno value. */
INTERNAL int watcher_prepare(bobbin_pool *pool);
/* Starts its thread, if need be. Returns 0 or an errno value. */
INTERNAL int watcher_start(bobbin_pool *pool, enum lock_patience patience);
/* Step 1, for a task whose `promise.descriptor` is set. Returns 0, or an errno value as from
 * os_poller_change. */
INTERNAL int watcher_add(struct task *task, int events, enum lock_patience patience);
/* Step 3, for a canceller. False if it gave up. */
INTERNAL bool watcher_remove(struct task *task, enum lock_patience patience);

/* Tells the thread to exit, once no watch is left. */
INTERNAL void watcher_shut_down(bobbin_pool *pool);
/* After the thread has been joined. */
INTERNAL void watcher_dispose(bobbin_pool *pool);

#endif
