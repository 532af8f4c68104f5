/* A whole loop: wakes, stops and posts reach its mailbox while it runs, sleeps and is destroyed. */
#include "base/spin.h"
#include "model/stage.h"

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop;
    bobbin_task coroutine;
    unsigned count, cleanups;
};

static void count_cleanup(void *scene) {
    ((struct scene *)scene)->cleanups++;
}

static bobbin_result await_two_jobs(void *argument) {
    struct scene *scene = argument;
    require(bobbin_defer(count_cleanup, scene) == BOBBIN_OK);
    for (unsigned turn = 1; turn <= 2; turn++) {
        const bobbin_task job = bobbin_submit(scene->pool, count_up, &scene->count, NULL);
        if (one_in(4))
            bobbin_wait_for(job, 1e-3);
        require(bobbin_await(job).status != BOBBIN_OK || scene->count == turn);
    }
    return bobbin_ok();
}

static void *cancel_coroutine(void *argument) {
    const struct scene *scene = argument;
    dawdle();
    bobbin_cancel(scene->coroutine);
    bobbin_release(scene->coroutine);
    return NULL;
}

MODEL(a_coroutine_is_woken_or_stopped_once, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.loop = bobbin_loop_create(scene.pool, NULL);
    scene.coroutine = bobbin_retain(bobbin_start(scene.loop, await_two_jobs, &scene, NULL));
    const pthread_t canceller = thread_start(cancel_coroutine, &scene);
    if (one_in(4)) {
        bobbin_release(scene.coroutine);
    } else {
        const int status = bobbin_loop_run(scene.loop, scene.coroutine).status;
        require(status == BOBBIN_CANCELLED || (status == BOBBIN_OK && scene.count <= 2));
    }
    bobbin_loop_destroy(scene.loop);
    require(scene.cleanups == 1);
    thread_join(canceller);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result post_and_await(void *argument) {
    struct scene *scene = argument;
    scene->count++;
    require(bobbin_await(bobbin_post(scene->loop, count_up, &scene->count, NULL)).value.i == 2);
    return count_up(&scene->count);
}

MODEL(a_post_from_a_job_wakes_the_loop, 2000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.loop = bobbin_loop_create(scene.pool, NULL);
    const bobbin_task job = bobbin_submit(scene.pool, post_and_await, &scene, NULL);
    require(bobbin_loop_run(scene.loop, job).value.i == 3 && scene.count == 3);
    bobbin_loop_destroy(scene.loop);
    bobbin_pool_destroy(scene.pool);
}

enum { TICKS = 3 };

/* Each tick is as long as its number, so every field tells which frame it is from. */
static void *read_the_time(void *loop) {
    for (unsigned turn = 0; turn < TICKS; turn++) {
        const bobbin_time time = bobbin_loop_time(loop);
        const double frame = (double)time.frame;
        require(time.real_delta == frame && time.real_time == frame * (frame + 1) / 2);
        dawdle();
    }
    return NULL;
}

MODEL(the_time_is_all_of_one_frame, 2000) {
    bobbin_pool *pool = stage_pool(1);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    const pthread_t reader = thread_start(read_the_time, loop);
    for (unsigned frame = 1; frame <= TICKS; frame++)
        bobbin_loop_tick(loop, frame);
    thread_join(reader);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
}

static bobbin_result await_job_and_yield(void *argument) {
    struct scene *scene = argument;
    int status = bobbin_await(bobbin_submit(scene->pool, count_up, &scene->count, NULL)).status;
    /* After a stop too, the job has ended by now. */
    require(scene->count <= 1);
    if (!status)
        status = bobbin_wait_seconds(1e9);
    scene->cleanups++;
    return bobbin_fail(status);
}

static void *raise_and_cancel_coroutine(void *argument) {
    const struct scene *scene = argument;
    require(bobbin_set_priority(scene->coroutine, one_in(2) ? BOBBIN_HIGH : BOBBIN_LOW) ==
            BOBBIN_OK);
    return cancel_coroutine(argument);
}

/* The two changes share one notice, and the job's wake may use either mailbox. */
MODEL(a_stop_that_follows_a_new_priority_returns_once, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.loop = bobbin_loop_create(scene.pool, &(bobbin_loop_options){.frame_budget = 1});
    scene.coroutine = bobbin_retain(bobbin_start(scene.loop, await_job_and_yield, &scene,
                                                 &(bobbin_options){.stop_returns = true}));
    const pthread_t canceller = thread_start(raise_and_cancel_coroutine, &scene);
    require(bobbin_loop_run(scene.loop, scene.coroutine).status == BOBBIN_CANCELLED);
    bobbin_loop_destroy(scene.loop);
    require(scene.cleanups == 1);
    thread_join(canceller);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result post_with_game_timeout(void *argument) {
    struct scene *scene = argument;
    const bobbin_options options = {.timeout = 1, .game_timeout = true};
    return bobbin_await(bobbin_post(scene->loop, count_up, &scene->count, &options));
}

/* The loop may be destroyed as soon as the post has run, before its timeout has been sent. */
MODEL(a_game_timeout_is_freed_once, 2000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.loop = bobbin_loop_create(scene.pool, NULL);
    const bobbin_task job = bobbin_submit(scene.pool, post_with_game_timeout, &scene, NULL);
    for (unsigned turns = 0; !scene.count; spin_wait(&turns))
        bobbin_loop_poll(scene.loop);
    bobbin_loop_destroy(scene.loop);
    require(bobbin_await(job).value.i == 1);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result wait_for_game_time(void *unused) {
    (void)unused;
    return bobbin_fail(bobbin_wait_seconds(1e-3));
}

static void *pause_and_resume(void *loop) {
    for (unsigned scale = 0; scale < 2; scale++) {
        dawdle();
        require(bobbin_loop_set_time_scale(loop, scale) == BOBBIN_OK);
    }
    return NULL;
}

/* A paused loop sleeps with no time limit, and all the changes share one message. */
MODEL(a_new_time_scale_wakes_a_paused_loop, 2000) {
    bobbin_pool *pool = stage_pool(1);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    bobbin_loop_set_time_scale(loop, 0);
    const pthread_t threads[] = {thread_start(pause_and_resume, loop),
                                 thread_start(pause_and_resume, loop)};
    require(bobbin_loop_run(loop, bobbin_start(loop, wait_for_game_time, NULL, NULL)).status ==
            BOBBIN_OK);
    thread_join(threads[0]);
    thread_join(threads[1]);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
}
