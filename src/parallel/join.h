/* Fork and join: the caller runs the first half, while an idle worker may steal the second. */
#ifndef BOBBIN_PARALLEL_JOIN_H
#define BOBBIN_PARALLEL_JOIN_H

#include "os/compiler.h"

#include <bobbin/parallel.h>

/* bobbin_join, for valid arguments and a caller that is not a coroutine. */
INTERNAL void join_halves(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                          void *arg_b);

#endif
