/* The threads of one pool: starts them, runs the user's hooks on them, and joins them in the end.
 * Invariant: at most one thread has exited and not been joined, because each thread that exits
 * joins the one that exited before it. */
#ifndef BOBBIN_BASE_THREAD_SET_H
#define BOBBIN_BASE_THREAD_SET_H

#include "base/atomic.h"
#include "base/memory.h"
#include "base/thread_starter.h"
#include "os/cpu.h"

/* What a thread of a set was started to do. */
struct thread_role {
    struct thread_set *threads;
    void (*body)(void *subject);
    void *subject;
};

struct thread_set {
    /* Set by the caller before thread_set_init. */
    struct allocator *allocator;
    size_t stack_size;
    bool keeps_signals;
    bool takes_turns; /* see base/turns.h */
    void (*on_start)(void *user);
    void (*on_stop)(void *user);
    void *user;
    void (*after_stop)(const struct thread_role *role); /* follows on_stop; may be NULL */

    fp_mode fp_mode; /* of the thread that called thread_set_init */

    struct os_mutex lock; /* protects the fields below */
    atomic_u32 starting;  /* threads that have not yet returned from on_start */
    unsigned dormant;
    atomic_u32 alive;                /* thread_set_start_soon changes it without the lock */
    struct pool_thread *last_exited; /* not yet joined; or NULL */
    struct thread_starter starter;
};

INTERNAL void thread_set_init(struct thread_set *threads);
/* Runs `body` on a thread called "bobbin-<role>-<number>". Returns 0 or an errno value. Every
 * thread inherits its attributes from the thread that made the first call. */
INTERNAL int thread_set_start(struct thread_set *threads, const char *role, unsigned number,
                              void (*body)(void *subject), void *subject);
/* The same for a caller that must not wait for another thread, where the set has a starter thread.
 * If the thread cannot be started, on_failure(subject) is called, on either thread. Call it again
 * only once `body` or `on_failure` has been called. */
INTERNAL void thread_set_start_soon(struct thread_set *threads, const char *role,
                                    void (*body)(void *subject), void (*on_failure)(void *subject),
                                    void *subject);
/* As thread_set_start, for a thread that may never be needed. It first calls wait_until_needed, and
 * exits if that returns false. Until then it is dormant: it has run no hook, and thread_set_size
 * does not count it. */
INTERNAL int thread_set_start_dormant(struct thread_set *threads, const char *role,
                                      bool (*wait_until_needed)(void *subject),
                                      void (*body)(void *subject), void *subject);
/* As os_thread_create, with the attributes of the set's threads. The thread is not one of the set:
 * it runs no hook, is not counted, and is the caller's to join. */
INTERNAL int thread_set_create_unlisted(struct thread_set *threads, struct os_thread *thread,
                                        struct os_thread_start *start);
/* The same for a thread that blocks in the system, and so must not take turns under replay. */
INTERNAL int thread_set_start_outside(struct thread_set *threads, const char *role, unsigned number,
                                      void (*body)(void *subject), void *subject);
/* Returns once every thread has returned from on_start. */
INTERNAL void thread_set_wait_started(struct thread_set *threads);
INTERNAL unsigned thread_set_size(struct thread_set *threads);
/* The same with the starter and the dormant threads, and without the lock. */
INTERNAL unsigned thread_set_size_with_starter(const struct thread_set *threads);
/* Waits until every thread has ended, and destroys the set. */
INTERNAL void thread_set_join_all(struct thread_set *threads);
/* NULL unless the calling thread belongs to a set. */
INTERNAL const struct thread_role *thread_set_own_role(void);
/* Whether the calling thread belongs to this set. */
INTERNAL bool thread_set_has_caller(const struct thread_set *threads);

/* The calling thread's stack. False if it cannot be found. */
INTERNAL bool thread_stack_bounds(uintptr_t *low, uintptr_t *high);

#endif
