/* Waiting for a socket or another descriptor without occupying a thread. */
#ifndef BOBBIN_WATCH_H
#define BOBBIN_WATCH_H

#include <bobbin/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a watch waits for: one of these, or both. */
enum { BOBBIN_READABLE = 1, BOBBIN_WRITABLE = 2 };

/* Returns a task that succeeds once the descriptor (on Windows, the socket) is ready for one of
 * `events`, has hung up or has an error. Its value.i holds those of `events` that would not block;
 * after a hang-up or an error that is all of them. A regular file is always ready. Any thread may
 * call this, and any number of tasks may watch one descriptor. One thread, which starts with the
 * pool's first watch, serves them all. In a tick, a watch that is ready at once or fails may end a
 * moment after this returns.
 *
 * The descriptor stays the caller's, and must stay open until the task has ended. After that Bobbin
 * does not use it, so it may be closed at once. Make it non-blocking: another reader may take the
 * data first.
 *
 * The options are those of a promise, such as `timeout`, `group` and `name`, but not `drop_result`.
 * Cancelling the task ends it at once. Releasing it does not cancel it. It fails with
 * BOBBIN_INVALID if the descriptor is not open, and with BOBBIN_NO_MEMORY if the system refuses
 * memory, a thread or a descriptor. */
bobbin_task bobbin_watch(bobbin_pool *pool, intptr_t descriptor, int events,
                         const bobbin_options *options);

#ifdef __cplusplus
}
#endif

#endif
