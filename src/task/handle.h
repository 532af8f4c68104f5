/* Reads a task through a handle that may be stale, and adds references. Giving one back can run the
 * user's callbacks, so that is in task/complete.h. */
#ifndef BOBBIN_TASK_HANDLE_H
#define BOBBIN_TASK_HANDLE_H

#include "task/error.h"

/* The result; or BOBBIN_PENDING; or BOBBIN_STALE, with *stale set. Sets `flags` if it has failed.
 */
INTERNAL bobbin_result handle_peek(bobbin_task handle, uint64_t flags, bool *stale);

/* Adds a brief reference of the library's own. False if the handle is stale. */
INTERNAL bool handle_retain(bobbin_task handle);

HOT_INLINE bool handle_is_stale(bobbin_task handle) {
    return handle.record &&
           !state_is_held(load_acquire(&task_of(handle)->state), handle.generation);
}

HOT_INLINE bool handle_is_live(bobbin_task handle) {
    return handle.record && state_is_live(load_acquire(&task_of(handle)->state), handle.generation);
}

#endif
