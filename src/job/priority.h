/* Changes the priority of a task. An entry cannot be taken out of the middle of a queue, so a
 * queued job gets a second entry, and the first is skipped.
 *   1. Under the task's lock, bobbin_set_priority writes extras->priority, and sets
 *      STATE_PRIORITY_CHANGED if the job is WAITING or QUEUED.
 *   2. If the job was QUEUED, it pushes an entry with the new priority.
 *   3. A thread that would queue the job, or claim it through an entry, takes the lock if it finds
 *      that flag. It queues with the new priority, and claims only through an entry that has it.
 * So a QUEUED job always has, or is about to get, an entry with its current priority. It still runs
 * once, because only one claim can succeed. */
#ifndef BOBBIN_JOB_PRIORITY_H
#define BOBBIN_JOB_PRIORITY_H

#include "job/enqueue.h"

/* Step 3, for an entry whose job could not be claimed without the lock. */
INTERNAL OUT_OF_LINE bool job_claim_if_entry_is_current(const struct work *entry);

#endif
