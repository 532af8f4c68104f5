/* bobbin_sort: a stable merge sort that runs both its halves and its merges in parallel. Every step
 * writes all of its items to its output buffer. After a cancellation it copies them without
 * comparing, so the array always ends as a permutation of its items. */
#include "base/assert.h"
#include "base/memory.h"
#include "parallel/call.h"
#include "parallel/share_join.h"
#include "parallel/sort_kernel.h"

#include <bobbin/parallel.h>
#include <string.h>

enum {
    SORT_SERIAL_ITEMS = 1024, /* some tens of microseconds: far more than a steal costs */
    SORT_SERIAL_MERGE_ITEMS = 8192,
    SORT_LARGEST_MOVED = 128, /* bytes; larger items are sorted by address and moved once */
    SORT_LOCAL_SIZE = 1024,
};

struct sorter {
    bobbin_pool *pool;
    struct sort_order order;
    struct sort_kernel kernel;
    char *items;
    size_t count;
};

struct sort_part {
    const struct sorter *sorter;
    char *items, *scratch;
    size_t count;
    bool into_scratch;
    bool cancelled;
};

struct sort_merge {
    const struct sorter *sorter;
    struct sort_run left, right;
    char *out;
    bool cancelled;
};

static bool sort_is_after(const struct sort_order *order, const char *a, const char *b) {
    struct exec_context *context = current_context;
    const int sign = order->compare(a, b, order->arg);
    current_context = context;
    return sign > 0;
}

/* Finds where to split `run` so that the items before the split sort before `pivot`, which is an
 * item of the other run. Among equal items, those of the left run stay first. */
static const char *sort_find_cut(const struct sort_order *order, struct sort_run run,
                                 const char *pivot, bool run_is_left) {
    for (size_t count = sort_run_bytes(run) / order->size; count > 0;) {
        const char *middle = run.begin + count / 2 * order->size;
        if (run_is_left ? !sort_is_after(order, middle, pivot)
                        : sort_is_after(order, pivot, middle)) {
            run.begin = middle + order->size;
            count -= count / 2 + 1;
        } else {
            count /= 2;
        }
    }
    return run.begin;
}

static void sort_merge_runs(void *argument);

/* Splits the longer run in the middle. Each of the two merges then gets at most three quarters of
 * the items, even if the comparison is inconsistent. */
static void sort_merge_in_two(struct sort_merge *merge) {
    const struct sort_order *order = &merge->sorter->order;
    const struct sort_run left = merge->left, right = merge->right;
    const char *left_cut = left.begin + sort_run_bytes(left) / order->size / 2 * order->size;
    const char *right_cut = right.begin + sort_run_bytes(right) / order->size / 2 * order->size;
    if (sort_run_bytes(left) >= sort_run_bytes(right))
        right_cut = sort_find_cut(order, right, left_cut, false);
    else
        left_cut = sort_find_cut(order, left, right_cut, true);

    struct sort_merge low = *merge, high = *merge;
    low.left.end = high.left.begin = left_cut;
    low.right.end = high.right.begin = right_cut;
    high.out += sort_run_bytes(low.left) + sort_run_bytes(low.right);
    share_join(merge->sorter->pool, "bobbin_sort", sort_merge_runs, &low, &high);
    merge->cancelled = low.cancelled || high.cancelled;
}

static void sort_merge_runs(void *argument) {
    struct sort_merge *merge = argument;
    const struct sort_order *order = &merge->sorter->order;
    const struct sort_run left = merge->left, right = merge->right;
    merge->cancelled = merge->cancelled || parallel_checkpoint();
    if (merge->cancelled || left.begin == left.end || right.begin == right.end ||
        !sort_is_after(order, left.end - order->size, right.begin))
        sort_concatenate(left, right, merge->out);
    else if (sort_run_bytes(left) + sort_run_bytes(right) > SORT_SERIAL_MERGE_ITEMS * order->size)
        sort_merge_in_two(merge);
    else
        merge->sorter->kernel.merge(order, left, right, merge->out);
}

static void sort_one_part(void *argument);

/* The halves are sorted into the other buffer, so that merging them brings the items back. */
static void sort_halves(struct sort_part *part) {
    const size_t size = part->sorter->order.size;
    struct sort_part low = *part, high = *part;
    low.into_scratch = high.into_scratch = !part->into_scratch;
    /* With a whole number of blocks on the left, the kernel merges runs of equal length, which is
     * its fastest case. */
    low.count = (part->count / SORT_SERIAL_ITEMS + 1) / 2 * SORT_SERIAL_ITEMS;
    ASSERT(low.count > 0 && low.count < part->count);
    high.count -= low.count;
    high.items += low.count * size;
    high.scratch += low.count * size;
    share_join(part->sorter->pool, "bobbin_sort", sort_one_part, &low, &high);

    const char *begin = part->into_scratch ? part->items : part->scratch;
    const char *middle = begin + low.count * size;
    struct sort_merge merge = {
        .sorter = part->sorter,
        .left = {begin, middle},
        .right = {middle, middle + high.count * size},
        .out = part->into_scratch ? part->scratch : part->items,
        .cancelled = low.cancelled || high.cancelled,
    };
    sort_merge_runs(&merge);
    part->cancelled = merge.cancelled;
}

