/* bobbin_reduce: folds a range in chunks, and merges the partial results up a binary tree. The
 * chunks and the tree depend only on the count and the grain, so the result does not depend on
 * which thread runs which chunk. Only nodes that are in progress hold a partial result, which
 * bounds the memory. */
#include "base/assert.h"
#include "base/memory.h"
#include "parallel/call.h"
#include "parallel/chunks.h"
#include "parallel/share_join.h"

#include <bobbin/parallel.h>
#include <string.h>

enum { REDUCE_LOCAL_SIZE = 2 * CACHE_LINE };

struct reduction {
    bobbin_pool *pool;
    void (*fold)(void *arg, size_t begin, size_t end, void *partial);
    void (*merge)(void *arg, void *left, const void *right);
    void *arg;
    void *total;
    const void *identity;
    size_t size;
    struct chunks chunks;
};

struct reduce_node {
    const struct reduction *reduction;
    size_t first_chunk, chunks;
    void *partial; /* holds the identity on entry */
    int status;
};

/* Room for a small partial result. It has its own cache lines, because a thief may write to it. */
struct reduce_partial {
    unsigned char local[REDUCE_LOCAL_SIZE] OWN_CACHE_LINE;
};

/* A copy of `value` in `room` if it fits, else on the heap. */
static void *reduce_partial_copy(const struct reduction *reduction, struct reduce_partial *room,
                                 const void *value) {
    const size_t size = reduction->size;
    void *copy = size <= sizeof room->local
                     ? room->local
                     : memory_alloc_lines(reduction->pool->scheduler.allocator, size);
    return copy ? memcpy(copy, value, size) : NULL;
}

static void reduce_partial_free(const struct reduction *reduction,
                                const struct reduce_partial *room, void *copy) {
    if (copy != room->local)
        memory_free_lines(reduction->pool->scheduler.allocator, copy, reduction->size);
}

static void reduce_subtree(void *argument);

static int reduce_halves(const struct reduce_node *node) {
    const struct reduction *reduction = node->reduction;
    struct reduce_partial room;
    void *partial = reduce_partial_copy(reduction, &room, reduction->identity);
    if (!partial)
        return BOBBIN_NO_MEMORY;

    const size_t half = node->chunks / 2;
    struct reduce_node left = {reduction, node->first_chunk, half, node->partial, BOBBIN_OK};
    struct reduce_node right = {reduction, node->first_chunk + half, node->chunks - half, partial,
                                BOBBIN_OK};
    share_join(reduction->pool, "bobbin_reduce", reduce_subtree, &left, &right);
    /* Merge even after a failure: a partial result may own memory, and the user can free that only
     * through the total. */
    reduction->merge(reduction->arg, node->partial, partial);
    reduce_partial_free(reduction, &room, partial);
    return left.status ? left.status : right.status;
}

static void reduce_subtree(void *argument) {
    struct reduce_node *node = argument;
    const struct reduction *reduction = node->reduction;
    if (parallel_checkpoint())
        node->status = BOBBIN_CANCELLED;
    else if (node->chunks > 1)
        node->status = reduce_halves(node);
    else
        reduction->fold(reduction->arg, chunk_begin(&reduction->chunks, node->first_chunk),
                        chunk_begin(&reduction->chunks, node->first_chunk + 1), node->partial);
}

static int reduce_run(void *call) {
    struct reduction reduction = *(const struct reduction *)call;
    if (reduction.chunks.count == 0)
        return BOBBIN_OK;
    struct reduce_partial room;
    void *identity = reduce_partial_copy(&reduction, &room, reduction.total);
    if (!identity)
        return BOBBIN_NO_MEMORY;

    reduction.identity = identity;
    struct reduce_node root = {&reduction, 0, reduction.chunks.count, reduction.total, BOBBIN_OK};
    reduce_subtree(&root);
    reduce_partial_free(&reduction, &room, identity);
    return root.status;
}

int bobbin_reduce(bobbin_pool *pool, size_t count, size_t grain, void *total, size_t size,
                  void (*fold)(void *arg, size_t begin, size_t end, void *partial),
                  void (*merge)(void *arg, void *left, const void *right), void *arg) {
    if (!fold || !merge)
        return parallel_fail(pool, __func__, "fold and merge must not be NULL");
    if (!total || size == 0)
        return parallel_fail(pool, __func__, "the total is NULL or has no size");

    struct reduction reduction = {
        .pool = pool,
        .fold = fold,
        .merge = merge,
        .arg = arg,
        .total = total,
        .size = size,
        .chunks = chunks_of(count, grain),
    };
    return parallel_call(pool, __func__, reduce_run, &reduction);
}
