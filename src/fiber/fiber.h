/* Switches between stacks on one thread. Each fiber keeps its callee-saved registers, its
 * floating-point control state, its errno and its C++ exceptions. */
#ifndef BOBBIN_FIBER_FIBER_H
#define BOBBIN_FIBER_FIBER_H

#include "fiber/exceptions.h"
#include "fiber/sanitizer.h"
#include "fiber/stack.h"
#include "fiber/state.h"
#include "os/machine.h"
#include "os/os.h"

#include <errno.h>

/* Each switches, with the thread's C++ exceptions set aside meanwhile. There are two so that both
 * kinds of caller below end in a tail call, and need no frame on their usual path. */
INTERNAL RARE bool exceptions_hand_over(struct fiber *from, struct fiber *to, bool answer);
INTERNAL RARE int exceptions_hand_over_int(struct fiber *from, struct fiber *to, bool answer);

/* Windows grows the running stack, and records how far in the thread block. The switch saves that
 * limit with the fiber, and a stack's header keeps it from one fiber to the next. */
static inline void fiber_adopt_stack(struct fiber *fiber, const struct stack *stack) {
#ifdef MACHINE_WIN64
    /* Windows raises the overflow a few pages above the handlers' room, which starts at the
     * deallocation stack. All of that is in the guard, so the stack's whole size can be used. */
    enum { OVERFLOW_ROOM = OS_STACK_HANDLER_BYTES + 16 * 1024 };
    fiber->machine.guaranteed_bytes = OS_STACK_HANDLER_BYTES;
    fiber->machine.stack_base = stack->top;
    fiber->machine.stack_limit = stack_header_of(stack)->limit;
    fiber->machine.deallocation_stack = stack->base - OVERFLOW_ROOM;
#else
    (void)fiber;
    (void)stack;
#endif
}

static inline void fiber_return_stack(const struct fiber *fiber, const struct stack *stack) {
#ifdef MACHINE_WIN64
    /* If a coroutine was suspended inside a generator, neither fiber has its own stack's limit. */
    stack_header_of(stack)->limit = fiber->machine.stack_base == stack->top
                                        ? fiber->machine.stack_limit
                                        : os_stack_find_limit(stack->base);
#else
    (void)fiber;
    (void)stack;
#endif
}

/* Makes a fiber that calls `entry` on `stack`, below `top`. `entry` must not return. It starts
 * with the caller's floating-point control state, and must not move until it is discarded. */
static inline void fiber_prepare(struct fiber *fiber, const struct stack *stack, char *top,
                                 void (*entry)(struct fiber *fiber)) {
    exceptions_locate();
    fiber->saved_errno = 0;
    top -= (uintptr_t)top % 16;
    fiber_adopt_stack(fiber, stack);
#ifdef SANITIZED_FIBERS
    fiber->entry = entry;
    sanitizer_prepare(fiber, stack, top);
#else
    bobbin_machine_prepare(&fiber->machine, stack->base, top, (machine_entry)entry);
#endif
}

HOT_INLINE void fiber_swap_errno(struct fiber *from, const struct fiber *to, int *location) {
    from->saved_errno = *location;
    *location = to->saved_errno;
}

/* Saves the caller in `from` and resumes `to`, which is a different fiber. Returns when something
 * resumes `from`. */
HOT_INLINE void fiber_switch(struct fiber *from, struct fiber *to) {
    fiber_swap_errno(from, to, &errno);
    if (exceptions_are_active()) {
        exceptions_hand_over(from, to, false);
        return;
    }
#ifdef SANITIZED_FIBERS
    sanitizer_swap(from, to, false);
#else
    machine_switch(&from->machine, &to->machine);
#endif
}

/* A switch to make as a tail call. The switch that suspended `to` returns `answer` straight to
 * its caller's caller, so no return instruction is mispredicted. `errno_location` is this thread's
 * &errno. */
HOT_INLINE bool fiber_hand_over(struct fiber *from, struct fiber *to, int *errno_location,
                                bool answer) {
    fiber_swap_errno(from, to, errno_location);
    if (exceptions_are_active())
        return exceptions_hand_over(from, to, answer);
#ifdef SANITIZED_FIBERS
    return sanitizer_swap(from, to, answer);
#else
    return bobbin_machine_swap(&from->machine, &to->machine, answer);
#endif
}

/* The same for a caller that returns an int. */
HOT_INLINE int fiber_hand_over_int(struct fiber *from, struct fiber *to, int *errno_location,
                                   bool answer) {
    fiber_swap_errno(from, to, errno_location);
    if (exceptions_are_active())
        return exceptions_hand_over_int(from, to, answer);
#ifdef SANITIZED_FIBERS
    return sanitizer_swap(from, to, answer);
#else
    return bobbin_machine_swap_int(&from->machine, &to->machine, answer);
#endif
}

/* Ends a prepared fiber, finished or not, from another stack and before its own is given back.
 * The locals on its stack become invalid here, so run the clean-ups that use them first. */
static inline void fiber_discard(struct fiber *fiber, const struct stack *stack) {
#ifdef SANITIZED_FIBERS
    sanitizer_discard(&fiber->own, stack);
#endif
    fiber_return_stack(fiber, stack);
}

#endif
