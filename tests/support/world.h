/* What every test starts with: a pool whose reports are caught, and a loop on the test's thread.
 * The world ends after the test has returned, so await whatever borrows the test's locals. */
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include <bobbin.h>
#include <pthread.h>

#define DT (1.0 / 64)

extern struct world {
    bobbin_pool *pool;
    bobbin_loop *loop;
    pthread_t thread;
    size_t thread_stack_size; /* for AS_THREAD; each test starts with 0, the system's default */
} world;

void world_begin(void);
/* Also undoes the hooks of base/testing.h. */
void world_end(void);

/* Each replaces its part of the world; a new pool brings a new loop. */
void use_pool(bobbin_pool_options options);
void use_workers(unsigned workers);
void use_loop(bobbin_loop_options options);
void destroy_loop(void);
void destroy_pool(void);
/* For a pool that has no tasks yet: a wait counts as long after this time, not after 0.4 s. */
void search_for_deadlock_after(double seconds);
/* For a test that counts threads or allocations: a stall makes any wait long, and a search adds to
 * both. */
void never_search_for_deadlock(void);
/* A pool that the caller destroys. Zero workers means test_workers(); reports are caught. */
bobbin_pool *make_pool(bobbin_pool_options options);

/* The world's pool and loop, with no options. */
bobbin_task submit(bobbin_fn fn, void *arg);
bobbin_task start(bobbin_fn fn, void *arg);
bobbin_task promise(void);
bobbin_task group(void);
bobbin_task then(bobbin_task previous, bobbin_then_fn fn, void *arg);
/* Resolves the promise with this status, and takes its reference. */
void end_promise(bobbin_task task, int status);

void tick(void);
void ticks(unsigned count);
uint64_t frame(void);
bool on_test_thread(void);

/* Ticks until the task ends, then awaits it. This thread runs no job meanwhile. */
bobbin_result finish(bobbin_task task);
/* The same with no ticks. */
bobbin_result await_unaided(bobbin_task task);
/* Waits until the pool counts no live task: a leaked one hangs here, and shows in the dump. It
 * polls the loop if that has mail, since a notice holds a reference (coroutine/delivery.h). */
void wait_for_no_tasks(void);
/* What the pool holds, from its allocator and from the system. */
uint64_t pool_bytes(void);

/* Keeps every worker in a job, so that what is submitted next stays queued. */
void hold_workers(void);
void release_workers(void);

/* Runs `fn` as each kind of caller that the library tells apart. */
enum caller { AS_THREAD, AS_JOB, AS_BLOCKING_JOB, AS_COROUTINE, CALLER_KINDS };
bobbin_task launch(enum caller caller, bobbin_fn fn, void *arg);
#define FOR_EACH_CALLER(each) for (enum caller each = 0; (each) < CALLER_KINDS; (each)++)

/* A thread that the caller joins. With a `stack_size` of 0 it has the system's default. */
pthread_t start_thread(void *(*run)(void *arg), void *arg, size_t stack_size);

/* From now on the library gets no memory; and how often it has asked since. */
void forbid_allocation(void);
uint64_t allocations_refused(void);

#endif
