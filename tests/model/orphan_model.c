/* A job outlives the coroutine that submitted it, and that one's ancestors, on one loop or two. So
 * its hidden group moves and those above are reused, while the job looks up through them. */
#include "group/group.h"
#include "model/stage.h"

enum { FAILURE = 7 };

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop, *far_loop;
    atomic_u32 has_far_loop, has_posted;
    bobbin_task group;
    bobbin_fn orphan;
    struct tally progress, reports;
    unsigned ancestors, count;
    bool has_parent;
};

static void count_report(void *scene, int status, const char *message) {
    if (status != FAILURE)
        engine_fail("the pool reports: %s", message);
    tally_add(&((struct scene *)scene)->reports);
}

static bobbin_result leave_an_orphan(void *argument) {
    struct scene *scene = argument;
    bobbin_release(bobbin_submit(scene->pool, scene->orphan, scene, NULL));
    bobbin_yield();
    /* On the far loop, it may return at the very moment when its parent has. */
    if (scene->far_loop && one_in(2))
        while (!(load_relaxed(&current_context->parent->marks) & GROUP_OWNER_RETURNED))
            spin_pause();
    return bobbin_ok();
}

static bobbin_result leave_a_child(void *argument) {
    struct scene *scene = argument;
    const bobbin_fn child = --scene->ancestors ? leave_a_child : leave_an_orphan;
    bobbin_loop *loop = scene->ancestors || !scene->far_loop ? scene->loop : scene->far_loop;
    const bool outlives_its_parent = scene->has_parent;
    scene->has_parent = true;
    bobbin_release(bobbin_start(loop, child, scene, NULL));
    if (outlives_its_parent)
        bobbin_yield();
    return bobbin_ok();
}

/* The first tick starts the job's coroutine, and the second lets it return. */
static void *run_far_loop(void *argument) {
    struct scene *scene = argument;
    scene->far_loop = bobbin_loop_create(scene->pool, NULL);
    store_release(&scene->has_far_loop, 1);
    while (!load_acquire(&scene->has_posted))
        spin_pause();
    bobbin_loop_tick(scene->far_loop, 1);
    tally_await(&scene->progress, 2);
    while (bobbin_loop_count(scene->far_loop)) {
        dawdle();
        bobbin_loop_tick(scene->far_loop, 1);
    }
    bobbin_loop_destroy(scene->far_loop);
    return NULL;
}

/* Returns the group's status. */
static int play(struct scene *scene, bobbin_fn orphan) {
    *scene = (struct scene){.orphan = orphan, .ancestors = 1 + engine_random(2)};
    scene->pool = bobbin_pool_create(
        &(bobbin_pool_options){.workers = 1, .on_error = count_report, .user = scene});
    scene->loop = bobbin_loop_create(scene->pool, NULL);
    scene->group = bobbin_group(scene->pool, NULL);
    const pthread_t far_thread = one_in(2) ? thread_start(run_far_loop, scene) : 0;
    while (far_thread && !load_acquire(&scene->has_far_loop))
        spin_pause();
    bobbin_release(
        bobbin_start(scene->loop, leave_a_child, scene, &(bobbin_options){.group = scene->group}));
    bobbin_close(scene->group);
    store_release(&scene->has_posted, 1);
    tally_await(&scene->progress, 1);
    tally_add(&scene->progress);
    while (bobbin_loop_count(scene->loop))
        bobbin_loop_tick(scene->loop, 1);
    if (far_thread)
        dawdle();
    bobbin_task reusers[3];
    for (size_t index = 0; index < sizeof reusers / sizeof *reusers; index++)
        reusers[index] = bobbin_promise(scene->pool, NULL);
    const int status = bobbin_await(scene->group).status;
    for (size_t index = 0; index < sizeof reusers / sizeof *reusers; index++)
        bobbin_release(reusers[index]);
    if (far_thread)
        thread_join(far_thread);
    bobbin_loop_destroy(scene->loop);
    bobbin_pool_destroy(scene->pool);
    return status;
}

static void start_with_the_tick(struct scene *scene) {
    tally_add(&scene->progress);
    tally_await(&scene->progress, 2);
    dawdle();
}

static bobbin_result add_to_the_closed_group(void *argument) {
    struct scene *scene = argument;
    start_with_the_tick(scene);
    require(bobbin_spawn(scene->group, count_up, &scene->count) == BOBBIN_OK);
    return bobbin_ok();
}

MODEL(an_orphan_is_still_a_member, 8000) {
    struct scene scene;
    require(play(&scene, add_to_the_closed_group) == BOBBIN_OK && scene.count == 1);
}

static bobbin_result fail(void *scene) {
    start_with_the_tick(scene);
    return bobbin_fail(FAILURE);
}

MODEL(an_orphans_failure_is_heard_once, 4000) {
    struct scene scene;
    const int status = play(&scene, fail);
    require(status == (tally_read(&scene.reports) ? BOBBIN_OK : FAILURE));
    require(tally_read(&scene.reports) <= 1);
}
