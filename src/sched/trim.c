#include "sched/trim.h"

#include "base/clock.h"
#include "sched/idle.h"
#include "sched/registry.h"

/* A little less than IDLE_TIMEOUT_SECONDS, so that a trim is due each time a sleep ends. */
enum { TRIM_PERIOD_MS = 900 };

/* False if a trim was pending already. */
static bool trim_schedule(struct scheduler *scheduler) {
    uint32_t none = 0;
    return !load_relaxed(&scheduler->trim_due_ms) &&
           compare_swap(&scheduler->trim_due_ms, &none, (clock_coarse_ms() + TRIM_PERIOD_MS) | 1);
}

void scheduler_request_trim(struct scheduler *scheduler) {
    /* Pairs with the fence in trim_if_due: either that trim sees the caller's memory, or the caller
     * sees that no trim is pending. */
    fence_full();
    if (!trim_schedule(scheduler))
        return;
    /* Pairs with the fence of step 7 in idle.h: either that thread sleeps with a time limit, or it
     * is counted here. A parked thread has to wake to set its time limit. */
    fence_full_after_rmw();
    idle_wake_parked(scheduler, 0);
}

static bool trim_inboxes(struct scheduler *scheduler) {
    bool has_more = false;
    for (uint32_t index = load_acquire(&scheduler->states_made); index--;) {
        struct inbox *inboxes = registry_at(scheduler, index)->inboxes;
        for (size_t priority = 0; priority < PRIORITIES; priority++) {
            if (inbox_needs_trim(&inboxes[priority]))
                inbox_trim(&inboxes[priority]);
            has_more |= inbox_needs_trim(&inboxes[priority]);
        }
    }
    return has_more;
}

void trim_if_due(struct scheduler *scheduler) {
    if (LIKELY(!scheduler_is_trim_due(scheduler)) || !os_mutex_try_lock(&scheduler->trim_lock))
        return;
    if (scheduler_is_trim_due(scheduler)) {
        store_relaxed(&scheduler->trim_due_ms, 0);
        /* Pairs with the first fence in scheduler_request_trim. */
        fence_full();
        const bool client_has_more = scheduler->client->trim && scheduler->client->trim(scheduler);
        if (trim_inboxes(scheduler) || client_has_more)
            trim_schedule(scheduler);
    }
    os_mutex_unlock(&scheduler->trim_lock);
}
