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

/* All zero is a starter that has no thread yet. One thread at a time may call its functions. */
struct thread_starter {
    atomic_u32 state;
    bool is_running;
    struct os_thread own_handle;
    struct os_thread_start own_start;
    /* The request and its answer. */
    struct os_thread *thread;
    struct os_thread_start *start;
    int error;
};

/* As os_thread_create. The first call also creates the starter thread. */
INTERNAL int thread_starter_create(struct thread_starter *starter, struct os_thread *thread,
                                   struct os_thread_start *start);
INTERNAL void thread_starter_stop(struct thread_starter *starter);

#endif
