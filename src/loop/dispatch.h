/* Runs a batch of coroutines in the order in which they began to wait, and then its posts. */
#ifndef BOBBIN_LOOP_DISPATCH_H
#define BOBBIN_LOOP_DISPATCH_H

#include "coroutine/state.h"

enum budgeting {
    BUDGET_IGNORED,
    BUDGET_AFTER_ONE, /* one turn is always taken, so that no budget can stop all progress */
    BUDGET_KEPT,
};

/* Also runs what becomes ready for the same phase. Returns false if the budget left some work in
 * the batch. */
INTERNAL bool dispatch(bobbin_loop *loop, struct batch *batch, enum budgeting budgeting);

#endif
