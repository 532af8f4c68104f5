/* Wakes the waiters of a task that has ended, in the order in which they subscribed. */
#ifndef BOBBIN_TASK_WAKES_H
#define BOBBIN_TASK_WAKES_H

#include "task/waiter.h"

/* The waiters that are still to be woken. All move from the first list to the second, and are then
 * woken from there. */
struct wakes {
    struct hlist_node *newest_first, *oldest_first;
    bobbin_result result;
};

/* A waiter may be freed as soon as it is woken. False if the slice ended first. */
HOT_INLINE bool wakes_advance(struct wakes *wakes, bool may_stop,
                              struct completion_list *completions) {
    for (struct hlist_node *link; (link = wakes->newest_first);) {
        if (may_stop && slice_is_over(&completions->slice))
            return false;
        wakes->newest_first = link->next;
        link->next = wakes->oldest_first;
        wakes->oldest_first = link;
    }
    for (struct hlist_node *link; (link = wakes->oldest_first);) {
        if (may_stop && slice_is_over(&completions->slice))
            return false;
        wakes->oldest_first = link->next;
        struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
        waiter->wake(waiter, wakes->result, completions);
    }
    return true;
}

/* Leaves the rest to the step thread; see task/step.h. */
INTERNAL RARE void wakes_hand_over(struct wakes wakes, struct completion_list *completions);

#endif
