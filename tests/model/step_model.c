/* A tick leaves steps to the step thread, while another thread holds locks, ends
 * the same tasks, or destroys what the steps use. */
#include "fiber/shared_stacks.h"
#include "model/stage.h"
#include "task/complete.h"
#include "task/permit.h"

enum { INPUTS = 2, FOLLOWERS = 4 };

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop;
    bobbin_limit *limit;
    bobbin_task inputs[INPUTS], followers[FOLLOWERS];
    unsigned written; /* before the first input is resolved */
    unsigned runs, callbacks, drops;
    struct os_mutex *mutex;
    bobbin_channel *channel;
};

static void scene_begin(struct scene *scene) {
    *scene = (struct scene){.pool = stage_pool(1)};
    scene->loop = bobbin_loop_create(scene->pool,
                                     &(bobbin_loop_options){.frame_budget = one_in(2) ? 1e-12 : 0});
    for (size_t index = 0; index < INPUTS; index++)
        scene->inputs[index] = bobbin_promise(scene->pool, NULL);
}

static void scene_run_in_a_tick(struct scene *scene, bobbin_fn body) {
    const bobbin_task coroutine = bobbin_post(scene->loop, body, scene, NULL);
    while (!bobbin_done(coroutine))
        bobbin_loop_tick(scene->loop, 1);
    require(bobbin_await(coroutine).status == BOBBIN_OK);
}

static void scene_end(const struct scene *scene) {
    for (size_t index = 0; index < INPUTS; index++)
        bobbin_release(scene->inputs[index]);
    bobbin_loop_destroy(scene->loop);
    bobbin_pool_destroy(scene->pool);
}

static void add_one(void *counter) {
    count_up(counter);
}

/* ---- Followers ---- */

static bobbin_result read_written(void *scene) {
    return bobbin_ok_int(((const struct scene *)scene)->written);
}

static void resolve_first_input(struct scene *scene) {
    scene->written = 1;
    bobbin_resolve(scene->inputs[0], bobbin_ok());
}

static void *hold_the_inputs(void *argument) {
    const struct scene *scene = argument;
    hold_lock_awhile(scene->inputs[engine_random(INPUTS)]);
    hold_lock_awhile(scene->inputs[engine_random(INPUTS)]);
    return NULL;
}

static void *hold_the_inputs_and_resolve(void *scene) {
    hold_the_inputs(scene);
    resolve_first_input(scene);
    return NULL;
}

static bobbin_result make_followers(void *argument) {
    struct scene *scene = argument;
    scene->followers[0] =
        bobbin_submit(scene->pool, read_written, scene,
                      &(bobbin_options){.after = scene->inputs, .after_count = 1});
    scene->followers[1] = bobbin_all(scene->inputs, 1);
    scene->followers[2] = bobbin_any(scene->inputs, INPUTS);
    scene->followers[3] = bobbin_race(scene->inputs, INPUTS);
    return bobbin_ok();
}

static bobbin_result resolve_as_coroutine(void *scene) {
    resolve_first_input(scene);
    return bobbin_ok();
}

MODEL(each_follower_ends_once_whichever_thread_finishes_its_step, 3000) {
    struct scene scene;
    scene_begin(&scene);
    require(bobbin_on_cancel(scene.inputs[1], add_one, &scene.callbacks) == BOBBIN_OK);
    const bool tick_resolves = one_in(2);
    const pthread_t holder =
        thread_start(tick_resolves ? hold_the_inputs : hold_the_inputs_and_resolve, &scene);
    scene_run_in_a_tick(&scene, make_followers);
    if (tick_resolves)
        scene_run_in_a_tick(&scene, resolve_as_coroutine);
    require(bobbin_await(scene.followers[0]).value.i == 1);
    for (size_t index = 1; index < FOLLOWERS; index++) {
        const bobbin_result result = bobbin_await(scene.followers[index]);
        /* The race's cancel may be the first that the `any` sees. */
        require(result.status == BOBBIN_OK && (result.value.i == 0 || index == 2));
    }
    thread_join(holder);
    require(bobbin_peek(scene.inputs[1]).status == BOBBIN_CANCELLED);

    scene_end(&scene);
    require(scene.callbacks == 1);
}

/* ---- Limits, blocking jobs and timers ---- */

static bobbin_result count_run(void *scene) {
    return count_up(&((struct scene *)scene)->runs);
}

static void *hold_the_mutex(void *argument) {
    const struct scene *scene = argument;
    dawdle();
    os_mutex_lock(scene->mutex);
    dawdle();
    dawdle();
    os_mutex_unlock(scene->mutex);
    return NULL;
}

static void submit_limited(struct scene *scene, size_t index) {
    scene->followers[index] =
        bobbin_submit(scene->pool, count_run, scene, &(bobbin_options){.limit = scene->limit});
}

static bobbin_result submit_two_limited(void *scene) {
    submit_limited(scene, 0);
    submit_limited(scene, 1);
    return bobbin_ok();
}

