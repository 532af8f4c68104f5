/* Tells AddressSanitizer and ThreadSanitizer of each change of stack. Other builds have none of it.
 */
#ifndef BOBBIN_FIBER_SANITIZER_H
#define BOBBIN_FIBER_SANITIZER_H

#include "fiber/state.h"

#ifdef SANITIZED_FIBERS

INTERNAL void sanitizer_prepare(struct fiber *fiber, const struct stack *stack, char *top);
INTERNAL bool sanitizer_swap(struct fiber *from, struct fiber *to, bool answer);
INTERNAL void sanitizer_discard(struct sanitizer_fiber *fiber, const struct stack *stack);

#endif
#endif
