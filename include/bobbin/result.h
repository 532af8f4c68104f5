/* Statuses, results, and the types of your callbacks. Any thread may call these functions. */
#ifndef BOBBIN_RESULT_H
#define BOBBIN_RESULT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A status is an int. 0 is success, negative values are Bobbin's, and positive values are yours. A
 * "failure" is any status other than BOBBIN_OK and BOBBIN_CANCELLED. */
enum {
    BOBBIN_OK = 0,
    BOBBIN_PENDING = -1,      /* not ready yet; no task can end with this status */
    BOBBIN_CANCELLED = -2,    /* the task was cancelled or stopped */
    BOBBIN_NO_MEMORY = -3,    /* out of memory, stacks, threads or descriptors */
    BOBBIN_INVALID = -4,      /* a bad argument, or a call that is not allowed now */
    BOBBIN_STALE = -5,        /* the task's last reference was already released */
    BOBBIN_WRONG_THREAD = -6, /* also: a frame wait outside a coroutine, or a wait in a clean-up */
    BOBBIN_DEADLOCK = -7,     /* the wait could never end, so it was not started */
    BOBBIN_CLOSED = -8,       /* the channel, group, promise or stream accepts or gives no more */
    BOBBIN_TIMED_OUT = -9,    /* the task was cancelled by its own options.timeout */
    BOBBIN_EXCEPTION = -10,   /* a C++ body threw; see bobbin.hpp */
};

/* Returns a short description of any status, as a constant string. All positive statuses share one
 * description. */
const char *bobbin_strerror(int status);

/* The value that a task returns or a generator yields. Bobbin never dereferences or frees `ptr`;
 * see drop_result in bobbin_options. */
typedef union {
    void *ptr;
    int64_t i;
    double d;
} bobbin_value;

/* How a task ended. */
typedef struct {
    int status;
    bobbin_value value; /* what the body returned, or zero if Bobbin set the status */
} bobbin_result;

/* Returns a result with this status and a value of zero. */
static inline bobbin_result bobbin_fail(int status) {
    bobbin_result result;
    result.status = status;
    result.value.i = 0;
    return result;
}

/* Returns a successful result with a value of zero. */
static inline bobbin_result bobbin_ok(void) {
    return bobbin_fail(BOBBIN_OK);
}

/* Returns a successful result with value.ptr set. */
static inline bobbin_result bobbin_ok_ptr(void *ptr) {
    bobbin_result result = bobbin_ok();
    result.value.ptr = ptr;
    return result;
}

/* Returns a successful result with value.i set. */
static inline bobbin_result bobbin_ok_int(int64_t i) {
    bobbin_result result = bobbin_ok();
    result.value.i = i;
    return result;
}

/* Returns a successful result with value.d set. */
static inline bobbin_result bobbin_ok_double(double d) {
    bobbin_result result = bobbin_ok();
    result.value.d = d;
    return result;
}

/* The body of a job, a coroutine or a generator. If a task's body returns BOBBIN_PENDING, Bobbin
 * reports that, and the task ends with BOBBIN_INVALID. */
typedef bobbin_result (*bobbin_fn)(void *arg);

/* The body of a continuation. `previous` is the result of the task that it follows. The body owns
 * whatever previous.value points to. */
typedef bobbin_result (*bobbin_then_fn)(void *arg, bobbin_result previous);

/* A callback with no result. Each function or option that takes one says which thread calls it. */
typedef void (*bobbin_callback)(void *arg);

#ifdef __cplusplus
}
#endif

#endif
