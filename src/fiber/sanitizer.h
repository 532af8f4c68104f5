/* Tells AddressSanitizer and ThreadSanitizer of each change of stack. Other builds have none of it.
 */
#ifndef BOBBIN_FIBER_SANITIZER_H
#define BOBBIN_FIBER_SANITIZER_H

#include "fiber/stack.h"

#if defined(WITH_ADDRESS_SANITIZER) || defined(WITH_THREAD_SANITIZER)
#define SANITIZED_FIBERS 1
#endif

#ifdef SANITIZED_FIBERS

struct fiber;

/* One for each stack, not for each fiber: a coroutine may be saved on a generator's stack. */
struct sanitizer_fiber {
    void *handle; /* ASan's fake stack while it is suspended, or TSan's fiber; NULL at first */
    const void *base;
    size_t size;
    char *last_frame;
};

INTERNAL void sanitizer_prepare(struct fiber *fiber, const struct stack *stack, char *top);
INTERNAL bool sanitizer_swap(struct fiber *from, struct fiber *to, bool answer);
INTERNAL void sanitizer_discard(struct sanitizer_fiber *fiber, const struct stack *stack);

#endif
#endif
