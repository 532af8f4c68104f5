/* The frame budget: the real time that a loop's coroutines may use in one frame. */
#ifndef BOBBIN_COROUTINE_BUDGET_H
#define BOBBIN_COROUTINE_BUDGET_H

#include "base/assert.h"
#include "base/clock.h"

#define BUDGET_HALF 0.5
#define BUDGET_WHOLE 1.0
enum { INTAKE_SLICE = 256 };

struct budget {
    double limit;   /* for each frame; 0 if the loop has no budget */
    double left;    /* while `depth` is 0 */
    double ends_at; /* on clock_now(), while `depth` is not 0 */
    unsigned depth; /* how many calls of budget_enter have not been left */
};

HOT_INLINE bool budget_is_set(const struct budget *budget) {
    return UNLIKELY(budget->limit > 0);
}

static inline void budget_renew(struct budget *budget) {
    budget->left = budget->limit;
}

/* These two go around whatever runs coroutines, so that their time is charged to the budget. */
HOT_INLINE void budget_enter(struct budget *budget) {
    if (budget_is_set(budget) && !budget->depth++)
        budget->ends_at = clock_now() + budget->left;
}

HOT_INLINE void budget_leave(struct budget *budget) {
    if (budget_is_set(budget) && !--budget->depth)
        budget->left = budget->ends_at - clock_now();
}

HOT_INLINE bool budget_share_is_spent(const struct budget *budget, double share) {
    ASSERT(!budget_is_set(budget) || budget->depth);
    return budget_is_set(budget) && clock_now() >= budget->ends_at - (1 - share) * budget->limit;
}

HOT_INLINE bool budget_is_spent(const struct budget *budget) {
    return budget_share_is_spent(budget, BUDGET_WHOLE);
}

/* Taking in mail, alarms and timeouts may use half of the budget. This says whether to stop after
 * `count` of them. It reads the clock only once for each slice, and always allows the first. */
HOT_INLINE bool budget_ends_intake(const struct budget *budget, size_t count) {
    return count % INTAKE_SLICE == 0 && budget_share_is_spent(budget, BUDGET_HALF);
}

#endif
