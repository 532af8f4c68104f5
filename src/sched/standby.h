/* What happens when work is queued, every pool thread is asleep in a wait, and no thread can be
 * started. The thread that queued the work cannot wait to try again, so it alerts one of the
 * sleepers, which does. No sleeper has to poll until then.
 *
 * A pool thread that is about to sleep in a wait, and sees no other that is running or idle:
 *   1. It reads `start_failures`, and then checks that no queued work lacks a searcher.
 *   2. Under lists_lock it joins the `standby` list, unless `start_failures` has changed.
 * A thread that fails to start the searcher that its work needs:
 *   3. Under lists_lock it adds one to `start_failures`, and alerts the first on the list.
 * So step 1 sees the work, or step 2 sees the failure, or step 3 sees the sleeper. */
#ifndef BOBBIN_SCHED_STANDBY_H
#define BOBBIN_SCHED_STANDBY_H

#include "sched/state.h"

struct standby {
    struct list list;
    struct sleeper *sleeper;
};

/* Step 2. `failures` is from step 1. False if it did not join. */
INTERNAL bool standby_join(struct scheduler *scheduler, struct standby *standby, uint32_t failures);
/* For a thread that has joined. It clears SLEEPER_ALERTED. */
INTERNAL void standby_leave(struct scheduler *scheduler, struct standby *standby);
/* Step 3. */
INTERNAL RARE void standby_alert(struct scheduler *scheduler);

#endif
