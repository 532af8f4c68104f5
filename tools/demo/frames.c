/* Drives the loop as a game would: tick, sleep until the next frame is due, and note the time. */
#include "demo/frames.h"

#include "common/interrupt.h"
#include "common/portable.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { QUIET_FRAMES = 14 };

struct scene {
    bobbin_pool *pool;
    struct terrain *terrain;
    enum workplace workplace;
    struct history *history;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void sleep_until(double seconds) {
    for (double left; (left = seconds - now()) > 0;)
        nanosleep(&(struct timespec){(time_t)left, (long)((left - floor(left)) * 1e9)}, NULL);
}

static bobbin_result scale_job(void *arg) {
    const struct scene *scene = arg;
    return bobbin_fail(terrain_scale_in_parallel(scene->terrain, scene->pool));
}

static bobbin_result play(void *arg) {
    struct scene *scene = arg;
    const bobbin_options options = {.name = "scale"};
    for (int i = 0; i < SCALINGS; i++) {
        bobbin_wait_frames(QUIET_FRAMES);
        double start = now();
        bobbin_result result = bobbin_ok();
        if (scene->workplace == ON_MAIN_THREAD)
            terrain_scale_here(scene->terrain);
        else
            result = bobbin_await(bobbin_submit(scene->pool, scale_job, scene, &options));
        if (result.status != BOBBIN_OK)
            return result;
        scene->history->scaling += (now() - start) / SCALINGS;
    }
    return bobbin_fail(bobbin_wait_frames(QUIET_FRAMES));
}

static bool record(struct history *history, double seconds) {
    if (history->count == history->capacity) {
        size_t capacity = 2 * history->capacity + 256;
        double *frames = reallocate_items(history->frames, capacity, sizeof *frames);
        if (!frames)
            return false;
        history->frames = frames;
        history->capacity = capacity;
    }
    history->frames[history->count++] = seconds;
    return true;
}

int frames_run(const struct runtime *runtime, struct terrain *terrain, enum workplace workplace,
               struct history *history) {
    struct scene scene = {runtime->pool, terrain, workplace, history};
    bobbin_task script =
        bobbin_start(runtime->loop, play, &scene, &(bobbin_options){.name = "play"});
    interrupt_watch(script);
    bool recorded = true;
    double delta = 1.0 / FRAMES_PER_SECOND;
    for (double start = now(), due = start; !bobbin_done(script); start += delta) {
        bobbin_loop_tick(runtime->loop, delta);
        double ticked = now();
        history->longest_tick = fmax(history->longest_tick, ticked - start);
        /* After a late frame, start afresh rather than rush to catch up. */
        due = fmax(fmax(due, start - 0.001) + 1.0 / FRAMES_PER_SECOND, ticked);
        sleep_until(due);
        delta = now() - start;
        recorded &= record(history, delta);
    }
    interrupt_watch((bobbin_task){0});
    int status = bobbin_await(script).status;
    return recorded ? status : BOBBIN_NO_MEMORY;
}
