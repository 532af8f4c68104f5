/* A level loads its assets in jobs, shows its progress in every frame, and is destroyed halfway.
 * Every buffer is freed: by the level if the loader took it, else by drop_result. */
#include "check.h"
#include "system.h"

#include <bobbin.h>
#include <stdatomic.h>

enum { ASSETS = 20, ASSET_SIZE = 65536 };

static bobbin_pool *pool;
static atomic_int live_buffers;

struct level {
    bobbin_task owner; /* a group: all that the level has started */
    void *assets[ASSETS];
    int loaded;
};

static bobbin_result read_asset(void *unused) {
    (void)unused;
    void *buffer = calloc(1, ASSET_SIZE); /* a game would read a file into it */
    if (!buffer)
        return bobbin_fail(BOBBIN_NO_MEMORY);
    live_buffers++;
    return bobbin_ok_ptr(buffer);
}

static void free_asset(void *buffer) {
    live_buffers--;
    free(buffer);
}

static void release_reads(void *arg) {
    const bobbin_task *reads = arg;
    for (int i = 0; i < ASSETS; i++)
        bobbin_release(reads[i]);
}

static bobbin_result load(void *arg) {
    struct level *level = arg;
    const bobbin_options options = {.blocking = true, .drop_result = free_asset};
    bobbin_task reads[ASSETS] = {0};
    const int deferred = bobbin_defer(release_reads, reads); /* runs even if we are stopped */
    if (deferred != BOBBIN_OK)
        return bobbin_fail(deferred);
    for (int i = 0; i < ASSETS; i++)
        reads[i] = bobbin_submit(pool, read_asset, NULL, &options);

    bobbin_result asset = bobbin_ok();
    for (int i = 0; i < ASSETS && asset.status == BOBBIN_OK; i++) {
        const bobbin_task next = reads[i];
        reads[i] = (bobbin_task){0}; /* the await releases `next`, even if we are stopped */
        asset = bobbin_await(next);
        if (asset.status == BOBBIN_OK)
            level->assets[level->loaded++] = asset.value.ptr;
        bobbin_yield(); /* one upload a frame */
    }
    bobbin_defer_pop(true); /* run the clean-up now, while `reads` still exists */
    return bobbin_fail(asset.status);
}

static bobbin_result show_progress(void *arg) {
    const struct level *level = arg;
    while (level->loaded < ASSETS) {
        printf("[%-*.*s]\n", ASSETS, level->loaded, "####################");
        bobbin_yield();
    }
    return bobbin_ok();
}

static struct level *level_create(bobbin_loop *loop) {
    struct level *level = calloc(1, sizeof *level);
    CHECK(level);
    level->owner = bobbin_group(pool, &(bobbin_options){.name = "level"});
    const bobbin_options owned = {.group = level->owner};
    bobbin_release(bobbin_start(loop, load, level, &owned));
    bobbin_release(bobbin_start(loop, show_progress, level, &owned));
    return level;
}

static int level_destroy(struct level *level) {
    bobbin_cancel(level->owner);
    const int refusal = bobbin_await_checked(level->owner, NULL);
    if (refusal != BOBBIN_OK)
        return refusal; /* its tasks may still be using it */
    for (int i = 0; i < level->loaded; i++)
        free_asset(level->assets[i]);
    free(level);
    return BOBBIN_OK;
}

int main(void) {
    pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    CHECK(pool && loop);

    struct level *level = level_create(loop);
    while (level->loaded < ASSETS / 2) {
        sleep_milliseconds(5);
        bobbin_loop_tick(loop, 0.005);
    }
    CHECK(level->loaded == ASSETS / 2);
    CHECK(level_destroy(level) == BOBBIN_OK);
    CHECK(bobbin_loop_count(loop) == 0 && live_buffers == 0);
    puts("stopped halfway, with every buffer freed");

    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