static void sort_one_part(void *argument) {
    struct sort_part *part = argument;
    const struct sorter *sorter = part->sorter;
    part->cancelled = parallel_checkpoint();
    if (part->cancelled) {
        if (part->into_scratch)
            memcpy(part->scratch, part->items, part->count * sorter->order.size);
    } else if (part->count > SORT_SERIAL_ITEMS) {
        sort_halves(part);
    } else {
        sorter->kernel.sort(&sorter->order, part->items, part->scratch, part->count,
                            part->into_scratch);
    }
}

static int sort_by_moving(const struct sorter *sorter) {
    /* The comparison also reads items in the scratch buffer, so that buffer has the largest
     * alignment that a type of this size can need. */
    char local[SORT_LOCAL_SIZE + SORT_LARGEST_MOVED];
    const size_t bytes = sorter->count * sorter->order.size + SORT_LARGEST_MOVED;
    struct allocator *allocator = sorter->pool->scheduler.allocator;
    char *block = bytes <= sizeof local ? local : memory_alloc(allocator, bytes);
    if (!block)
        return BOBBIN_NO_MEMORY;

    char *scratch = block + (SORT_LARGEST_MOVED - (uintptr_t)block % SORT_LARGEST_MOVED);
    struct sort_part whole = {sorter, sorter->items, scratch, sorter->count, false, false};
    sort_one_part(&whole);
    if (block != local)
        memory_free(allocator, block, bytes);
    return whole.cancelled ? BOBBIN_CANCELLED : BOBBIN_OK;
}

static int sort_compare_addressed(const void *a, const void *b, void *arg) {
    const struct sort_order *order = arg;
    return order->compare(*(char *const *)a, *(char *const *)b, order->arg);
}

/* Moves the item at sources[i] to index i, one cycle of the permutation at a time. */
static void sort_permute(const struct sorter *sorter, char **sources, char *spare) {
    const size_t size = sorter->order.size;
    for (size_t first = 0; first < sorter->count; first++) {
        char *const start = sorter->items + first * size;
        if (sources[first] == start)
            continue;
        memcpy(spare, start, size);
        for (char *target = start; target;) {
            char **entry = &sources[(size_t)(target - sorter->items) / size];
            char *source = *entry == start ? NULL : *entry;
            memcpy(target, source ? source : spare, size);
            *entry = target;
            target = source;
        }
    }
}

static int sort_by_address(struct sorter *sorter) {
    struct allocator *allocator = sorter->pool->scheduler.allocator;
    const size_t bytes = sorter->count * sizeof(char *) + sorter->order.size;
    char **sources = memory_alloc(allocator, bytes);
    if (!sources)
        return BOBBIN_NO_MEMORY;
    for (size_t i = 0; i < sorter->count; i++)
        sources[i] = sorter->items + i * sorter->order.size;

    const struct sorter addresses = {
        .pool = sorter->pool,
        .order = {sort_compare_addressed, &sorter->order, sizeof *sources},
        .kernel = sort_kernel_for(sizeof *sources),
        .items = (char *)sources,
        .count = sorter->count,
    };
    const int status = sort_by_moving(&addresses);
    if (status == BOBBIN_OK)
        sort_permute(sorter, sources, (char *)(sources + sorter->count));
    memory_free(allocator, sources, bytes);
    return status;
}

static int sort_call(void *call) {
    struct sorter *sorter = call;
    if (sorter->count < 2)
        return BOBBIN_OK;
    return sorter->order.size > SORT_LARGEST_MOVED ? sort_by_address(sorter)
                                                   : sort_by_moving(sorter);
}

int bobbin_sort(bobbin_pool *pool, void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, void *arg), void *arg) {
    if (!compare)
        return parallel_fail(pool, __func__, "compare is NULL");
    if (!items && count > 0)
        return parallel_fail(pool, __func__, "items is NULL");
    if (size == 0)
        return parallel_fail(pool, __func__, "the item size is 0");
    if (count > (size_t)PTRDIFF_MAX / size)
        return parallel_fail(pool, __func__, "count times size is more than an array can hold");

    struct sorter sorter = {pool, {compare, arg, size}, sort_kernel_for(size), items, count};
    return parallel_call(pool, __func__, sort_call, &sorter);
}
