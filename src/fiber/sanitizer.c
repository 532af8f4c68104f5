/* The fiber annotations of AddressSanitizer and ThreadSanitizer. */
#include "fiber/sanitizer.h"

#include <errno.h>

#ifdef SANITIZED_FIBERS

static _Thread_local struct sanitizer_fiber sanitizer_thread_stack;
static _Thread_local struct sanitizer_fiber *sanitizer_current; /* NULL until the first switch */

#ifdef WITH_ADDRESS_SANITIZER

#include <sanitizer/asan_interface.h>

HOT_INLINE void sanitizer_leave(struct sanitizer_fiber *from, struct sanitizer_fiber *to) {
    from->last_frame = FRAME_ADDRESS();
    __sanitizer_start_switch_fiber(&from->handle, to->base, to->size);
}

/* A thread's first switch leaves its own stack, whose bounds only ASan knows. */
HOT_INLINE void sanitizer_arrive(void) {
    struct sanitizer_fiber *own = &sanitizer_thread_stack;
    __sanitizer_finish_switch_fiber(sanitizer_current->handle, own->size ? NULL : &own->base,
                                    own->size ? NULL : &own->size);
}

/* ASan frees a fake stack only when its fiber exits, so this reports a switch to the fiber and that
 * exit, without switching. This function's own locals must not be on a fake stack meanwhile. */
NO_ADDRESS_SANITIZER OUT_OF_LINE static void
sanitizer_free_fake_stack(const struct sanitizer_fiber *fiber) {
    void *own_handle;
    const void *own_base;
    size_t own_size;
    __sanitizer_start_switch_fiber(&own_handle, fiber->base, fiber->size);
    __sanitizer_finish_switch_fiber(fiber->handle, &own_base, &own_size);
    __sanitizer_start_switch_fiber(NULL, own_base, own_size);
    __sanitizer_finish_switch_fiber(own_handle, NULL, NULL);
}

void sanitizer_discard(struct sanitizer_fiber *fiber, const struct stack *stack) {
    if (fiber->handle)
        sanitizer_free_fake_stack(fiber);
    if (!fiber->last_frame)
        return;
    /* Frames that never returned have left their red zones behind, the switch's own included. */
    const ptrdiff_t switch_frames = 8192;
    char *lowest = fiber->last_frame - stack->base > switch_frames
                       ? fiber->last_frame - switch_frames
                       : stack->base;
    __asan_unpoison_memory_region(lowest, (size_t)(stack->top - lowest));
}

#else

#include <sanitizer/tsan_interface.h>

/* Always inline: a return after the change would pop the other fiber's shadow call stack. */
HOT_INLINE void sanitizer_leave(struct sanitizer_fiber *from, struct sanitizer_fiber *to) {
    from->handle = __tsan_get_current_fiber();
    if (!to->handle)
        to->handle = __tsan_create_fiber(0);
    __tsan_switch_to_fiber(to->handle, 0);
}

HOT_INLINE void sanitizer_arrive(void) {
}

void sanitizer_discard(struct sanitizer_fiber *fiber, const struct stack *stack) {
    (void)stack;
    if (fiber->handle)
        __tsan_destroy_fiber(fiber->handle);
}

#endif

static void sanitizer_begin(struct machine_state *state) {
    sanitizer_arrive();
    struct fiber *fiber = CONTAINER_OF(state, struct fiber, machine);
    errno = fiber->saved_errno;
    fiber->entry(fiber);
}

void sanitizer_prepare(struct fiber *fiber, const struct stack *stack, char *top) {
    fiber->own = (struct sanitizer_fiber){.base = stack->base, .size = (size_t)(top - stack->base)};
    fiber->saved_on = &fiber->own;
    bobbin_machine_prepare(&fiber->machine, stack->base, top, sanitizer_begin);
}

bool sanitizer_swap(struct fiber *from, struct fiber *to, bool answer) {
    from->saved_on = sanitizer_current ? sanitizer_current : &sanitizer_thread_stack;
    sanitizer_current = to->saved_on;
    sanitizer_leave(from->saved_on, to->saved_on);
    answer = bobbin_machine_swap(&from->machine, &to->machine, answer);
    sanitizer_arrive();
    return answer;
}

#endif
