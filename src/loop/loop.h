/* Creates and destroys a loop, and checks who may use it. */
#ifndef BOBBIN_LOOP_LOOP_H
#define BOBBIN_LOOP_LOOP_H

#include "coroutine/state.h"

/* Reports and returns an error unless the caller is on the loop thread. */
INTERNAL int loop_check_thread(const bobbin_loop *loop, const char *caller);
/* Also refuses a call from inside a coroutine or one of the loop's callbacks. */
INTERNAL int loop_check_driver(const bobbin_loop *loop, const char *caller);

#endif
