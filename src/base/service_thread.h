/* A thread that sleeps until it is woken or a deadline comes, and then calls `serve`.
 *   1. A waker makes its change, and then adds to `wakes`.
 *   2. The thread reads `wakes`, and then calls `serve`.
 *   3. It sleeps only while `wakes` is as it read it in step 2.
 * A tick must not wait for a thread to start, so one can be started before it is needed. Until it
 * is first woken it is dormant, as base/thread_set.h describes. */
#ifndef BOBBIN_BASE_SERVICE_THREAD_H
#define BOBBIN_BASE_SERVICE_THREAD_H

#include "base/thread_set.h"

struct service_thread;
/* Returns when to call it again, on clock_now(); or NEVER; or SERVICE_WAS_REPLACED. */
typedef double service_function(struct service_thread *thread);
#define SERVICE_WAS_REPLACED (-1.0)

struct service_thread {
    service_function *serve;
    const char *role;
    struct thread_set *threads;
    struct os_mutex start_lock;
    atomic_u32 is_started;
    atomic_u32 wakes; /* its futex; the lowest bit tells it to exit */
};

INTERNAL void service_thread_init(struct service_thread *thread, struct thread_set *threads,
                                  const char *role, service_function *serve);
/* Starts it, unless that has been done. False if it cannot be started. */
INTERNAL bool service_thread_start(struct service_thread *thread);
/* For a call of `serve` that is about to wait. Starts another thread, which calls `serve` at once
 * and from then on. Returns 0 or an errno value. After 0, this call must return
 * SERVICE_WAS_REPLACED. */
INTERNAL int service_thread_replace(struct service_thread *thread);
INTERNAL void service_thread_wake(struct service_thread *thread);
/* Tells it to exit. If it has ever been woken, it calls `serve` once more first. */
INTERNAL void service_thread_stop(struct service_thread *thread);
INTERNAL void service_thread_dispose(struct service_thread *thread);

#endif
