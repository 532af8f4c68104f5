/* Parallel for, reductions and pipelines: each item is done once, and the caller sees all of them.
 */
#include "model/stage.h"

enum { MOST_ITEMS = 8, MOST_WORKERS_HERE = 3 };

struct scene {
    unsigned items[MOST_ITEMS], scratch[MOST_WORKERS_HERE + 1];
    size_t count, read, written;
};

static void mark_items(struct scene *scene, size_t begin, size_t end) {
    dawdle();
    while (begin < end)
        scene->items[begin++]++;
}

/* A lane passes from thread to thread, and its scratch memory with it. */
static int mark_in_lane(void *argument, size_t begin, size_t end, unsigned lane) {
    struct scene *scene = argument;
    scene->scratch[lane]++;
    mark_items(scene, begin, end);
    return BOBBIN_OK;
}

static void count_items(void *scene, size_t begin, size_t end, void *partial) {
    mark_items(scene, begin, end);
    *(size_t *)partial += end - begin;
}

static void add_counts(void *scene, void *left, const void *right) {
    (void)scene;
    *(size_t *)left += *(const size_t *)right;
}

static void require_each_marked_once(const struct scene *scene) {
    for (size_t index = 0; index < MOST_ITEMS; index++)
        require(scene->items[index] == (index < scene->count));
}

MODEL(a_parallel_for_does_each_item_once, 2000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(MOST_WORKERS_HERE));
    struct scene scene = {.count = 2 + engine_random(MOST_ITEMS - 1)};
    size_t total = 0;
    if (one_in(3))
        require(bobbin_reduce(pool, scene.count, 1, &total, sizeof total, count_items, add_counts,
                              &scene) == BOBBIN_OK &&
                total == scene.count);
    else if (one_in(2))
        require(bobbin_for(pool, scene.count, engine_random(2), mark_in_lane, &scene) == BOBBIN_OK);
    else
        require(bobbin_await(bobbin_submit_for(pool, scene.count, 1, mark_in_lane, &scene, NULL))
                    .status == BOBBIN_OK);
    require_each_marked_once(&scene);
    bobbin_pool_destroy(pool);
}

static int mark_and_fail(void *scene, size_t begin, size_t end, unsigned lane) {
    mark_in_lane(scene, begin, end, lane);
    return (int)begin + 1;
}

MODEL(a_parallel_for_that_fails_gives_the_status_of_an_item_that_ran, 1000) {
    bobbin_pool *pool = stage_pool(2);
    struct scene scene = {0};
    const int status = bobbin_for(pool, MOST_ITEMS, 1, mark_and_fail, &scene);
    require(status >= 1 && status <= MOST_ITEMS && scene.items[status - 1] == 1);
    for (size_t index = 0; index < MOST_ITEMS; index++)
        require(scene.items[index] <= 1);
    bobbin_pool_destroy(pool);
}

static void emit_counts(void *argument, size_t begin, size_t end, const void *before) {
    struct scene *scene = argument;
    require(*(const size_t *)before == begin);
    while (begin < end)
        require(scene->items[begin++]++ == 1);
}

MODEL(a_scan_emits_each_chunk_once_with_its_prefix, 3000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(2));
    struct scene scene = {.count = 2 + engine_random(MOST_ITEMS - 1)};
    size_t total = 0;
    require(bobbin_scan(pool, scene.count, 1, &total, sizeof total, count_items, add_counts,
                        emit_counts, &scene) == BOBBIN_OK &&
            total == scene.count);
    for (size_t index = 0; index < scene.count; index++)
        require(scene.items[index] == 2);
    bobbin_pool_destroy(pool);
}

struct lanes {
    bobbin_task never;
    bool is_in_use[2];
};

static int wait_in_lane(void *argument, size_t begin, size_t end, unsigned lane) {
    struct lanes *lanes = argument;
    require(begin < end && !lanes->is_in_use[lane]);
    lanes->is_in_use[lane] = true;
    if (lane)
        bobbin_wait_for(lanes->never, 1e-2);
    dawdle();
    lanes->is_in_use[lane] = false;
    return BOBBIN_OK;
}

/* With no spare thread, the waiting worker runs any work, including more of the same items. */
MODEL(a_body_that_waits_keeps_its_lane, 1000) {
    bobbin_pool *pool = stage_pool(1);
    settings.refuses_threads = true;
    struct lanes lanes = {.never = bobbin_promise(pool, NULL)};
    require(bobbin_for(pool, MOST_ITEMS, 1, wait_in_lane, &lanes) == BOBBIN_OK);
    bobbin_release(lanes.never);
    bobbin_pool_destroy(pool);
}

struct waiting_scene {
    struct scene scene;
    bobbin_task never;
};

static int mark_and_wait(void *argument, size_t begin, size_t end, unsigned lane) {
    struct waiting_scene *waiting = argument;
    mark_in_lane(&waiting->scene, begin, end, lane);
    if (one_in(2))
        bobbin_wait_for(waiting->never, 1e-2);
    waiting->scene.scratch[lane]++;
    return BOBBIN_OK;
}

/* Spare threads replace the bodies that wait. They decline ranges until a sleeping owner has left
 * its lane, which that owner may do only if none of its own ranges was declined. */
MODEL(a_worker_leaves_its_lane_only_when_it_has_no_more_items, 2000) {
    bobbin_pool *pool = stage_pool(1);
    struct waiting_scene waiting = {{.count = MOST_ITEMS}, bobbin_promise(pool, NULL)};
    require(bobbin_await(bobbin_submit_for(pool, MOST_ITEMS, 1, mark_and_wait, &waiting, NULL))
                .status == BOBBIN_OK);
    require_each_marked_once(&waiting.scene);
    bobbin_release(waiting.never);
    bobbin_pool_destroy(pool);
}

static int read_item(void *argument, void **item) {
    struct scene *scene = argument;
    if (scene->read == scene->count)
        return BOBBIN_CLOSED;
    *item = &scene->items[scene->read++];
    return BOBBIN_OK;
}

static int mark_item(void *scene, void *item) {
    (void)scene;
    dawdle();
    return count_up(item).status;
}

static int write_item(void *argument, void *item) {
    struct scene *scene = argument;
    require(item == &scene->items[scene->written++] && *(const unsigned *)item == 1);
    return BOBBIN_OK;
}

MODEL(a_pipeline_writes_in_order, 2000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(2));
    struct scene scene = {.count = engine_random(MOST_ITEMS)};
    const bobbin_stages stages = {.read = read_item,
                                  .transform = mark_item,
                                  .write = write_item,
                                  .window = 1 + engine_random(3)};
    require(bobbin_pipeline(pool, &stages, &scene) == BOBBIN_OK && scene.written == scene.count);
    require_each_marked_once(&scene);
    bobbin_pool_destroy(pool);
}
