/* Clean-ups, and the shield that postpones a stop. */
#include "coroutine/delivery.h"

/* Returns the innermost generator's or coroutine's list. Outside both, reports and returns NULL. */
static struct cleanup_list *own_cleanups(const char *caller) {
    if (running_generator)
        return generator_cleanups(running_generator);
    if (current_context->kind >= CONTEXT_CLEANUP)
        return &coroutine_of(current_context)->cleanups;
    fail_call(NULL, BOBBIN_WRONG_THREAD, caller, "called outside a coroutine or a generator");
    return NULL;
}

int bobbin_defer(bobbin_callback cleanup, void *arg) {
    static const char caller[] = "bobbin_defer";
    struct cleanup_list *cleanups = own_cleanups(caller);
    if (!cleanups)
        return BOBBIN_WRONG_THREAD;
    if (!cleanup)
        return fail_call(NULL, BOBBIN_INVALID, caller, "the clean-up is NULL");
    /* A generator belongs to no pool. */
    struct allocator *allocator =
        running_generator ? NULL : coroutine_of(current_context)->loop->allocator;
    return cleanup_add(cleanups, allocator, cleanup, arg) ? BOBBIN_OK
                                                          : fail_no_memory(NULL, caller);
}

int bobbin_defer_pop(bool run) {
    static const char caller[] = "bobbin_defer_pop";
    struct cleanup_list *cleanups = own_cleanups(caller);
    if (!cleanups)
        return BOBBIN_WRONG_THREAD;
    return cleanup_pop(cleanups, run)
               ? BOBBIN_OK
               : fail_call(NULL, BOBBIN_INVALID, caller, "there is no clean-up");
}

bool bobbin_shield(bool on) {
    /* Nothing can cancel a plain thread or a callback. */
    if (current_context->kind < CONTEXT_CLEANUP)
        return current_context->kind == CONTEXT_JOB && job_context_shield(on);
    struct coroutine *coroutine = coroutine_of(current_context);
    const bool was_on = coroutine->context.exec.shielded;
    coroutine->context.exec.shielded = on;
    if (!on && coroutine->stop_wanted)
        delivery_request_stop(coroutine);
    return was_on;
}
