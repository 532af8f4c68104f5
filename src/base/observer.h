/* Calls a pool's observer (bobbin_observe), which another thread may be replacing.
 *   1. A thread with an event sets its `is_calling`, makes a full fence, and loads `number`. If
 * that is not 0, it calls `functions`. It then clears `is_calling` with a release.
 *   2. A thread that replaces the observer clears `number`, makes a full fence, and waits until it
 *      has seen each thread's `is_calling` clear. A thread that sets it later sees the 0.
 *   3. That thread writes `functions`, and stores a new `number` with a release. */
#ifndef BOBBIN_BASE_OBSERVER_H
#define BOBBIN_BASE_OBSERVER_H

#include "base/atomic.h"

#include <bobbin/inspect.h>

struct observer {
    atomic_u32 number;      /* of the present observer, or 0 */
    atomic_u32 is_changing; /* whoever sets it takes steps 2 and 3 */
    uint32_t last_number;
    bobbin_observer functions;
};

/* One thread's part. All zero is a new one. */
struct observer_caller {
    atomic_u32 is_calling;
    uint32_t number; /* of the observer that it called last */
    uint32_t depth;  /* the spans that this observer has seen begin and not end, without zones */
};

/* Step 1. Leaves out the end of a span whose beginning this observer did not get, and an event that
 * the observer itself causes. Leaves errno alone. */
INTERNAL RARE void observer_call(const struct observer *observer, struct observer_caller *caller,
                                 const bobbin_event *event);

#endif
