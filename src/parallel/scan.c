/* bobbin_scan: a prefix scan in one pass over memory, in which no thread waits for another.
 *
 * Slot i comes to hold the prefix of chunk i: the reduction of the chunks before it. It is always
 * computed by merging the chunks from left to right, so it does not depend on which thread does
 * what.
 *   1. A thread takes the next few chunks from `next_chunk`. It folds each into the following
 *      slot, and releases that slot's `is_folded`.
 *   2. It adds one to `arrivals`. If that was 0, it becomes the merger; otherwise the merger sees
 *      the addition and does step 3 again.
 *   3. The merger adds each folded chunk in turn to the total, copies the total over that chunk's
 *      partial result, and releases `merged`. It then subtracts the arrivals that it has seen.
 *   4. The thread emits the chunks that it has folded and whose prefix is ready. Chunks are taken
 *      in order, so those are usually its last few, whose items are still in its cache.
 *   5. When every chunk has been folded, a second parallel for emits those that are left. */
#include "base/memory.h"
#include "parallel/call.h"
#include "parallel/chunks.h"
#include "parallel/for.h"

#include <string.h>

/* Slots take whole cache lines. The partial result comes first, for its alignment. */
struct scan_slot_tail {
    atomic_u32 is_folded;    /* the slot holds the partial result of the chunk before it */
    uint32_t next_unemitted; /* in the queue of the lane that folded this slot's chunk */
};

/* The chunks that one lane has folded and not emitted, oldest first. */
struct scan_queue {
    OWN_CACHE_LINE uint32_t length;
    uint32_t first, last;
};

struct scan {
    bobbin_pool *pool;
    void (*fold)(void *arg, size_t begin, size_t end, void *partial);
    void (*merge)(void *arg, void *left, const void *right);
    void (*emit)(void *arg, size_t begin, size_t end, const void *before);
    void *arg;
    void *total;
    size_t size, stride;
    struct chunks chunks;
    struct scan_queue *queues; /* one for each lane */
    char *slots;               /* one more than there are chunks */
    uint32_t *leftovers;       /* the chunks of step 5 */

    OWN_CACHE_LINE atomic_u32 next_chunk;
    atomic_u32 arrivals;
    atomic_u32 merged; /* the prefix of every slot up to this one is ready */
};

static void *scan_slot(const struct scan *scan, size_t chunk) {
    return scan->slots + chunk * scan->stride;
}

static struct scan_slot_tail *scan_tail(const struct scan *scan, size_t chunk) {
    return (struct scan_slot_tail *)scan_slot(scan, chunk + 1) - 1;
}

static void scan_merge_folded(struct scan *scan, struct exec_context *context) {
    for (uint32_t next = load_relaxed(&scan->merged) + 1;
         next <= scan->chunks.count && load_acquire(&scan_tail(scan, next)->is_folded); next++) {
        scan->merge(scan->arg, scan->total, scan_slot(scan, next));
        current_context = context;
        memcpy(scan_slot(scan, next), scan->total, scan->size);
        store_release(&scan->merged, next);
    }
}

static void scan_fold(const struct scan *scan, uint32_t chunk, struct exec_context *context) {
    void *partial = memcpy(scan_slot(scan, chunk + 1), scan_slot(scan, 0), scan->size);
    scan->fold(scan->arg, chunk_begin(&scan->chunks, chunk), chunk_begin(&scan->chunks, chunk + 1),
               partial);
    current_context = context;
    store_release(&scan_tail(scan, chunk + 1)->is_folded, 1);
}

/* Steps 2 and 3. */
static void scan_arrive(struct scan *scan, struct exec_context *context) {
    for (uint32_t seen = fetch_add(&scan->arrivals, 1) == 0; seen;) {
        scan_merge_folded(scan, context);
        seen = fetch_sub(&scan->arrivals, seen) - seen;
    }
}

static void scan_emit(const struct scan *scan, uint32_t chunk, struct exec_context *context) {
    scan->emit(scan->arg, chunk_begin(&scan->chunks, chunk), chunk_begin(&scan->chunks, chunk + 1),
               scan_slot(scan, chunk));
    current_context = context;
}

/* A chunk's link is in the slot that it was folded into, which its lane writes anyway. */
static uint32_t *scan_link(const struct scan *scan, uint32_t chunk) {
    return &scan_tail(scan, chunk + 1)->next_unemitted;
}

