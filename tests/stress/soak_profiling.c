/* The soak's scenario for zones. It installs an observer, and sometimes a trace, for a while, so
 * these also begin and end in the middle of every other scenario. */
#include "stress/profiler.h"
#include "stress/soak.h"

enum { MOST_ZONED_TASKS = 40 };

static bobbin_result work_in_zone(void *unused) {
    (void)unused;
    bobbin_zone_begin(COUNTED_ZONE);
    bobbin_zone_end();
    return bobbin_ok();
}

/* The zone is open across a wait, in which the coroutine may be stopped. */
static bobbin_result wait_in_zone(void *unused) {
    (void)unused;
    bobbin_zone_begin("waiting");
    bobbin_yield();
    bobbin_zone_end();
    return bobbin_ok();
}

static int range_in_zone(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    for (; begin < end; begin++)
        work_in_zone(unused);
    return BOBBIN_OK;
}

/* Returns how many counted zones there were. */
static size_t make_zones(struct scene *scene) {
    const size_t count = 1 + roll(scene, MOST_ZONED_TASKS);
    const bobbin_options counted = {.group = bobbin_group(scene->pool, NULL)};
    const bobbin_options stopped = {.group = bobbin_group(scene->pool, NULL)};
    bobbin_zone_begin(NULL);
    for (size_t index = 0; index < count; index++) {
        CHECK(bobbin_spawn(counted.group, work_in_zone, NULL) == BOBBIN_OK);
        bobbin_release(bobbin_post(scene->loop, work_in_zone, NULL, &counted));
        bobbin_release(bobbin_post(scene->loop, wait_in_zone, NULL, &stopped));
    }
    CHECK(bobbin_for(scene->pool, count, 1, range_in_zone, NULL) == BOBBIN_OK);
    CHECK(bobbin_await(counted.group).status == BOBBIN_OK);
    bobbin_cancel(stopped.group);
    bobbin_await(stopped.group);
    bobbin_zone_end();
    return 3 * count;
}

struct installation {
    bobbin_pool *pool;
    struct profiler profiler;
};

/* As a job, since the manual asks for an observer to be installed outside a coroutine. */
static bobbin_result install(void *argument) {
    struct installation *installation = argument;
    profiler_install(&installation->profiler, installation->pool);
    return bobbin_ok();
}

void soak_profiling(struct scene *scene) {
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_taken))
        return;
    struct installation installation = {.pool = scene->pool};
    const bool traces = roll(scene, 4) == 0;
    CHECK(!traces || bobbin_trace_start(scene->pool) == BOBBIN_OK);
    CHECK(bobbin_await(bobbin_submit(scene->pool, install, &installation, NULL)).status ==
          BOBBIN_OK);
    const size_t zones = make_zones(scene);
    profiler_remove(&installation.profiler, scene->pool);
    CHECK(installation.profiler.counted_zones == zones);
    CHECK(!traces || bobbin_trace_stop(scene->pool, NULL) == BOBBIN_OK);
    atomic_flag_clear(&is_taken);
}
