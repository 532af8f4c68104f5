#include "task/error.h"

#include "task/context.h"

#include <errno.h>
#include <stdio.h>

const char *bobbin_strerror(int status) {
    static const char *const texts[] = {
        [-BOBBIN_OK] = "success",
        [-BOBBIN_PENDING] = "pending",
        [-BOBBIN_CANCELLED] = "cancelled",
        [-BOBBIN_NO_MEMORY] = "out of memory",
        [-BOBBIN_INVALID] = "invalid argument",
        [-BOBBIN_STALE] = "stale handle",
        [-BOBBIN_WRONG_THREAD] = "wrong thread",
        [-BOBBIN_DEADLOCK] = "deadlock",
        [-BOBBIN_CLOSED] = "closed",
        [-BOBBIN_TIMED_OUT] = "timed out",
        [-BOBBIN_EXCEPTION] = "a C++ exception",
    };
    if (status > 0)
        return "the program's own error";
    return status > -(int)(sizeof texts / sizeof *texts) ? texts[-status] : "unknown status";
}

int fail_call(const bobbin_pool *pool, int status, const char *caller, const char *why) {
    if (!pool)
        pool = context_pool(current_context);
    report(pool ? &pool->scheduler.reporter : NULL, status, "%s: %s", caller, why);
    return status;
}

int fail_named(const bobbin_pool *pool, int status, const char *caller, const char *why,
               const atomic_ptr *name) {
    const char *text = load_acquire(name);
    if (!text)
        return fail_call(pool, status, caller, why);
    char named[256];
    snprintf(named, sizeof named, "%s (\"%.100s\")", why, text);
    return fail_call(pool, status, caller, named);
}

void *fail_creation(const bobbin_pool *pool, int status, const char *caller, const char *why) {
    fail_call(pool, status, caller, why);
    errno = status == BOBBIN_INVALID ? EINVAL : ENOMEM;
    return NULL;
}

int fail_stale(bobbin_task handle, const char *caller) {
    return fail_call(pool_of(handle.record), BOBBIN_STALE, caller,
                     "the handle was already given back, by an await, a release or a then");
}

int fail_no_memory(const bobbin_pool *pool, const char *caller) {
    return fail_call(pool, BOBBIN_NO_MEMORY, caller, "out of memory");
}
