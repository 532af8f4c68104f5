/* Selects, and the wait queues under them: an item against a timeout, a close, a task's end and a
 * stop. Also a guard's reservation against a stop, and a destroy against the last call. */
#include "model/stage.h"
#include "sync/wait_target.h"
#include "task/complete.h"

#include <math.h>

struct select_scene {
    bobbin_pool *pool;
    bobbin_channel *channels[2];
    bobbin_task promise;
    struct tally received;
};

static bobbin_result select_once(void *argument) {
    struct select_scene *scene = argument;
    bobbin_case cases[] = {{.kind = BOBBIN_CASE_RECEIVE, .channel = scene->channels[0]},
                           {.kind = BOBBIN_CASE_RECEIVE, .channel = scene->channels[1]},
                           {.kind = BOBBIN_CASE_TASK, .task = scene->promise}};
    const int index = bobbin_select(cases, 3, one_in(3) ? 1e-3 : INFINITY);
    require(index >= 0 || index == BOBBIN_TIMED_OUT || index == BOBBIN_CANCELLED);
    if ((index == 0 || index == 1) && cases[index].status == BOBBIN_OK)
        tally_add(&scene->received);
    return bobbin_ok();
}

static bobbin_result stop_a_selecting_coroutine(void *argument) {
    const struct select_scene *scene = argument;
    bobbin_loop *loop = bobbin_loop_create(scene->pool, NULL);
    const bobbin_task coroutine = bobbin_start(loop, select_once, argument, NULL);
    dawdle();
    bobbin_cancel(coroutine);
    bobbin_await(coroutine);
    bobbin_loop_destroy(loop);
    return bobbin_ok();
}

static bobbin_result cancel_a_selecting_job(void *argument) {
    const bobbin_task job =
        bobbin_submit(((struct select_scene *)argument)->pool, select_once, argument, NULL);
    dawdle();
    bobbin_cancel(job);
    bobbin_await(job);
    return bobbin_ok();
}

static void selector_start(struct actor *actor, struct select_scene *scene) {
    const bobbin_fn bodies[] = {select_once, stop_a_selecting_coroutine, cancel_a_selecting_job};
    const bobbin_fn body = bodies[engine_random(3)];
    actor_start(actor, scene->pool, body == select_once && one_in(2) ? AS_COROUTINE : AS_THREAD,
                body, scene);
}

static void select_scene_begin(struct select_scene *scene) {
    scene->pool = stage_pool(1);
    scene->promise = bobbin_promise(scene->pool, NULL);
    for (unsigned i = 0; i < 2; i++)
        scene->channels[i] = bobbin_channel_create(scene->pool, 0, 2);
}

static void select_scene_end(struct select_scene *scene) {
    bobbin_release(scene->promise);
    for (unsigned i = 0; i < 2; i++)
        bobbin_channel_destroy(scene->channels[i]);
    bobbin_pool_destroy(scene->pool);
}

static bobbin_result end_the_other_cases(void *argument) {
    const struct select_scene *scene = argument;
    dawdle();
    if (one_in(2))
        bobbin_resolve(scene->promise, bobbin_ok());
    else
        bobbin_channel_close(scene->channels[1]);
    return bobbin_ok();
}

MODEL(a_select_takes_an_item_or_leaves_it, 4000) {
    struct select_scene scene = {0};
    select_scene_begin(&scene);
    struct actor selector, ender;
    selector_start(&selector, &scene);
    actor_start(&ender, scene.pool, AS_THREAD, end_the_other_cases, &scene);
    dawdle();
    require(bobbin_send(scene.channels[0], NULL) == BOBBIN_OK);
    actor_finish(&ender);
    actor_finish(&selector);
    require(tally_read(&scene.received) +
                (bobbin_try_receive(scene.channels[0], NULL) == BOBBIN_OK) ==
            1);
    select_scene_end(&scene);
}

static void *hold_promise_and_send(void *argument) {
    const struct select_scene *scene = argument;
    dawdle();
    const uint64_t locked = task_lock(scene->promise, IF_LIVE, 0);
    require(bobbin_send(scene->channels[0], NULL) == BOBBIN_OK);
    if (one_in(2))
        bobbin_resolve(scene->promise, bobbin_ok());
    dawdle();
    task_unlock(task_of(scene->promise), locked);
    return NULL;
}

/* The waiter is on the coroutine's stack, so the select must not return while the task has it. */
MODEL(a_coroutines_select_leaves_a_task_whose_lock_is_busy, 3000) {
    struct select_scene scene = {0};
    select_scene_begin(&scene);
    struct actor selector;
    const bool is_stopped = one_in(2);
    actor_start(&selector, scene.pool, is_stopped ? AS_THREAD : AS_COROUTINE,
                is_stopped ? stop_a_selecting_coroutine : select_once, &scene);
    const pthread_t holder = thread_start(hold_promise_and_send, &scene);
    actor_finish(&selector);
    thread_join(holder);
    require(!task_of(scene.promise)->waiters);
    require(tally_read(&scene.received) +
                (bobbin_try_receive(scene.channels[0], NULL) == BOBBIN_OK) ==
            1);
    select_scene_end(&scene);
}

