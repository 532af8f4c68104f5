/* Checks of the library's own invariants: which lock is held, which thread owns an object, which
 * phase a task is in. They run wherever NDEBUG is not defined, which includes the debug, sanitizer
 * and chaos builds. A user's mistake is never an assertion: it gets a report and a status. */
#ifndef BOBBIN_BASE_ASSERT_H
#define BOBBIN_BASE_ASSERT_H

#if defined(NDEBUG) || defined(BOBBIN_MODEL)
/* The condition is compiled but not evaluated. The model checker leaves assertions out too: their
 * atomic loads would change which values its later loads may see. */
#define ASSERT(condition) ((void)(0 && (condition)))
#else
#include <assert.h>
#define ASSERT(condition) assert(condition)
#endif

#endif