static void scan_enqueue(const struct scan *scan, struct scan_queue *queue, uint32_t chunk) {
    *(queue->length++ ? scan_link(scan, queue->last) : &queue->first) = chunk;
    queue->last = chunk;
}

static uint32_t scan_dequeue(const struct scan *scan, struct scan_queue *queue) {
    const uint32_t chunk = queue->first;
    if (--queue->length)
        queue->first = *scan_link(scan, chunk);
    return chunk;
}

/* Steps 1 to 4. The range says only how many chunks to take. */
static int scan_take_chunks(void *arg, size_t begin, size_t end, unsigned lane) {
    struct scan *scan = arg;
    struct scan_queue *queue = &scan->queues[lane];
    struct exec_context *context = current_context;
    const uint32_t count = (uint32_t)(end - begin);
    const uint32_t first = fetch_add(&scan->next_chunk, count);
    for (uint32_t chunk = first; chunk < first + count; chunk++) {
        scan_enqueue(scan, queue, chunk);
        scan_fold(scan, chunk, context);
    }
    scan_arrive(scan, context);
    const uint32_t merged = load_acquire(&scan->merged);
    while (queue->length && queue->first <= merged) {
        if (parallel_checkpoint())
            return BOBBIN_CANCELLED;
        scan_emit(scan, scan_dequeue(scan, queue), context);
    }
    return BOBBIN_OK;
}

static int scan_emit_leftovers(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct scan *scan = arg;
    for (struct exec_context *context = current_context; begin < end; begin++)
        scan_emit(scan, scan->leftovers[begin], context);
    return BOBBIN_OK;
}

static int scan_both_passes(struct scan *scan, size_t lanes) {
    struct for_call call = {scan->pool, scan->chunks.count, 1, SIZE_MAX, scan_take_chunks, scan};
    const int status = for_run(&call, (uintptr_t)scan->fold);
    if (status)
        return status;
    ASSERT(load_relaxed(&scan->merged) == scan->chunks.count);
    call.count = 0;
    call.body = scan_emit_leftovers;
    for (struct scan_queue *queue = scan->queues; queue < scan->queues + lanes; queue++)
        while (queue->length)
            scan->leftovers[call.count++] = scan_dequeue(scan, queue);
    return for_run(&call, (uintptr_t)scan->emit);
}

static int scan_run(void *arg) {
    struct scan *scan = arg;
    const size_t chunks = scan->chunks.count;
    if (chunks == 0)
        return BOBBIN_OK;
    if (scan->size > SIZE_MAX / 4 / (chunks + 1))
        return BOBBIN_NO_MEMORY;
    const size_t lanes = bobbin_pool_workers(scan->pool) + 1;
    scan->stride =
        (scan->size + sizeof(struct scan_slot_tail) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    const size_t bytes = lanes * sizeof *scan->queues + (chunks + 1) * scan->stride +
                         chunks * sizeof *scan->leftovers;
    struct allocator *allocator = scan->pool->scheduler.allocator;
    scan->queues = memory_alloc_lines(allocator, bytes);
    if (!scan->queues)
        return BOBBIN_NO_MEMORY;
    scan->slots = (char *)(scan->queues + lanes);
    scan->leftovers = scan_slot(scan, chunks + 1);
    memcpy(scan_slot(scan, 0), scan->total, scan->size);
    const int status = scan_both_passes(scan, lanes);
    memory_free_lines(allocator, scan->queues, bytes);
    return status;
}

int bobbin_scan(bobbin_pool *pool, size_t count, size_t grain, void *total, size_t size,
                void (*fold)(void *arg, size_t begin, size_t end, void *partial),
                void (*merge)(void *arg, void *left, const void *right),
                void (*emit)(void *arg, size_t begin, size_t end, const void *before), void *arg) {
    if (!fold || !merge || !emit)
        return parallel_fail(pool, __func__, "fold, merge and emit must not be NULL");
    if (!total || size == 0)
        return parallel_fail(pool, __func__, "the total is NULL or has no size");
    struct scan scan = {
        .pool = pool,
        .fold = fold,
        .merge = merge,
        .emit = emit,
        .arg = arg,
        .total = total,
        .size = size,
        .chunks = chunks_of(count, grain),
    };
    return parallel_call(pool, __func__, scan_run, &scan);
}
