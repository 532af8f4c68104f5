/* A limit's permits. These functions only change the limit's lists; job/launch.c starts the tasks.
 *
 *   1. A task with a limit gets a `struct permit` when it is made, in the `expected` list.
 *   2. Once nothing else holds the task back, it asks, under its own lock. The permit goes to
 *      `held` if the limit has one `available`, and otherwise to the `queued` list of its priority.
 *   3. A canceller, also under the task's lock, can move a queued permit back to `expected`.
 *   4. The permit is a waiter on its own task, so it is woken however the task ends. If it was
 * held, the first queued one of the highest priority is held in its place. */
#ifndef BOBBIN_TASK_PERMIT_H
#define BOBBIN_TASK_PERMIT_H

#include "task/store.h"
#include "task/waiter.h"

enum permit_stage { PERMIT_EXPECTED, PERMIT_QUEUED, PERMIT_HELD };

struct permit {
    struct waiter waiter;
    struct list link; /* this and `stage` are under the limit's lock */
    bobbin_limit *limit;
    struct task *task;
    uint32_t generation; /* of the task */
    uint8_t stage;       /* enum permit_stage */
};
_Static_assert(sizeof(struct permit) <= CELL_SIZE, "a permit is one cell");

struct bobbin_limit {
    bobbin_pool *pool;
    struct allocator *allocator;
    unsigned capacity;
    struct os_mutex lock; /* protects the fields below */
    unsigned available;
    size_t permits; /* in all of the lists */
    bool is_destroyed;
    struct list expected, queued[PRIORITIES], held;
};

/* Step 1. The caller has set `limit` and waiter.wake, and has not yet published the task. */
INTERNAL void permit_register(struct permit *permit, struct task *task);
/* Step 2. True if the permit is held now. */
INTERNAL bool permit_ask(struct permit *permit);
/* Step 3. True if the permit was queued, and so will never be held. */
INTERNAL bool permit_withdraw(struct permit *permit);
/* Under the task's lock: moves a queued permit to the end of the list for the task's priority. */
INTERNAL void permit_requeue(struct permit *permit);
/* Step 4. Frees the permit, and returns the task that may start now, or NULL. */
INTERNAL struct task *permit_end(struct permit *permit);

#endif