MODEL(jobs_get_their_permits_in_order_though_the_step_thread_asks_for_some, 3000) {
    struct scene scene;
    scene_begin(&scene);
    scene.limit = bobbin_limit_create(scene.pool, 1);
    scene.mutex = &scene.limit->lock;
    const pthread_t holder = thread_start(hold_the_mutex, &scene);
    scene_run_in_a_tick(&scene, submit_two_limited);
    dawdle();
    submit_limited(&scene, 2);
    thread_join(holder);
    for (int64_t index = 0; index < 3; index++)
        require(bobbin_await(scene.followers[index]).value.i == index + 1);
    bobbin_limit_destroy(scene.limit);
    scene_end(&scene);
}

static bobbin_result submit_and_race(void *argument) {
    struct scene *scene = argument;
    const bobbin_options options = {.blocking = one_in(3),
                                    .delay = one_in(2) ? 1e-5 : 0,
                                    .timeout = one_in(2) ? 1e-5 : 0,
                                    .limit = one_in(2) ? scene->limit : NULL};
    scene->followers[0] = bobbin_submit(scene->pool, count_run, scene, &options);
    scene->followers[1] = bobbin_race((bobbin_task[]){scene->followers[0], scene->inputs[0]}, 2);
    dawdle();
    bobbin_resolve(scene->inputs[0], bobbin_ok());
    return bobbin_ok();
}

MODEL(a_job_runs_or_is_cancelled_whichever_mutex_a_tick_gave_up_on, 4000) {
    struct scene scene;
    scene_begin(&scene);
    scene.limit = bobbin_limit_create(scene.pool, 1);
    struct os_mutex *const mutexes[] = {&scene.limit->lock, &scene.pool->timers.lock,
                                        &scene.pool->blocking.lock};
    scene.mutex = mutexes[engine_random(3)];
    const pthread_t holder = thread_start(hold_the_mutex, &scene);
    scene_run_in_a_tick(&scene, submit_and_race);
    require(bobbin_await(scene.followers[1]).status == BOBBIN_OK);
    require((bobbin_await(scene.followers[0]).status == BOBBIN_OK) == (scene.runs == 1));
    thread_join(holder);
    bobbin_limit_destroy(scene.limit);
    scene_end(&scene);
}

/* ---- The last release ---- */

static bobbin_result resolve_and_release(void *argument) {
    struct scene *scene = argument;
    dawdle();
    const bool resolves = one_in(2);
    if (resolves)
        bobbin_resolve(scene->followers[0], bobbin_ok_ptr(&scene->drops));
    bobbin_release(scene->followers[0]);
    require(scene->drops == resolves);
    return bobbin_ok();
}

static void *hold_the_follower(void *scene) {
    hold_lock_awhile(((const struct scene *)scene)->followers[0]);
    return NULL;
}

MODEL(the_last_release_of_a_locked_promise_drops_its_result_or_cancels_it, 2000) {
    struct scene scene;
    scene_begin(&scene);
    scene.followers[0] = bobbin_promise(scene.pool, &(bobbin_options){.drop_result = add_one});
    const bobbin_task ended = bobbin_any(scene.followers, 1);
    const pthread_t holder = thread_start(hold_the_follower, &scene);
    scene_run_in_a_tick(&scene, resolve_and_release);
    require(bobbin_await(ended).status == BOBBIN_OK);
    thread_join(holder);
    require(scene.drops <= 1);
    scene_end(&scene);
}

/* ---- Cancel callbacks ---- */

static void *cancel_the_first_input(void *scene) {
    dawdle();
    bobbin_cancel(((const struct scene *)scene)->inputs[0]);
    return NULL;
}

MODEL(a_callback_that_has_been_removed_has_returned_or_will_never_run, 2000) {
    struct scene scene;
    scene_begin(&scene);
    require(bobbin_on_cancel(scene.inputs[0], add_one, &scene.callbacks) == BOBBIN_OK);
    const pthread_t canceller = thread_start(cancel_the_first_input, &scene);
    dawdle();
    bobbin_off_cancel(scene.inputs[0], add_one, &scene.callbacks);
    const unsigned callbacks = scene.callbacks;
    thread_join(canceller);
    require(callbacks <= 1 && scene.callbacks == callbacks);
    scene_end(&scene);
}

/* ---- Generators' stacks ---- */

static void *take_and_give_stacks(void *shared) {
    for (unsigned round = 0; round < 2; round++) {
        struct stack stack;
        require(!shared_stack_take(shared, 1, &stack));
        dawdle();
        stack.top[-1]++;
        shared_stack_give(shared, stack);
    }
    return NULL;
}

static void *hold_and_use_the_stacks(void *shared) {
    hold_the_mutex(&(struct scene){.mutex = &((struct shared_stacks *)shared)->mutex});
    return take_and_give_stacks(shared);
}

MODEL(a_stack_that_a_tick_leaves_for_the_next_holder_is_used_by_one_thread_at_a_time, 2000) {
    struct shared_stacks shared = {0};
    os_mutex_init(&shared.mutex);
    const pthread_t holder = thread_start(hold_and_use_the_stacks, &shared);
    current_tick = &(struct tick){0};
    take_and_give_stacks(&shared);
    current_tick = NULL;
    thread_join(holder);
    os_mutex_lock(&shared.mutex);
    shared_stacks_destroy(&shared);
    os_mutex_unlock(&shared.mutex);
    os_mutex_destroy(&shared.mutex);
}

