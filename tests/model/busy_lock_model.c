/* A loop thread gives up on the locks that another thread holds: that of a coroutine which ends, of
 * the task that it awaits, and of the children that its stop cancels. */
#include "group/children.h"
#include "model/stage.h"

enum { THE_COROUTINE, THE_AWAITED, THE_CHILD, THE_CHILDREN, TASKS };

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop;
    bobbin_task tasks[TASKS];
    struct tally progress;
    bool is_cancelled;
    unsigned cleanups;
};

static void count_cleanup(void *scene) {
    ((struct scene *)scene)->cleanups++;
}

static bobbin_result make_a_child_and_await(void *argument) {
    struct scene *scene = argument;
    require(bobbin_defer(count_cleanup, scene) == BOBBIN_OK);
    scene->tasks[THE_CHILD] = bobbin_promise(scene->pool, NULL);
    scene->tasks[THE_CHILDREN] = handle_of(children_group());
    int status = bobbin_yield();
    if (!status && one_in(2))
        bobbin_wait_for(scene->tasks[THE_AWAITED], 1e-5);
    if (!status)
        status = bobbin_await(bobbin_retain(scene->tasks[THE_AWAITED])).status;
    return bobbin_fail(status);
}

static void *hold_locks_and_end_the_wait(void *argument) {
    const struct scene *scene = argument;
    hold_lock_awhile(scene->tasks[engine_random(TASKS)]);
    if (scene->is_cancelled)
        bobbin_cancel(scene->tasks[THE_COROUTINE]);
    else
        bobbin_resolve(scene->tasks[THE_AWAITED], bobbin_ok());
    hold_lock_awhile(scene->tasks[engine_random(TASKS)]);
    return NULL;
}

MODEL(a_coroutine_ends_though_its_loop_gave_up_on_a_lock, 4000) {
    struct scene scene = {.pool = stage_pool(1), .is_cancelled = one_in(2)};
    bobbin_loop *loop =
        bobbin_loop_create(scene.pool, &(bobbin_loop_options){.frame_budget = one_in(2)});
    scene.tasks[THE_AWAITED] = bobbin_promise(scene.pool, NULL);
    const bobbin_task coroutine = scene.tasks[THE_COROUTINE] = bobbin_start(
        loop, make_a_child_and_await, &scene, &(bobbin_options){.stop_returns = one_in(4)});
    const pthread_t holder = thread_start(hold_locks_and_end_the_wait, &scene);
    bobbin_loop_tick(loop, 1);
    if (!one_in(4))
        require(bobbin_loop_run(loop, bobbin_retain(coroutine)).status ==
                (scene.is_cancelled ? BOBBIN_CANCELLED : BOBBIN_OK));
    bobbin_loop_destroy(loop);
    require(bobbin_done(coroutine) && scene.cleanups == 1);
    thread_join(holder);
    require(bobbin_peek(coroutine).status == BOBBIN_OK || bobbin_done(scene.tasks[THE_CHILD]));
    bobbin_release(coroutine);
    bobbin_release(scene.tasks[THE_AWAITED]);
    bobbin_release(scene.tasks[THE_CHILD]);
    bobbin_pool_destroy(scene.pool);
}

static void *hold_one_lock(void *argument) {
    const struct scene *scene = argument;
    hold_lock_awhile(scene->tasks[engine_random(TASKS)]);
    return NULL;
}

/* The cancel that gave up travels as a message, which may meet the loop's destroy. */
MODEL(a_game_timeout_goes_on_after_a_busy_lock, 2000) {
    struct scene scene = {.pool = stage_pool(1)};
    bobbin_loop *loop = bobbin_loop_create(scene.pool, NULL);
    scene.tasks[THE_AWAITED] = bobbin_promise(scene.pool, NULL);
    const bobbin_task coroutine = scene.tasks[THE_COROUTINE] =
        bobbin_start(loop, make_a_child_and_await, &scene,
                     &(bobbin_options){.timeout = 1e-3, .game_timeout = true});
    const pthread_t holder = thread_start(hold_one_lock, &scene);
    dawdle();
    for (unsigned frame = 0; frame < 2; frame++)
        bobbin_loop_tick(loop, 1);
    if (one_in(2))
        require(bobbin_loop_run(loop, bobbin_retain(coroutine)).status == BOBBIN_TIMED_OUT);
    bobbin_loop_destroy(loop);
    thread_join(holder);
    const int status = bobbin_await(coroutine).status;
    require((status == BOBBIN_TIMED_OUT || status == BOBBIN_CANCELLED) && scene.cleanups == 1);
    require(bobbin_await(scene.tasks[THE_CHILD]).status == BOBBIN_CANCELLED);
    bobbin_release(scene.tasks[THE_AWAITED]);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result make_a_child(void *argument) {
    struct scene *scene = argument;
    const bool child_comes_first = one_in(2);
    if (!child_comes_first) {
        tally_add(&scene->progress);
        dawdle();
    }
    scene->tasks[THE_CHILD] = bobbin_promise(scene->pool, NULL);
    if (child_comes_first) {
        tally_add(&scene->progress);
        while (!task_has_cancel_flag(context_task(current_context)))
            spin_pause();
    }
    if (one_in(3))
        bobbin_wait_seconds(1e9);
    return bobbin_ok();
}

/* It makes the coroutine's record, so the hidden group is the first in the loop thread's slab. */
static void *post_and_cancel(void *argument) {
    struct scene *scene = argument;
    scene->tasks[THE_COROUTINE] = bobbin_post(scene->loop, make_a_child, scene, NULL);
    tally_add(&scene->progress);
    tally_await(&scene->progress, 2);
    dawdle();
    scene->is_cancelled = task_cancel(scene->tasks[THE_COROUTINE], 0);
    return NULL;
}

/* The coroutine shows its hidden group without taking its own lock. Once it has returned, the
 * group's record may become that of the bystander. */
MODEL(a_cancel_finds_a_coroutines_children_and_no_others, 4000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.loop = bobbin_loop_create(scene.pool, NULL);
    const pthread_t canceller = thread_start(post_and_cancel, &scene);
    tally_await(&scene.progress, 1);
    while (tally_read(&scene.progress) < 2)
        bobbin_loop_tick(scene.loop, 1);
    const bobbin_task bystander = bobbin_promise(scene.pool, NULL);
    thread_join(canceller);
    require(!bobbin_done(bystander));
    /* If the loop's stop came first and gave up on a lock, only the group has the flag so far. */
    require(!scene.is_cancelled || bobbin_done(scene.tasks[THE_COROUTINE]) ||
            bobbin_done(scene.tasks[THE_CHILD]) ||
            task_is_cancelled(task_of(scene.tasks[THE_CHILD])));
    bobbin_release(bystander);
    bobbin_loop_destroy(scene.loop);
    bobbin_release(scene.tasks[THE_COROUTINE]);
    bobbin_release(scene.tasks[THE_CHILD]);
    bobbin_pool_destroy(scene.pool);
}
