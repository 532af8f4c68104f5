/* Tasks that follow others: inputs end on several threads while the follower is still being made.
 */
#include "model/stage.h"

enum { INPUTS = 3 };

struct scene {
    bobbin_pool *pool;
    bobbin_task inputs[INPUTS], follower;
    unsigned counts[INPUTS];
    pthread_t resolver;
};

static void *resolve_first_input(void *argument) {
    struct scene *scene = argument;
    dawdle();
    bobbin_resolve(scene->inputs[0], count_up(&scene->counts[0]));
    return NULL;
}

static void scene_start(struct scene *scene) {
    *scene = (struct scene){.pool = stage_pool(1 + engine_random(2))};
    scene->inputs[0] = bobbin_promise(scene->pool, NULL);
    scene->resolver = thread_start(resolve_first_input, scene);
    for (size_t index = 1; index < INPUTS; index++)
        scene->inputs[index] = bobbin_submit(scene->pool, count_up, &scene->counts[index], NULL);
}

static void scene_stop(struct scene *scene) {
    thread_join(scene->resolver);
    for (size_t index = 0; index < INPUTS; index++)
        bobbin_release(scene->inputs[index]);
    bobbin_pool_destroy(scene->pool);
}

static bobbin_result check_every_count(void *scene) {
    for (size_t index = 0; index < INPUTS; index++)
        require(((const struct scene *)scene)->counts[index] == 1);
    return bobbin_ok();
}

static bobbin_result check_after(void *scene, bobbin_result previous) {
    require(previous.status == BOBBIN_OK);
    return check_every_count(scene);
}

MODEL(a_follower_sees_what_its_inputs_wrote, 4000) {
    struct scene scene;
    scene_start(&scene);
    const bobbin_options options = {.after = scene.inputs, .after_count = INPUTS};
    scene.follower = one_in(3) ? bobbin_then(bobbin_all(scene.inputs, INPUTS), scene.pool,
                                             check_after, &scene, NULL)
                               : bobbin_submit(scene.pool, check_every_count, &scene, &options);
    require(bobbin_await(scene.follower).status == BOBBIN_OK);
    scene_stop(&scene);
}

static void *cancel_follower(void *scene) {
    dawdle();
    bobbin_cancel(((struct scene *)scene)->follower);
    return NULL;
}

MODEL(a_combination_is_decided_once, 4000) {
    struct scene scene;
    scene_start(&scene);
    const bool is_race = one_in(2);
    const bool is_cancelled = one_in(3);
    scene.follower = (is_race ? bobbin_race : bobbin_any)(scene.inputs, INPUTS);
    const pthread_t canceller = is_cancelled ? thread_start(cancel_follower, &scene) : 0;
    const bobbin_result result = bobbin_await(bobbin_retain(scene.follower));
    if (result.status == BOBBIN_OK)
        require(result.value.i < INPUTS && scene.counts[result.value.i] == 1);
    else
        require(is_cancelled && result.status == BOBBIN_CANCELLED);
    for (size_t index = 0; is_race && index < INPUTS; index++)
        require(bobbin_done(scene.inputs[index]));
    if (is_cancelled)
        thread_join(canceller);
    bobbin_release(scene.follower);
    scene_stop(&scene);
}

static void count_drop(void *counter) {
    *(unsigned *)counter += 2;
}

/* The timers' thread, a blocking thread and a canceller each have a claim on the job. */
MODEL(a_delayed_job_runs_or_is_skipped_once, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    const bobbin_options options = {.delay = one_in(4) ? 0 : 1e-4,
                                    .timeout = one_in(2) ? 0 : 1e-4 * (1 + engine_random(3)),
                                    .blocking = one_in(2),
                                    .drop_arg = count_drop};
    scene.follower = bobbin_submit(scene.pool, count_up, &scene.counts[0], &options);
    if (one_in(2))
        cancel_follower(&scene);
    const int status = bobbin_await(scene.follower).status;
    require(status == BOBBIN_OK || status == BOBBIN_CANCELLED || status == BOBBIN_TIMED_OUT);
    require(scene.counts[0] == 2U + (status == BOBBIN_OK));
    bobbin_pool_destroy(scene.pool);
}

/* The second job finds the blocking thread busy, about to sleep, or asleep. */
MODEL(a_blocking_thread_wakes_for_the_next_job, 1000) {
    bobbin_pool *pool = stage_pool(1);
    settings.never_times_out = true;
    unsigned count = 0;
    for (unsigned turn = 1; turn <= 2; turn++) {
        const bobbin_options options = {.blocking = true};
        require(bobbin_await(bobbin_submit(pool, count_up, &count, &options)).value.i == turn);
        dawdle();
    }
    settings.never_times_out = false;
    bobbin_pool_destroy(pool);
}
