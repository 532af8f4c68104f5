/* What a thread does for all of its loops while it waits outside their coroutines. */
#ifndef BOBBIN_COROUTINE_OWN_LOOPS_H
#define BOBBIN_COROUTINE_OWN_LOOPS_H

#include "coroutine/state.h"

INTERNAL void own_loops_add(bobbin_loop *loop);
INTERNAL void own_loops_remove(bobbin_loop *loop);
INTERNAL bool own_loops_have_coroutines(void);
/* Calls stopping_unwind_some for each loop but `except`, which may be NULL. While it returns true,
 * the caller checks what it waits for and calls it again, instead of sleeping. */
INTERNAL bool own_loops_unwind_some(const bobbin_loop *except);
/* The same for the loops that have no budget. */
INTERNAL void own_loops_unwind_unbudgeted(const bobbin_loop *except);
/* If the task is a cancelled coroutine of this thread, its stop goes first. */
INTERNAL void own_loops_prefer(bobbin_task awaited);
/* Unwinds until no stop can advance, `awaited` has ended, or clock_now() reaches the deadline. */
INTERNAL void own_loops_unwind_for(bobbin_task awaited, double deadline);
/* Makes the next mail interrupt the sleeper. Returns false if a loop has mail or a stop already.
 * Call own_loops_unwatch_mail in either case. */
INTERNAL bool own_loops_watch_mail(struct sleeper *sleeper);
INTERNAL void own_loops_unwatch_mail(void);

#endif
