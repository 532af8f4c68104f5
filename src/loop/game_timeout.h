/* Timeouts that count a loop's game time.
 *
 * A timeout has two owners, and the last to let go frees it: the loop, from when it is started
 * until it leaves `game_timeouts`; and its waiter on the task, until the task ends. A task that
 * ends on the loop thread takes its timeout out of the heap. One that ends on another thread,
 * without having started, leaves it there until it expires. */
#ifndef BOBBIN_LOOP_GAME_TIMEOUT_H
#define BOBBIN_LOOP_GAME_TIMEOUT_H

#include "coroutine/state.h"

struct game_timeout;

/* Any thread calls these three, in this order. Returns NULL if there is no memory. */
INTERNAL struct game_timeout *game_timeout_create(bobbin_loop *loop, double seconds);
/* For a task that has been made, and not yet published. */
INTERNAL void game_timeout_attach(struct game_timeout *timeout, struct task *task);
/* The caller has a reference to the task. Frees the timeout if no task could be made. */
INTERNAL void game_timeout_start(struct game_timeout *timeout, bobbin_task task);

/* Cancels the tasks whose time is up. Returns false if the budget has postponed some. */
INTERNAL bool game_timeouts_expire(bobbin_loop *loop);
INTERNAL void game_timeouts_destroy(bobbin_loop *loop);

#endif
