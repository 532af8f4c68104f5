/* Runs the coroutines that are due, and advances stops between them. Within one priority, woken
 * coroutines resume in the order in which they began to wait, and then posts start.
 *
 * Under a budget:
 *   - Stops go first until half of the budget is spent. They also get what the others leave.
 *   - BOBBIN_HIGH coroutines run whatever is left of the budget.
 *   - BOBBIN_NORMAL and then BOBBIN_LOW ones run until it is spent. But after several frames in
 *     which the low ones got no turn, they go before the normal ones.
 *   - An update or a poll always takes one step of a stop, and one turn that is not high.
 * Call these between budget_enter and budget_leave. */
#ifndef BOBBIN_LOOP_DISPATCH_H
#define BOBBIN_LOOP_DISPATCH_H

#include "coroutine/state.h"

/* Each returns false if the budget has postponed something. */
INTERNAL bool dispatch_update(bobbin_loop *loop);
INTERNAL bool dispatch_poll(bobbin_loop *loop);
/* Resumes all of `waits`, whatever the budget, and then what they make ready for the same phase. */
INTERNAL void dispatch_phase(bobbin_loop *loop, struct list *waits);

#endif
