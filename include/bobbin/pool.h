/* A pool is the set of threads that run jobs. A process may have several pools. */
#ifndef BOBBIN_POOL_H
#define BOBBIN_POOL_H

#include <bobbin/result.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An opaque pool. Each of its threads, whenever it starts, has the CPU affinity, priority and
 * floating-point mode that the thread which created the pool had at that time. */
typedef struct bobbin_pool bobbin_pool;

/* A replacement for malloc and free. It gets every heap block of a pool and of the loops, guards,
 * channels and other objects that are made from it, so it must work until the last of those has
 * been destroyed. Stacks and task records are mapped from the operating system instead.
 *
 * Any thread or coroutine may call either function, several at once, and with Bobbin's locks held.
 * So they must be thread-safe, and must not call Bobbin. */
typedef struct {
    /* Returns `size` bytes, aligned to `alignment`, or NULL if there is no memory. `size` is never
     * 0, and is a multiple of `alignment`, which is a power of two. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    /* Gets the size and alignment that the block was allocated with. `block` is never NULL. */
    void (*deallocate)(void *user, void *block, size_t size, size_t alignment);
    void *user;
} bobbin_allocator;

/* Options for bobbin_pool_create. */
typedef struct {
    /* How many jobs the pool's threads run at once; at most 4095. The default is bobbin_cpu_count()
     * - 1, which leaves a CPU for the main thread, but at least 1. */
    unsigned workers;
    /* While a worker waits inside a job, a spare thread runs other jobs instead. This limits the
     * number of spare threads; the default is 256. The limit is soft: if work is queued and every
     * pool thread is waiting, Bobbin starts another thread anyway, and reports that once. */
    unsigned spare_threads;
    /* How many blocking jobs may run at once; the default is 64. Further ones are queued. This
     * limit is soft too: if every running blocking job is waiting in a call to Bobbin, a queued one
     * starts anyway, and Bobbin reports that once. */
    unsigned blocking_threads;
    /* The stack size of each pool thread. The default is 8 MiB, or 1 MiB on Windows and on 32-bit
     * machines, and the minimum is 256 KiB. A job can rely on only half of it, because a thread
     * that awaits the job may run it on top of the stack frames that it already has. Thread-local
     * variables do not count against it. */
    size_t stack_size;
    /* Receives reports of misuse, and of failures that nobody awaited. It runs on the thread that
     * found the error, so several threads may call it at once. `message` is valid only during the
     * call, and task names in it are not escaped. The default prints one line on stderr. */
    void (*on_error)(void *user, int status, const char *message);
    /* Each pool thread calls on_thread_start first and on_thread_stop last. That includes workers,
     * spare threads, blocking threads and service threads. Threads may start and exit at any time
     * in the pool's life. Your own threads do not call them, though they may run jobs as they wait.
     */
    void (*on_thread_start)(void *user);
    void (*on_thread_stop)(void *user);
    void *user; /* passed to the three callbacks above */
    union {
        /* Where the pool's heap memory comes from; the default is malloc. The struct is copied. */
        const bobbin_allocator *allocator;
        uint64_t allocator_storage; /* private: gives `allocator` the same size on every platform */
    };
    /* By default pool threads block every signal, except SIGPROF and those that a fault raises. If
     * this is true, they get the signal mask of the thread that creates the pool. Set it if jobs
     * start programs with posix_spawn, popen or system, which pass the mask on. */
    bool keep_signals;
    bool reserved_flags[3]; /* room for later fields; leave it zero */
    /* If this is not zero, one thread runs at a time, in an order that the seed decides, on a
     * virtual clock. The same program then runs the same way each time. The default is the number
     * in the environment variable BOBBIN_REPLAY, if that is set. */
    uint32_t replay_seed;
    uint64_t reserved[2]; /* room for later fields; leave it zero */
} bobbin_pool_options;

/* Creates a pool and starts its workers. Any thread may call it, and the caller must destroy the
 * pool. On failure it reports the error, sets errno to EINVAL, ENOMEM or the error from
 * pthread_create, and returns NULL. */
bobbin_pool *bobbin_pool_create(const bobbin_pool_options *options);

/* Ends all of the pool's tasks, joins its threads and frees it. Queued jobs still run, as do the
 * jobs that they submit, but bobbin_cancelled() returns true in them. Cancel callbacks run. Delayed
 * jobs and unresolved promises are cancelled. Tasks that wait only for each other are reported, and
 * one of their waits is ended. Any references that you still hold are released, so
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

/* Sets how many jobs the pool's threads run at once from now on, from 1 to bobbin_pool_workers().
 * Any other number is BOBBIN_INVALID. Any thread may call it, and it does not wait: running jobs
 * finish, and the surplus threads then sleep. Every queued job still runs. It does not limit
 * blocking jobs, or a thread of yours that runs the work that it awaits. */
int bobbin_pool_set_active_workers(bobbin_pool *pool, unsigned workers);

/* What a thread is to a pool. */
typedef enum {
    BOBBIN_THREAD_EXTERNAL, /* not one of this pool's threads */
    BOBBIN_THREAD_WORKER,   /* it starts with the pool, and lives as long */
    BOBBIN_THREAD_SPARE,    /* it runs jobs while a worker waits, and exits when idle */
    BOBBIN_THREAD_BLOCKING, /* it runs blocking jobs, and exits when idle */
    BOBBIN_THREAD_SERVICE   /* it serves timers, watches or ticks, or checks for deadlock */
} bobbin_thread_kind;

typedef struct {
    bobbin_thread_kind kind;
    /* Unique among the threads that now use the pool, and constant until this one exits. The
     * workers have 0 to bobbin_pool_workers() - 1. Any other thread gets the lowest free index, so
     * there is no fixed bound. */
    unsigned index;
} bobbin_thread;

/* Describes the calling thread. Any thread may call it, also in on_thread_start and on_thread_stop.
 * A NULL pool means the pool that the thread belongs to, or else the pool of the task that it is
 * running. The index is UINT_MAX if there is no such pool, or if a thread that is new to the pool
 * gets no memory, which is reported. */
bobbin_thread bobbin_this_thread(bobbin_pool *pool);

/* Returns how many CPUs the caller may use: the number in its affinity mask, or its cgroup's quota
 * rounded up, whichever is smaller, and at least 1. Any thread may call it. The answer is not
 * cached: each call reads the system's files again. */
unsigned bobbin_cpu_count(void);

#ifdef __cplusplus
}
#endif

#endif
