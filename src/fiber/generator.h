/* What coroutines need to know of generators: one may suspend, or be stopped, inside one. */
#ifndef BOBBIN_FIBER_GENERATOR_H
#define BOBBIN_FIBER_GENERATOR_H

#include "fiber/cleanup.h"

#include <bobbin/generator.h>

/* The innermost generator whose body this thread is in, or NULL. A coroutine clears it while it is
 * suspended, and so does whoever switches into a coroutine. */
DECLARE_SHARED THREAD_LOCAL bobbin_generator *running_generator;

INTERNAL struct cleanup_list *generator_cleanups(bobbin_generator *generator);
/* True while its clean-ups run. They must not wait: a stop would leave its destroy unfinished. */
INTERNAL bool generator_is_ending(const bobbin_generator *generator);
/* True while bobbin_generator_destroy runs its body to the end, for the option stop_returns. */
INTERNAL bool generator_is_stopping(const bobbin_generator *generator);
/* The coroutine that was inside `innermost` will never resume. Ends it and the generators that it
 * was called from as cancelled, running their clean-ups. Their owners still destroy them. */
INTERNAL void generator_abandon(bobbin_generator *innermost);

#endif
