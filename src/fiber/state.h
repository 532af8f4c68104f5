/* What a fiber keeps while it is not running. */
#ifndef BOBBIN_FIBER_STATE_H
#define BOBBIN_FIBER_STATE_H

#include "fiber/stack.h"
#include "os/machine.h"

#if defined(WITH_ADDRESS_SANITIZER) || defined(WITH_THREAD_SANITIZER)
#define SANITIZED_FIBERS 1
#endif

/* One for each stack, not for each fiber: a coroutine may be saved on a generator's stack. */
struct sanitizer_fiber {
    void *handle; /* ASan's fake stack while it is suspended, or TSan's fiber; NULL at first */
    const void *base;
    size_t size;
    char *last_frame;
};

/* A suspended point of execution, on whichever stack was in use when it was saved. One that is only
 * ever saved into needs no preparing. */
struct fiber {
    union {
        void *stack_pointer;
        struct machine_state machine;
    };
    int saved_errno;
#ifdef SANITIZED_FIBERS
    struct sanitizer_fiber own;       /* the stack that it was prepared on */
    struct sanitizer_fiber *saved_on; /* the stack that it will resume on */
    void (*entry)(struct fiber *fiber);
#endif
};

#endif
