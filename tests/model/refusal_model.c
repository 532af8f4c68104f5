/* Calls that the library refuses or accepts depending on a race, and must get right either way. */
#include "base/atomic.h"
#include "model/stage.h"
#include "task/handle.h"

struct scene {
    bobbin_pool *pool;
    bobbin_task task;
    bobbin_guard *guard;
    bobbin_channel *channel;
    atomic_u32 has_begun;
    struct tally refusals;
    struct meeting meeting;
    unsigned count;
};

static void count_refusal(void *scene, int status, const char *message) {
    (void)message;
    require(status == BOBBIN_STALE || status == BOBBIN_INVALID || status == BOBBIN_CLOSED);
    tally_add(&((struct scene *)scene)->refusals);
}

static void scene_start(struct scene *scene) {
    *scene = (struct scene){0};
    scene->pool = bobbin_pool_create(
        &(bobbin_pool_options){.workers = 1, .on_error = count_refusal, .user = scene});
}

static void *peek_without_a_reference(void *argument) {
    const struct scene *scene = argument;
    const bobbin_result result = bobbin_peek(scene->task);
    require(result.status == BOBBIN_STALE || (result.status == BOBBIN_OK && result.value.i == 1));
    return NULL;
}

MODEL(a_stale_handle_never_gives_the_next_result, 3000) {
    struct scene scene;
    scene_start(&scene);
    scene.task = bobbin_resolved(scene.pool, bobbin_ok_int(1));
    const pthread_t thread = thread_start(peek_without_a_reference, &scene);
    bobbin_release(scene.task);
    bobbin_release(bobbin_resolved(scene.pool, bobbin_ok_int(2)));
    thread_join(thread);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result lend_self_and_count(void *argument) {
    struct scene *scene = argument;
    scene->task = bobbin_self();
    store_release(&scene->has_begun, 1);
    dawdle();
    return count_up(&scene->count);
}

static void *look_until_it_ends(void *argument) {
    struct scene *scene = argument;
    while (!load_acquire(&scene->has_begun))
        spin_pause();
    /* bobbin_wait_for seldom gets past its check for a stale handle and then finds one. */
    const bool skips_that_check = one_in(2);
    while (skips_that_check ? handle_is_live(scene->task) : !bobbin_wait_for(scene->task, 0))
        dawdle();
    require(tally_read(&scene->refusals) || scene->count == 1);
    return NULL;
}

/* The borrower may learn of the end from a record that a third thread has freed. */
MODEL(a_borrower_sees_what_the_task_wrote, 4000) {
    struct scene scene;
    scene_start(&scene);
    const pthread_t borrower = thread_start(look_until_it_ends, &scene);
    const bobbin_task job = bobbin_submit(scene.pool, lend_self_and_count, &scene, NULL);
    while (!bobbin_done(job))
        dawdle();
    require(bobbin_await(job).value.i == 1);
    thread_join(borrower);
    bobbin_pool_destroy(scene.pool);
}

/* A member that got into the next group is seen there, since that group then cannot end at once. */
static bobbin_result lend_child_and_await(void *argument) {
    struct scene *scene = argument;
    scene->task = bobbin_submit(scene->pool, count_up, &scene->count, NULL);
    store_release(&scene->has_begun, 1);
    return bobbin_await(scene->task);
}

/* One swap ends the child and frees its record. */
MODEL(a_borrower_sees_what_an_awaited_child_wrote, 1000) {
    struct scene scene;
    scene_start(&scene);
    const pthread_t borrower = thread_start(look_until_it_ends, &scene);
    require(bobbin_await(bobbin_submit(scene.pool, lend_child_and_await, &scene, NULL)).value.i ==
            1);
    thread_join(borrower);
    bobbin_pool_destroy(scene.pool);
}

static void *add_without_a_reference(void *argument) {
    struct scene *scene = argument;
    if (one_in(2))
        bobbin_spawn(scene->task, meet_as_job, &scene->meeting);
    else
        bobbin_release(bobbin_submit(scene->pool, meet_as_job, &scene->meeting,
                                     &(bobbin_options){.group = scene->task}));
    return NULL;
}

MODEL(a_stale_handle_never_joins_the_next_group, 20000) {
    struct scene scene;
    scene_start(&scene);
    settings.allows_races = true;
    scene.meeting.size = 2;
    scene.task = bobbin_group(scene.pool, NULL);
    const pthread_t thread = thread_start(add_without_a_reference, &scene);
    bobbin_release(scene.task);
    const bobbin_task next = bobbin_group(scene.pool, NULL);
    thread_join(thread);
    bobbin_close(next);
    require(bobbin_done(next));
    tally_add(&scene.meeting.present);
    bobbin_release(next);
    bobbin_pool_destroy(scene.pool);
}

static void *hold_guard(void *argument) {
    struct scene *scene = argument;
    unsigned *count = bobbin_lock(scene->guard);
    store_release(&scene->has_begun, 1);
    ++*count;
    bobbin_unlock(scene->guard);
    return NULL;
}

static bobbin_result wait_for_either(void *argument) {
    const struct scene *scene = argument;
    if (scene->channel)
        require(bobbin_receive(scene->channel, NULL) == BOBBIN_CLOSED);
    else
        bobbin_lock(scene->guard);
    return bobbin_ok();
}

/* The coroutine is suspended in its wait by the time that it has been started. */
static void *suspend_a_waiter(void *argument) {
    struct scene *scene = argument;
    bobbin_loop *loop = bobbin_loop_create(scene->pool, NULL);
    const bobbin_task waiter = bobbin_start(loop, wait_for_either, scene, NULL);
    store_release(&scene->has_begun, 1);
    if (scene->channel)
        bobbin_loop_run(loop, waiter);
    else
        bobbin_release(waiter);
    bobbin_loop_destroy(loop);
    return NULL;
}

/* A destroy that is not refused frees memory that a holder or a waiter has only just left. */
MODEL(a_destroy_is_refused_or_comes_last, 1000) {
    struct scene scene;
    scene_start(&scene);
    const bool has_waiter = !one_in(3);
    if (has_waiter && one_in(2))
        scene.channel = bobbin_channel_create(scene.pool, 0, 1);
    else
        scene.guard = bobbin_guard_create(scene.pool, NULL, sizeof(unsigned));
    if (has_waiter && scene.guard)
        bobbin_lock(scene.guard);
    const pthread_t thread = thread_start(has_waiter ? suspend_a_waiter : hold_guard, &scene);
    while (!load_acquire(&scene.has_begun))
        spin_pause();
    if (scene.channel)
        bobbin_channel_close(scene.channel);
    else if (has_waiter)
        bobbin_unlock(scene.guard);
    for (unsigned tries = 0; tally_read(&scene.refusals) == tries; tries++) {
        bobbin_channel_destroy(scene.channel);
        bobbin_guard_destroy(scene.guard);
    }
    thread_join(thread);
    bobbin_pool_destroy(scene.pool);
}
