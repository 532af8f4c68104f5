/* What a thread does for all of its loops while it waits outside their coroutines. */
#ifndef BOBBIN_COROUTINE_OWN_LOOPS_H
#define BOBBIN_COROUTINE_OWN_LOOPS_H

#include "coroutine/state.h"

INTERNAL void own_loops_add(bobbin_loop *loop);
INTERNAL void own_loops_remove(bobbin_loop *loop);
INTERNAL bool own_loops_have_coroutines(void);
/* Advances every stop as far as it can go. A loop with a budget stops once `awaited` has ended. */
INTERNAL void own_loops_unwind_for(bobbin_task awaited);
/* Makes the next mail interrupt the sleeper. Returns false if a loop has mail or a stop already.
 * Call own_loops_unwatch_mail in either case. */
INTERNAL bool own_loops_watch_mail(struct sleeper *sleeper);
INTERNAL void own_loops_unwatch_mail(void);

static inline void own_loops_unwind_stopped(void) {
    own_loops_unwind_for(handle_ended(BOBBIN_OK));
}

#endif
