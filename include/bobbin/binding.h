/* What bobbin.hpp needs of the library beyond the C interface. Programs do not call these. */
#ifndef BOBBIN_BINDING_H
#define BOBBIN_BINDING_H

#include <bobbin/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The status of a result whose value.ptr is a bobbin_exception. A body or a resolver that gives it
 * hands one reference to its task. The task shares the exception with its group and with tasks that
 * depend on it, and reports `what` if nobody takes the failure. The C interface gives the result as
 * BOBBIN_EXCEPTION with a value of zero, so C code has nothing to free.
 *
 * A graph node that gives this status keeps its reference, and its `arg` points to the pointer. */
enum { BOBBIN_EXCEPTION_ATTACHED = -100 };

/* An exception, counted by references. */
typedef struct bobbin_exception {
    const char *what;
    void (*retain)(struct bobbin_exception *exception);
    void (*release)(struct bobbin_exception *exception);
} bobbin_exception;

/* A new reference to the exception that the task ended with; NULL if it has none. */
bobbin_exception *bobbin_exception_of(bobbin_task task);

/* As bobbin_await_checked, but it can give BOBBIN_EXCEPTION_ATTACHED, with a new reference. */
int bobbin_await_with_exception(bobbin_task task, bobbin_result *result);

/* Tells the library of the C++ runtime's __cxa_get_globals, for where the linker has not. */
typedef void *(*bobbin_exception_state_fn)(void);
void bobbin_register_exception_state(bobbin_exception_state_fn locate);

enum { BOBBIN_BLOCK_SIZE = 256, BOBBIN_BLOCK_ALIGNMENT = 64 };

/* Up to BOBBIN_BLOCK_SIZE bytes of the memory that options.copy uses. Any thread may free them,
 * with the same size, while the pool lives. On failure it reports, and returns NULL. */
void *bobbin_block_allocate(bobbin_pool *pool, size_t size);
void bobbin_block_free(void *block, size_t size);

/* The pool that the loop was made with; NULL for NULL. */
bobbin_pool *bobbin_loop_pool(const bobbin_loop *loop);

/* Reports "<caller>: <why>" to the calling task's pool, or else on stderr. Returns `status`. */
int bobbin_report(int status, const char *caller, const char *why);

#ifdef __cplusplus
}
#endif

#endif
