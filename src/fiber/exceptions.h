/* Gives each fiber C++ exceptions of its own.
 *
 * The C++ runtime keeps, for each thread, the exceptions that are being handled and a count of
 * those in flight. Invariant: that state is empty during every switch. A fiber that has any moves
 * it to its own stack before it switches away, and moves it back when it is resumed. So other
 * switches only test it, and in a program with no C++ runtime they only test one pointer. */
#ifndef BOBBIN_FIBER_EXCEPTIONS_H
#define BOBBIN_FIBER_EXCEPTIONS_H

#include "os/compiler.h"

#include <stdbool.h>

/* __cxa_eh_globals of the Itanium C++ ABI, which libstdc++ and libc++abi both follow. */
struct exception_state {
    void *caught;
    unsigned uncaught;
#if defined(__arm__) && defined(__ARM_EABI__)
    void *propagating;
#endif
};

/* The runtime's state for this thread. NULL until exceptions_locate has found it. */
DECLARE_SHARED THREAD_LOCAL struct exception_state *thread_exceptions;

/* Sets thread_exceptions, if the program has a C++ runtime. Call it before a new fiber runs. */
INTERNAL void exceptions_locate(void);

HOT_INLINE bool exceptions_are_active(void) {
    const struct exception_state *state = thread_exceptions;
    return UNLIKELY(state) && UNLIKELY(state->caught || state->uncaught);
}

#endif
