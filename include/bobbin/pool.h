/* A pool is the set of threads that run jobs. A process may have several pools. */
#ifndef BOBBIN_POOL_H
#define BOBBIN_POOL_H

#include <bobbin/result.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An opaque pool. Its threads block all signals except those that a fault raises. */
typedef struct bobbin_pool bobbin_pool;

/* Options for bobbin_pool_create. */
typedef struct {
    /* How many jobs the pool's threads run at once; at most 4095. The default is bobbin_cpu_count()
     * - 1, which leaves a CPU for the main thread, but at least 1. */
    unsigned workers;
    /* While a worker waits inside a job, a spare thread runs other jobs instead. This limits the
     * number of spare threads; the default is 256. The limit is soft: if work is queued and every
     * pool thread is waiting, Bobbin starts another thread anyway, and reports that once. */
    unsigned spare_threads;
    /* How many blocking jobs may run at once; the default is 64. Further ones are queued. */
    unsigned blocking_threads;
    /* The stack size of each pool thread. The default is 8 MiB, and the minimum is 256 KiB. A job
     * can rely on only half of it, because a thread that awaits the job may run it on top of the
     * stack frames that it already has. */
    size_t stack_size;
    /* Receives reports of misuse, and of failures that nobody awaited. It runs on the thread that
     * found the error, so several threads may call it at once. `message` is valid only during the
     * call, and task names in it are not escaped. The default prints one line on stderr. */
    void (*on_error)(void *user, int status, const char *message);
    /* Each pool thread calls on_thread_start first and on_thread_stop last. That includes workers,
     * spare threads, blocking threads and the timer thread. Threads may start and exit at any time
     * in the pool's life. */
    void (*on_thread_start)(void *user);
    void (*on_thread_stop)(void *user);
    void *user;           /* passed to the three callbacks above */
    uint64_t reserved[4]; /* room for later fields; leave it zero */
} bobbin_pool_options;

/* Creates a pool and starts its workers. Any thread may call it, and the caller must destroy the
 * pool. On failure it reports the error, sets errno to EINVAL, ENOMEM or the error from
 * pthread_create, and returns NULL. */
bobbin_pool *bobbin_pool_create(const bobbin_pool_options *options);

/* Ends all of the pool's tasks, joins its threads and frees it. Queued jobs still run, as do the
 * jobs that they submit, but bobbin_cancelled() returns true in them. Cancel callbacks run. Delayed
 * jobs and unresolved promises are cancelled. Any references that you still hold are released, so
 * do not use the pool's handles afterwards.
 *
 * A task of another pool may still hold one of those references, as its `previous` or through
 * `take_after`. Bobbin then delays releasing the references, along with the drop callbacks and
 * reports that this causes. Keep `user` alive until such tasks have ended.
 *
 * Any thread may call this, once your other threads have finished with the pool. It does nothing
 * except report an error if it is called from one of the pool's own tasks, threads or callbacks
 * (BOBBIN_DEADLOCK), or while the pool still has a loop (BOBBIN_INVALID). */
void bobbin_pool_destroy(bobbin_pool *pool);

/* Returns the number of workers, which never changes, or 0 for NULL. Any thread may call it. */
unsigned bobbin_pool_workers(const bobbin_pool *pool);

/* Returns how many CPUs the caller may use: the number in its affinity mask, or its cgroup's quota
 * rounded up, whichever is smaller, and at least 1. Any thread may call it. The answer is not
 * cached: each call reads the system's files again. */
unsigned bobbin_cpu_count(void);

#ifdef __cplusplus
}
#endif

#endif
