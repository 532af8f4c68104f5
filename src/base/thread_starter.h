/* Starts threads on behalf of other threads.
 *
 * A new thread inherits its creator's CPU affinity, nice value, scheduling policy, seccomp filters
 * and more, and some of those cannot be changed back without privileges. Any thread may cause a
 * pool to start one. So a starter thread, which runs nothing else, creates them all, and they
 * inherit from the thread that created the starter. */
#ifndef BOBBIN_BASE_THREAD_STARTER_H
#define BOBBIN_BASE_THREAD_STARTER_H

#include "base/atomic.h"
#include "os/os.h"

/* A call that the starter thread makes for a thread that does not wait for it. It must not block,
 * since a request may come meanwhile. While it returns false, it is repeated after a pause. */
struct starter_call {
    bool (*attempt)(struct starter_call *call);
};

/* All zero is a starter that has no thread yet. One thread at a time may create or stop. */
struct thread_starter {
    atomic_u32 state;
    bool is_running;
    struct os_thread own_handle;
    struct os_thread_start own_start;
    /* The request and its answer. */
    struct os_thread *thread;
    struct os_thread_start *start;
    int error;
    struct starter_call *call;
};

/* As os_thread_create. The first call also creates the starter thread. */
INTERNAL int thread_starter_create(struct thread_starter *starter, struct os_thread *thread,
                                   struct os_thread_start *start);
/* For a starter that is running. The last call must have begun the attempt that returns true. */
INTERNAL void thread_starter_post(struct thread_starter *starter, struct starter_call *call);
/* Every call that was posted must have begun that attempt. */
INTERNAL void thread_starter_stop(struct thread_starter *starter);

#endif
