#include "wait/calls.h"

#include "support/test.h"

enum { ITEMS = 20000 };

static struct {
    struct latch released;
    struct gate gate;
    bobbin_task promise, running_job;
    bobbin_guard *guard;
    bobbin_channel *empty, *full;
    size_t items_read;
} scene;

void calls_prepare(void) {
    memset(&scene, 0, sizeof scene);
    scene.promise = promise();
    scene.running_job = bobbin_submit(world.pool, pass_gate, &scene.gate, WITH(.blocking = true));
    latch_wait(&scene.gate.entered, 1);
    scene.guard = bobbin_guard_create(world.pool, NULL, 1);
    bobbin_lock(scene.guard);
    scene.empty = bobbin_channel_create(world.pool, 0, 1);
    scene.full = bobbin_channel_create(world.pool, 0, 1);
    bobbin_send(scene.full, NULL);
}

void calls_release(void) {
    latch_raise(&scene.released);
    latch_raise(&scene.gate.opened);
    bobbin_resolve(scene.promise, bobbin_ok());
    bobbin_unlock(scene.guard);
    bobbin_send(scene.empty, NULL);
    bobbin_receive(scene.full, NULL);
}

void calls_clean_up(void) {
    bobbin_release(scene.promise);
    bobbin_await(scene.running_job);
    bobbin_guard_destroy(scene.guard);
    bobbin_channel_destroy(scene.empty);
    bobbin_channel_destroy(scene.full);
}

/* ---- Tasks, guards and channels ---- */

static int call_await(void) {
    const int status = bobbin_await(bobbin_retain(scene.promise)).status;
    if (status == BOBBIN_WRONG_THREAD)
        bobbin_release(scene.promise);
    return status;
}

static int call_await_checked(void) {
    const int status = bobbin_await_checked(bobbin_retain(scene.promise), NULL);
    if (status)
        bobbin_release(scene.promise);
    return status;
}

static int call_wait_for(void) {
    return bobbin_wait_for(scene.promise, 1e6) ? BOBBIN_OK : REFUSED;
}

static int call_cancel_and_wait(void) {
    return bobbin_cancel_and_wait(scene.running_job);
}

static int call_lock(void) {
    return bobbin_lock(scene.guard) ? bobbin_unlock(scene.guard) : REFUSED;
}

static int call_send(void) {
    return bobbin_send(scene.full, NULL);
}

static int call_receive(void) {
    return bobbin_receive(scene.empty, NULL);
}

static int call_select(void) {
    bobbin_case cases[] = {{.kind = BOBBIN_CASE_RECEIVE, .channel = scene.empty},
                           {.kind = BOBBIN_CASE_SEND, .channel = scene.full},
                           {.kind = BOBBIN_CASE_TASK, .task = scene.promise}};
    const int index = bobbin_select(cases, COUNT_OF(cases), 1e6);
    return index < 0 ? index : cases[index].status;
}

/* ---- Parallel calls, whose callbacks block until the release ---- */

static void block(void *unused) {
    (void)unused;
    latch_wait(&scene.released, 1);
}

static void block_in_fold(void *unused, size_t begin, size_t end, void *partial) {
    block(unused);
    *(size_t *)partial += end - begin;
}

static void add_partials(void *unused, void *left, const void *right) {
    (void)unused;
    *(size_t *)left += *(const size_t *)right;
}

static void block_in_emit(void *unused, size_t begin, size_t end, const void *before) {
    (void)begin, (void)end, (void)before;
    block(unused);
}

static int block_in_range(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    block_in_emit(unused, begin, end, NULL);
    return BOBBIN_OK;
}

static int block_in_tile(void *unused, size_t x_begin, size_t x_end, size_t y_begin, size_t y_end,
                         unsigned lane) {
    return block_in_range(unused, x_begin * y_begin, x_end * y_end, lane);
}

static int block_in_compare(const void *a, const void *b, void *unused) {
    block(unused);
    return memcmp(a, b, 1);
}

static int read_item(void *unused, void **item) {
    *item = unused;
    return scene.items_read++ < 100 ? BOBBIN_OK : BOBBIN_CLOSED;
}

static int block_in_stage(void *unused, void *item) {
    (void)item;
    block(unused);
    return BOBBIN_OK;
}

