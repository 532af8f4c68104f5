/* Data parallelism: parallel for, fork and join, reduction, scan, sorting and pipelines.
 *
 * Any thread, job or coroutine may call these functions, and calls may be nested. Except for
 * bobbin_submit_for, each returns only after all of its callbacks have returned, and borrows its
 * arguments until then. If the caller is a job or a plain thread, it does part of the work
 * alongside the pool's threads. If the caller is a coroutine, it suspends and the callbacks run in
 * a job, so they cannot use frame waits. A coroutine's clean-up or predicate does all the work
 * itself. If the calling job is cancelled and has no shield on, every function except bobbin_join
 * stops early and returns BOBBIN_CANCELLED.
 *
 * On whichever thread it runs, a callback has the caller's floating-point mode, priority and
 * shield, and the tasks that it starts get the parent that they would get from the caller. A change
 * that a callback makes to the shield ends when the callback returns. */
#ifndef BOBBIN_PARALLEL_H
#define BOBBIN_PARALLEL_H

#include <bobbin/task.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The body of a parallel for, which processes the items in [begin, end). `lane` is an index below
 * bobbin_pool_workers() + 1, for scratch memory: within one parallel for, bodies that run at the
 * same time have different lanes. The first non-zero return value stops the parallel for, and
 * becomes its status. */
typedef int (*bobbin_range_fn)(void *arg, size_t begin, size_t end, unsigned lane);

/* Calls `body` on ranges that together cover [0, count) exactly once, in any order. `grain` is the
 * smallest number of items that is worth a call. If it is 0, Bobbin sizes the ranges only by how
 * long they take. Once the call has been stopped, ranges that have not started are skipped. */
int bobbin_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body, void *arg);

/* Options for bobbin_for_with. */
typedef struct {
    /* As for bobbin_for. */
    size_t grain;
    /* The most items in one call of the body; 0 means no bound. Set it if a few neighbouring items
     * can be far slower than the rest, so that they spread over the threads. A value below `grain`
     * is BOBBIN_INVALID. Only the range that ends at `count` can then be shorter than `grain`. */
    size_t max_chunk;
    uint64_t reserved[4]; /* room for later fields; leave it zero */
} bobbin_for_options;

/* bobbin_for, with options. NULL selects the defaults. */
int bobbin_for_with(bobbin_pool *pool, size_t count, bobbin_range_fn body, void *arg,
                    const bobbin_for_options *options);

/* Processes the tile [x_begin, x_end) x [y_begin, y_end). `lane` and the return value are as for
 * bobbin_range_fn. */
typedef int (*bobbin_tile_fn)(void *arg, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                              unsigned lane);

/* Calls `body` once for each tile of [0, width) x [0, height), in any order. Tiles begin at
 * multiples of the tile size, and those at the far edges may be smaller. A tile size of 0 is
 * BOBBIN_INVALID. Once the call has been stopped, tiles that have not started are skipped. */
int bobbin_for_tiles(bobbin_pool *pool, size_t width, size_t height, size_t tile_width,
                     size_t tile_height, bobbin_tile_fn body, void *arg);

/* Runs bobbin_for as a job, and returns at once. The task follows the rules in bobbin/task.h, and
 * ends with the status of the parallel for. */
bobbin_task bobbin_submit_for(bobbin_pool *pool, size_t count, size_t grain, bobbin_range_fn body,
                              void *arg, const bobbin_options *options);

/* Runs a(arg_a) and b(arg_b), at the same time if a worker is free. Both always run, even if the
 * caller is cancelled or memory runs out. They may run one after the other, so neither may wait for
 * the other. If the pool or a function is NULL, this reports the error, and still runs the
 * functions that it was given.
 *
 * Deep in a recursion of tiny joins, while no worker is idle and the caller has older forks on
 * offer, this simply calls both functions. So a function that changes the shield should restore it.
 */
void bobbin_join(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b, void *arg_b);

/* Where it can, the header makes those two calls itself, so that the compiler can inline them.
 * Define BOBBIN_NO_INLINE_JOIN to prevent that. Do not use the two names below. */
#if defined(__GNUC__) && defined(__ELF__) && !defined(BOBBIN_NO_INLINE_JOIN)

/* Points to a word that is 0 while the calling thread's joins need not fork. */
extern __thread const uint32_t *bobbin_private_fork_demand;