/* ---- Closing a channel ---- */

static bobbin_result receive_until_closed(void *argument) {
    const struct scene *scene = argument;
    int status;
    while ((status = bobbin_receive(scene->channel, &(char){0})) == BOBBIN_OK) {
    }
    return bobbin_ok_int(status);
}

static bobbin_result send_and_close(void *argument) {
    const struct scene *scene = argument;
    dawdle();
    if (one_in(2))
        require(bobbin_try_send(scene->channel, "x") == BOBBIN_OK);
    bobbin_channel_close(scene->channel);
    return bobbin_ok();
}

MODEL(a_close_that_the_budget_divides_strands_no_waiter, 1000) {
    struct scene scene;
    scene_begin(&scene);
    scene.channel = bobbin_channel_create(scene.pool, 1, 1);
    struct actor thread;
    actor_start(&thread, scene.pool, AS_THREAD, receive_until_closed, &scene);
    for (size_t index = 0; index < FOLLOWERS; index++)
        scene.followers[index] = bobbin_start(scene.loop, receive_until_closed, &scene, NULL);
    scene_run_in_a_tick(&scene, send_and_close);
    actor_finish(&thread);
    for (size_t index = 0; index < FOLLOWERS; index++)
        require(bobbin_loop_run(scene.loop, scene.followers[index]).value.i == BOBBIN_CLOSED);
    bobbin_channel_destroy(scene.channel);
    scene_end(&scene);
}

/* ---- The step thread itself ---- */

static bobbin_result spawn_into_the_group(void *argument) {
    struct scene *scene = argument;
    require(bobbin_spawn(scene->followers[1], count_run, scene) == BOBBIN_OK);
    return bobbin_ok();
}

static bobbin_result submit_a_spawner_behind_the_mutex(void *argument) {
    struct scene *scene = argument;
    os_mutex_lock(&scene->limit->lock);
    bobbin_release(bobbin_submit(scene->pool, spawn_into_the_group, scene,
                                 &(bobbin_options){.limit = scene->limit, .detached = true}));
    os_mutex_unlock(&scene->limit->lock);
    return bobbin_ok();
}

MODEL(a_destroy_closes_no_group_before_a_job_that_a_step_has_queued, 3000) {
    struct scene scene;
    scene_begin(&scene);
    scene.limit = bobbin_limit_create(scene.pool, 1);
    scene.followers[1] = bobbin_group(scene.pool, NULL);
    scene_run_in_a_tick(&scene, submit_a_spawner_behind_the_mutex);
    scene_end(&scene);
    bobbin_limit_destroy(scene.limit);
    require(scene.runs == 1);
}

static void await_the_second_follower(void *argument) {
    struct scene *scene = argument;
    require(bobbin_await(scene->followers[1]).status == BOBBIN_OK);
    add_one(&scene->drops);
}

/* If the cancel comes first, the step thread skips the first job before it has started the second.
 */
static bobbin_result submit_a_job_whose_drop_waits(void *argument) {
    struct scene *scene = argument;
    bobbin_options options = {
        .limit = scene->limit, .detached = true, .drop_arg = await_the_second_follower};
    os_mutex_lock(&scene->limit->lock);
    scene->followers[0] = bobbin_submit(scene->pool, read_written, scene, &options);
    options.drop_arg = NULL;
    scene->followers[1] = bobbin_submit(scene->pool, count_run, scene, &options);
    os_mutex_unlock(&scene->limit->lock);
    bobbin_cancel(scene->followers[0]);
    return bobbin_ok();
}

MODEL(a_step_thread_whose_callback_waits_is_replaced_and_no_step_is_lost, 2000) {
    struct scene scene;
    scene_begin(&scene);
    scene.limit = bobbin_limit_create(scene.pool, 2);
    scene_run_in_a_tick(&scene, submit_a_job_whose_drop_waits);
    bobbin_await(scene.followers[0]);
    require(scene.runs == 1 && scene.drops == 1);
    scene_end(&scene);
    bobbin_limit_destroy(scene.limit);
}

static bobbin_result combine_and_resolve_in_order(void *argument) {
    struct scene *scene = argument;
    const bobbin_task inputs[] = {scene->inputs[1], scene->inputs[0]};
    const uint64_t locked = task_lock(scene->inputs[0], IF_LIVE, 0);
    scene->followers[0] = one_in(2) ? bobbin_race(inputs, 2) : bobbin_any(inputs, 2);
    bobbin_resolve(scene->inputs[0], bobbin_ok());
    dawdle();
    bobbin_resolve(scene->inputs[1], bobbin_ok());
    task_unlock(task_of(scene->inputs[0]), locked);
    return bobbin_ok();
}

MODEL(the_input_that_ends_first_wins_though_the_step_thread_follows_it, 2000) {
    struct scene scene;
    scene_begin(&scene);
    scene_run_in_a_tick(&scene, combine_and_resolve_in_order);
    require(bobbin_await(scene.followers[0]).value.i == 1);
    scene_end(&scene);
}
