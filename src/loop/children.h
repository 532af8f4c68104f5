/* A coroutine's children live in hidden groups, made when the first child is. Such a group is a
 * member of the coroutine's own parent, so the children can carry on there when it returns. */
#ifndef BOBBIN_LOOP_CHILDREN_H
#define BOBBIN_LOOP_CHILDREN_H

#include "loop/state.h"

/* The parent for a child of the running coroutine. NULL if there is no memory. */
INTERNAL struct task *children_group(void);
/* The coroutine has returned: whatever children are left become its parent's. */
INTERNAL void children_retire(struct coroutine *coroutine);
/* The coroutine is stopped. This comes first, and then children_subscribe until that is false. */
INTERNAL void children_cancel(struct coroutine *coroutine);
/* True if some children have yet to end, and the waiter will be woken when they have. */
INTERNAL bool children_subscribe(struct coroutine *coroutine, struct waiter *waiter);

#endif
