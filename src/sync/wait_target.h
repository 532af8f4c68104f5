/* Tells any thread which guard or channel a task is waiting for, and who holds that guard.
 *
 * A waiter publishes the address of its wait queue, with an enum wait_kind in the low bits, in its
 * task's `waits_for`. The object can be destroyed as soon as the wait is over, so:
 *   1. A reader adds to `wait_target_readers`, loads `waits_for`, copies what it needs, and
 * subtracts.
 *   2. A waiter clears `waits_for` before it stops being one of the queue's users.
 *   3. A destroy sees that the queue has no users. It then makes a read-modify-write on
 *      `wait_target_readers`, and waits for zero. A reader that adds later sees step 2. */
#ifndef BOBBIN_SYNC_WAIT_TARGET_H
#define BOBBIN_SYNC_WAIT_TARGET_H

#include "task/record.h"

struct wait_target {
    enum wait_kind kind;
    const void
        *object;      /* the guard or channel, only to compare; NULL in a select of several cases */
    const char *name; /* the user's pointer, or NULL */
    /* For a guard. These are read without a lock, so they may be of two successive holders. */
    uint64_t owner; /* see guard_owner() in sync/guard.h */
    bool is_held_by_coroutine;
    const struct task *holder; /* NULL for a plain thread, or a spawned job that has no record */
};

/* False if *waits_for is NULL or a task. It takes no lock. */
INTERNAL bool wait_target_read(const atomic_ptr *waits_for, struct wait_target *target);
/* Step 3. */
INTERNAL bool wait_target_has_readers(void);

#endif
