/* The threads of one pool: started with a name and with signals blocked, and joined in the end.
 * Invariant: at most one thread has left and not been joined; each that leaves joins the last. */
#ifndef BOBBIN_BASE_THREAD_SET_H
#define BOBBIN_BASE_THREAD_SET_H

#include "base/compiler.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct thread_set {
    size_t stack_size;
    void (*on_start)(void *user);
    void (*on_stop)(void *user);
    void *user;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned starting, alive;
    bool has_exited;
    pthread_t leaver;
};

/* The first four fields are the caller's to set. */
INTERNAL void thread_set_init(struct thread_set *threads);
/* Runs `body` on a thread called "bobbin-<role>-<number>". Returns 0 or an errno value. */
INTERNAL int thread_set_start(struct thread_set *threads, const char *role, unsigned number,
                              void (*body)(void *subject), void *subject);
/* Returns once every thread has been through on_start. */
INTERNAL void thread_set_wait_started(struct thread_set *threads);
INTERNAL unsigned thread_set_size(struct thread_set *threads);
/* Waits until every thread has ended. */
INTERNAL void thread_set_join_all(struct thread_set *threads);
/* Whether the calling thread is one of this thread set. */
INTERNAL bool thread_set_has_caller(const struct thread_set *threads);

/* The calling thread's stack. False if it cannot be found. */
INTERNAL bool thread_stack_bounds(uintptr_t *low, uintptr_t *high);

#endif