static inline __attribute__((always_inline)) void
bobbin_private_join(bobbin_pool *pool, bobbin_callback a, void *arg_a, bobbin_callback b,
                    void *arg_b) {
    if (__builtin_expect(!__atomic_load_n(bobbin_private_fork_demand, __ATOMIC_RELAXED) && a && b,
                         1)) {
        a(arg_a);
        b(arg_b);
    } else {
        bobbin_join(pool, a, arg_a, b, arg_b);
    }
}

#define bobbin_join(...) bobbin_private_join(__VA_ARGS__)
#endif

/* Reduces the items in [0, count) into the `size` bytes at `total`. On entry, *total must hold the
 * identity value. `fold` adds a chunk of items to a partial result, which starts as a byte copy of
 * the identity. A chunk has at least `grain` items; 0 selects a default. `merge` adds the partial
 * result `right` to the adjacent one, `left`, and frees whatever `right` owns. Several threads call
 * both functions at once.
 *
 * The chunks and the order of merging depend only on `count` and `grain`, so the result is the
 * same, bit for bit, with any number of workers. After BOBBIN_CANCELLED or BOBBIN_NO_MEMORY, *total
 * covers the chunks that ran. A `size` of 0 is BOBBIN_INVALID. */
int bobbin_reduce(bobbin_pool *pool, size_t count, size_t grain, void *total, size_t size,
                  void (*fold)(void *arg, size_t begin, size_t end, void *partial),
                  void (*merge)(void *arg, void *left, const void *right), void *arg);

/* A prefix scan. It reduces [0, count) into *total with the same arguments as bobbin_reduce. After
 * it has folded a chunk, it also calls `emit` once on that chunk, with the reduction of all the
 * items before it. `emit` may overwrite the chunk's items. Several threads call `fold` and `emit`
 * at once, on different chunks, in any order. Partial results are copied as plain bytes, and must
 * own nothing.
 *
 * The chunks are merged from left to right, so every value is the same, bit for bit, with any
 * number of workers. The call allocates a partial result for each chunk, and there are at most
 * 4,096 chunks. After BOBBIN_CANCELLED, some chunks have not been emitted, and *total covers only
 * the first items. After BOBBIN_NO_MEMORY, no callback has run. */
int bobbin_scan(bobbin_pool *pool, size_t count, size_t grain, void *total, size_t size,
                void (*fold)(void *arg, size_t begin, size_t end, void *partial),
                void (*merge)(void *arg, void *left, const void *right),
                void (*emit)(void *arg, size_t begin, size_t end, const void *before), void *arg);

/* Sorts `count` items of `size` bytes each. The sort is stable. `compare` works as for qsort_r, but
 * several threads call it at once, and it may receive copies of the items. The sort allocates a
 * buffer as large as the array, or two pointers for each item if `size` is over 128. After
 * BOBBIN_CANCELLED or BOBBIN_NO_MEMORY, the array still holds all of its items, in an unspecified
 * order. A `size` of 0 is BOBBIN_INVALID. */
int bobbin_sort(bobbin_pool *pool, void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *arg), void *arg);

/* The stages of a pipeline. `read`, `transform` and `write` are required. Each of them returns a
 * status, and runs on the calling thread or on a pool thread. */
typedef struct {
    /* Sets *item to the next item, or returns BOBBIN_CLOSED at the end of the stream. Only one call
     * runs at a time. */
    int (*read)(void *arg, void **item);
    /* Processes an item in place. Many calls may run at once. */
    int (*transform)(void *arg, void *item);
    /* Takes ownership of an item, even if it then fails. Only one call runs at a time, and the
     * items come in the order in which they were read. */
    int (*write)(void *arg, void *item);
    /* Takes ownership of each item that was read but never passed to `write`. The calls come in
     * order, after the other stages have stopped. */
    void (*discard)(void *arg, void *item);
    /* How many items may be in flight at once; capped at 65,536. The default is twice the number of
     * workers, plus 4. */
    size_t window;
    uint64_t reserved[4]; /* room for later fields; leave it zero */
} bobbin_stages;

/* Runs a stream of items through the stages. If a stage fails, the stream ends as it would in
 * serial code: the items before the failed one are still written, and the status is that of the
 * earliest item that failed. The call can also fail with BOBBIN_NO_MEMORY. */
int bobbin_pipeline(bobbin_pool *pool, const bobbin_stages *stages, void *arg);

#ifdef __cplusplus
}
#endif

#endif
