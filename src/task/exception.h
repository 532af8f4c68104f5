/* A task whose stored status is BOBBIN_EXCEPTION_ATTACHED holds a reference to an exception in its
 * value, from when its result is stored until its record is freed. See bobbin/binding.h. */
#ifndef BOBBIN_TASK_EXCEPTION_H
#define BOBBIN_TASK_EXCEPTION_H

#include "task/context.h"

#include <bobbin/binding.h>

/* NULL if the result has none. */
HOT_INLINE bobbin_exception *result_exception(bobbin_result result) {
    return UNLIKELY(result.status == BOBBIN_EXCEPTION_ATTACHED) ? result.value.ptr : NULL;
}

/* A failure that takes over the reference to `exception`, which may be NULL. */
static inline bobbin_result result_with_exception(bobbin_exception *exception) {
    bobbin_result result = bobbin_fail(exception ? BOBBIN_EXCEPTION_ATTACHED : BOBBIN_EXCEPTION);
    result.value.ptr = exception;
    return result;
}

/* Adds a reference to the result's exception, for a second holder of the result. */
HOT_INLINE bobbin_result result_shared(bobbin_result result) {
    bobbin_exception *exception = result_exception(result);
    if (exception)
        exception->retain(exception);
    return result;
}

static inline void exception_call_release(void *argument) {
    bobbin_exception *exception = argument;
    exception->release(exception);
}

/* Gives back the result's reference to its exception, if it has one. */
static inline void result_release(bobbin_result result) {
    if (result_exception(result))
        callback_run(exception_call_release, result_exception(result));
}

/* The result as the C interface gives it, which is without its exception. */
HOT_INLINE bobbin_result result_for_c(bobbin_result result) {
    return UNLIKELY(result.status == BOBBIN_EXCEPTION_ATTACHED) ? bobbin_fail(BOBBIN_EXCEPTION)
                                                                : result;
}

#endif