static bobbin_result receive_token(void *channel) {
    return bobbin_fail(bobbin_receive(channel, NULL));
}

MODEL(a_select_passes_on_a_notification_that_it_does_not_use, 4000) {
    struct select_scene scene = {0};
    select_scene_begin(&scene);
    struct actor selector, receiver;
    selector_start(&selector, &scene);
    dawdle();
    actor_start(&receiver, scene.pool, AS_THREAD, receive_token, scene.channels[0]);
    dawdle();
    require(bobbin_send(scene.channels[0], NULL) == BOBBIN_OK);
    require(bobbin_send(scene.channels[1], NULL) == BOBBIN_OK);
    actor_finish(&selector);
    const bool second_is_left = bobbin_try_receive(scene.channels[1], NULL) == BOBBIN_OK;
    if (second_is_left && tally_read(&scene.received))
        require(bobbin_send(scene.channels[0], NULL) == BOBBIN_OK);
    actor_finish(&receiver);
    select_scene_end(&scene);
}

struct last_user {
    bobbin_task begin, job;
    bobbin_channel *channel; /* one of these two is NULL */
    bobbin_guard *guard;
    char name[2];
};

static bobbin_result wait_then_destroy(void *argument) {
    const struct last_user *user = argument;
    if (user->guard) {
        bobbin_lock(user->guard);
        bobbin_unlock(user->guard);
    } else {
        bobbin_receive(user->channel, NULL);
    }
    bobbin_guard_destroy(user->guard);
    bobbin_channel_destroy(user->channel);
    return bobbin_ok();
}

/* This thread starts before the guard or the channel exists, so only `waits_for` orders the two. */
static void *read_wait_target(void *argument) {
    const struct last_user *user = argument;
    for (unsigned looks = 0; looks < 4; looks++) {
        struct wait_target target;
        dawdle();
        if (wait_target_read(&task_of(user->job)->waits_for, &target))
            require(target.object && (!target.name || target.name[0] == 'n'));
    }
    return NULL;
}

MODEL(a_guard_or_a_channel_can_be_destroyed_as_soon_as_its_last_wait_returns, 4000) {
    bobbin_pool *pool = stage_pool(1);
    struct last_user user = {.begin = bobbin_promise(pool, NULL)};
    user.job = bobbin_submit(pool, wait_then_destroy, &user,
                             &(bobbin_options){.after = &user.begin, .after_count = 1});
    const pthread_t reader = thread_start(read_wait_target, &user);
    if (one_in(2))
        bobbin_lock(user.guard = bobbin_guard_create(pool, NULL, 1));
    else
        user.channel = bobbin_channel_create(pool, 0, 1);
    bobbin_resolve(user.begin, bobbin_ok());
    dawdle();
    user.name[0] = 'n';
    if (user.guard)
        bobbin_guard_set_name(user.guard, user.name);
    else
        bobbin_channel_set_name(user.channel, user.name);
    dawdle();
    if (user.guard)
        bobbin_unlock(user.guard);
    else if (one_in(2))
        bobbin_send(user.channel, NULL);
    else
        bobbin_channel_close(user.channel);
    thread_join(reader);
    bobbin_await(user.job);
    bobbin_release(user.begin);
    bobbin_pool_destroy(pool);
}

static bobbin_result lock_and_count(void *guard) {
    ++*(unsigned *)bobbin_lock(guard);
    dawdle();
    return bobbin_fail(bobbin_unlock(guard));
}

MODEL(a_reservation_strands_no_waiter, 3000) {
    bobbin_pool *pool = stage_pool(1);
    bobbin_guard *guard = bobbin_guard_create(pool, NULL, sizeof(unsigned));
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    struct actor others[2];
    actor_start(&others[0], pool, AS_THREAD, lock_and_count, guard);
    dawdle();
    const bobbin_task first = bobbin_start(loop, lock_and_count, guard, NULL);
    actor_start(&others[1], pool, one_in(2) ? AS_COROUTINE : AS_THREAD, lock_and_count, guard);
    const bobbin_task second = bobbin_start(loop, lock_and_count, guard, NULL);
    if (one_in(2))
        bobbin_cancel(first);
    require(bobbin_loop_run(loop, second).status == BOBBIN_OK);
    const bool first_ran = bobbin_loop_run(loop, first).status == BOBBIN_OK;
    actor_finish(&others[0]);
    actor_finish(&others[1]);
    require(*(unsigned *)bobbin_lock(guard) == 3U + first_ran);
    bobbin_unlock(guard);
    bobbin_loop_destroy(loop);
    bobbin_guard_destroy(guard);
    bobbin_pool_destroy(pool);
}
