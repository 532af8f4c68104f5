#include "base/observer.h"

#include <errno.h>

/* False for the end of a span that began before this observer was installed. */
static bool observer_track_depth(struct observer_caller *caller, uint32_t number,
                                 bobbin_event_kind kind) {
    if (caller->number != number) {
        caller->number = number;
        caller->depth = 0;
    }
    switch (kind) {
    case BOBBIN_EVENT_JOB_BEGIN:
    case BOBBIN_EVENT_PARALLEL_BEGIN:
    case BOBBIN_EVENT_RESUME:
    case BOBBIN_EVENT_SLEEP:
        caller->depth++;
        return true;
    case BOBBIN_EVENT_JOB_END:
    case BOBBIN_EVENT_PARALLEL_END:
    case BOBBIN_EVENT_SUSPEND:
    case BOBBIN_EVENT_WAKE:
        if (!caller->depth)
            return false;
        caller->depth--;
        return true;
    default:
        return true;
    }
}

void observer_call(const struct observer *observer, struct observer_caller *caller,
                   const bobbin_event *event) {
    if (load_relaxed(&caller->is_calling))
        return;
    store_relaxed(&caller->is_calling, 1);
    /* Pairs with the fence of step 2, in inspect/observe.c. */
    fence_full();
    const uint32_t number = load_acquire(&observer->number);
    if (number && observer_track_depth(caller, number, event->kind)) {
        const int saved_errno = errno;
        observer->functions.on_event(observer->functions.user, event);
        errno = saved_errno;
    }
    store_release(&caller->is_calling, 0);
}
