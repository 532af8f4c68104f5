#include "parallel/algorithms.h"

enum { ITEMS = 12, SORTED_ITEMS = 2048, DEEPER_THAN_THE_FORK_SLOTS = 300 };

static void call_in_parallel(void *arg) {
    struct trial *trial = arg;
    if (trial->needs_two_threads && latch_count(&trial->arrivals) < 2) {
        latch_raise(&trial->arrivals);
        latch_wait(&trial->arrivals, 2);
    }
    trial->probe(trial);
}

struct spine {
    struct trial *trial;
    unsigned depth;
};

static void do_nothing(void *unused) {
    (void)unused;
}

static void descend(void *arg) {
    const struct spine *spine = arg;
    if (spine->depth == 0)
        bobbin_join(world.pool, call_in_parallel, spine->trial, call_in_parallel, spine->trial);
    else
        bobbin_join(world.pool, descend, &(struct spine){spine->trial, spine->depth - 1},
                    do_nothing, NULL);
}

static int on_range(void *trial, size_t begin, size_t end, unsigned lane) {
    (void)begin, (void)end, (void)lane;
    call_in_parallel(trial);
    return BOBBIN_OK;
}

static int on_tile(void *trial, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                   unsigned lane) {
    (void)y_begin, (void)y_end;
    return on_range(trial, x_begin, x_end, lane);
}

static void on_fold(void *trial, size_t begin, size_t end, void *partial) {
    (void)partial;
    on_range(trial, begin, end, 0);
}

static void on_merge(void *arg, void *left, const void *right) {
    (void)left, (void)right;
    struct trial *trial = arg;
    trial->probe(trial);
}

static void on_emit(void *trial, size_t begin, size_t end, const void *before) {
    (void)begin, (void)end;
    on_merge(trial, NULL, before);
}

static int on_compare(const void *a, const void *b, void *trial) {
    call_in_parallel(trial);
    return *(const char *)a - *(const char *)b;
}

static int on_read(void *arg, void **item) {
    struct trial *trial = arg;
    trial->probe(trial);
    *item = NULL;
    return trial->items_read++ < ITEMS ? BOBBIN_OK : BOBBIN_CLOSED;
}

static int on_transform(void *trial, void *item) {
    (void)item;
    return on_range(trial, 0, 0, 0);
}

static int on_write(void *trial, void *item) {
    on_merge(trial, item, NULL);
    return BOBBIN_OK;
}

int trial_run(struct trial *trial) {
    static const bobbin_stages stages = {on_read, on_transform, .write = on_write};
    char items[SORTED_ITEMS] = {0};
    switch (trial->algorithm) {
    case BY_FOR:
        return bobbin_for(world.pool, ITEMS, 1, on_range, trial);
    case BY_TILES:
        return bobbin_for_tiles(world.pool, ITEMS, 2, 2, 1, on_tile, trial);
    case BY_REDUCE:
        return bobbin_reduce(world.pool, ITEMS, 1, items, 1, on_fold, on_merge, trial);
    case BY_SCAN:
        return bobbin_scan(world.pool, ITEMS, 1, items, 1, on_fold, on_merge, on_emit, trial);
    case BY_SORT:
        return bobbin_sort(world.pool, items, SORTED_ITEMS, 1, on_compare, trial);
    case BY_PIPELINE:
        return bobbin_pipeline(world.pool, &stages, trial);
    default:
        descend(
            &(struct spine){trial, trial->algorithm == BY_JOIN ? 0 : DEEPER_THAN_THE_FORK_SLOTS});
        return BOBBIN_OK;
    }
}

bobbin_result trial_run_as_task(void *trial) {
    return bobbin_fail(trial_run(trial));
}