static int call_for(void) {
    return bobbin_for(world.pool, ITEMS, 1, block_in_range, NULL);
}

static int call_for_with(void) {
    return bobbin_for_with(world.pool, ITEMS, block_in_range, NULL,
                           &(bobbin_for_options){.max_chunk = 100});
}

static int call_for_tiles(void) {
    return bobbin_for_tiles(world.pool, 100, 100, 5, 5, block_in_tile, NULL);
}

static int call_reduce(void) {
    return bobbin_reduce(world.pool, ITEMS, 100, &(size_t){0}, sizeof(size_t), block_in_fold,
                         add_partials, NULL);
}

static int call_scan(void) {
    return bobbin_scan(world.pool, ITEMS, 100, &(size_t){0}, sizeof(size_t), block_in_fold,
                       add_partials, block_in_emit, NULL);
}

static int call_sort(void) {
    static char items[ITEMS];
    return bobbin_sort(world.pool, items, ITEMS, 1, block_in_compare, NULL);
}

static int call_pipeline(void) {
    const bobbin_stages stages = {
        .read = read_item, .transform = block_in_stage, .write = block_in_stage};
    return bobbin_pipeline(world.pool, &stages, NULL);
}

static int call_join(void) {
    bobbin_join(world.pool, block, NULL, block, NULL);
    return BOBBIN_OK;
}

/* ---- Frame waits. Those that end by themselves are repeated until the release. ---- */

static bool is_released(void *unused) {
    (void)unused;
    return latch_count(&scene.released) != 0;
}

static bool is_not_released(void *unused) {
    return !is_released(unused);
}

#define REPEATED_CALL(name, wait)                                                                  \
    static int name(void) {                                                                        \
        int status;                                                                                \
        while ((status = (wait)) == BOBBIN_OK && !is_released(NULL)) {                             \
        }                                                                                          \
        return status;                                                                             \
    }

REPEATED_CALL(call_yield, bobbin_yield())
REPEATED_CALL(call_yield_if_over_budget, bobbin_yield_if_over_budget())
REPEATED_CALL(call_wait_frames, bobbin_wait_frames(2))
REPEATED_CALL(call_wait_seconds, bobbin_wait_seconds(2 * DT))
REPEATED_CALL(call_wait_real_seconds, bobbin_wait_real_seconds(2 * DT))
REPEATED_CALL(call_wait_until_time,
              bobbin_wait_until_time(bobbin_loop_time(world.loop).time + 2 * DT))
REPEATED_CALL(call_wait_fixed_update, bobbin_wait_fixed_update())
REPEATED_CALL(call_wait_end_of_frame, bobbin_wait_end_of_frame())
REPEATED_CALL(call_wait_until, bobbin_wait_until(is_released, NULL))
REPEATED_CALL(call_wait_while, bobbin_wait_while(is_not_released, NULL))

#define CALL(name, kind)                                                                           \
    { "bobbin_" #name, kind, call_##name }

const struct waiting_call waiting_calls[] = {
    CALL(await, CALL_AWAIT), CALL(await_checked, CALL_AWAIT), CALL(wait_for, CALL_AWAIT),
    CALL(cancel_and_wait, CALL_CANCEL_AND_WAIT), CALL(lock, CALL_LOCK),
    CALL(send, CALL_CHANNEL), CALL(receive, CALL_CHANNEL), CALL(select, CALL_CHANNEL),
    CALL(for, CALL_PARALLEL), CALL(for_with, CALL_PARALLEL), CALL(for_tiles, CALL_PARALLEL), CALL(reduce, CALL_PARALLEL),
    CALL(scan, CALL_PARALLEL), CALL(sort, CALL_PARALLEL), CALL(pipeline, CALL_PARALLEL), CALL(join, CALL_JOIN),
    CALL(yield, CALL_FRAME), CALL(yield_if_over_budget, CALL_FRAME), CALL(wait_frames, CALL_FRAME), CALL(wait_seconds, CALL_FRAME),
    CALL(wait_real_seconds, CALL_FRAME), CALL(wait_fixed_update, CALL_FRAME), CALL(wait_end_of_frame, CALL_FRAME),
    CALL(wait_until, CALL_FRAME), CALL(wait_until_time, CALL_FRAME), CALL(wait_while, CALL_FRAME),
};
const size_t waiting_call_count = COUNT_OF(waiting_calls);
