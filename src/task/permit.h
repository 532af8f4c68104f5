/* A limit's permits. These functions only change the limit's lists; job/launch.c starts the tasks.
 *
 *   1. A task with a limit gets a `struct permit` when it is made. That is in no list yet.
 *   2. Once nothing else holds the task back, it asks, under its own lock. The permit goes to
 *      `held` if the limit has one `available`, and otherwise to the `queued` list of its priority.
 *   3. A canceller, also under the task's lock, can take a queued permit out of its list.
 *   4. The permit is an urgent waiter on its own task, so it is woken however the task ends. If it
 *      was held, the first queued one of the highest priority is held in its place.
 * A function that takes a `patience` has changed nothing if it gives up on the limit's lock. */
#ifndef BOBBIN_TASK_PERMIT_H
#define BOBBIN_TASK_PERMIT_H

#include "task/store.h"
#include "task/waiter.h"

enum permit_stage { PERMIT_UNLISTED, PERMIT_QUEUED, PERMIT_HELD };
enum permit_answer { PERMIT_YES, PERMIT_NO, PERMIT_GAVE_UP };

struct permit {
    struct waiter waiter;
    struct list link; /* this and `stage` are under the limit's lock */
    bobbin_limit *limit;
    struct task *task;
    enum permit_stage stage;
    uint32_t generation; /* of `task`: a permit that is held may outlast it */
};
_Static_assert(sizeof(struct permit) <= CELL_SIZE, "a permit is one cell");

struct bobbin_limit {
    bobbin_pool *pool;
    struct allocator *allocator;
    unsigned capacity;
    atomic_u64 live_tasks;
    atomic_u64 references;   /* the user's, and one for each permit, which can outlast its task */
    atomic_u32 asking_steps; /* for step_run_in_order; see task/step.h */
    struct os_mutex lock;    /* protects the fields below */
    unsigned available;
    struct list queued[PRIORITIES], held;
};

/* Step 1. The caller has set `limit` and waiter.wake, and has not yet published the task. */
INTERNAL void permit_register(struct permit *permit, struct task *task);
/* Step 2. PERMIT_YES if the permit is held now. */
INTERNAL enum permit_answer permit_ask(struct permit *permit, enum lock_patience patience);
/* Step 3. PERMIT_YES if the permit was queued, and so will never be held. */
INTERNAL enum permit_answer permit_withdraw(struct permit *permit, enum lock_patience patience);
/* Under the task's lock: moves a queued permit to the end of the list for that priority. */
INTERNAL enum permit_answer permit_requeue(struct permit *permit, enum priority priority,
                                           enum lock_patience patience);
/* Step 4. Frees the permit, and sets *next to the task that may start now, or to NULL. False if it
 * gave up. */
INTERNAL bool permit_end(struct permit *permit, enum lock_patience patience, struct task **next);

/* Called just before the task ends. The user may then destroy the limit. */
static inline void permit_note_task_ends(const struct permit *permit) {
    fetch_sub(&permit->limit->live_tasks, UINT64_C(1));
}

#endif
