/* Another thread asks what a task is waiting for, as a dump or a deadlock check does. Meanwhile the
 * guard or channel is made, named, waited for and destroyed. See sync/wait_target.h. */
#include "model/stage.h"
#include "sync/wait_target.h"

#include <string.h>

struct scene {
    bobbin_pool *pool;
    bobbin_guard *guard;
    bobbin_channel *channel;
    bobbin_task waiter;
    atomic_u32 has_target;
    char name[2];
    struct moment named;
    struct tally is_over;
};

/* It makes a channel itself, so that no fence comes between the making and the wait. */
static bobbin_result wait_for_either(void *argument) {
    struct scene *scene = argument;
    if (!scene->guard)
        scene->channel = bobbin_channel_create(scene->pool, 0, 1);
    store_release(&scene->has_target, 1);
    if (scene->channel) {
        require(bobbin_receive(scene->channel, NULL) == BOBBIN_CLOSED);
    } else {
        bobbin_lock(scene->guard);
        bobbin_unlock(scene->guard);
    }
    return bobbin_ok();
}

static void *read_target_until_over(void *argument) {
    const struct scene *scene = argument;
    for (unsigned reads = 0; reads < 32 && !tally_read(&scene->is_over); reads++) {
        struct wait_target target;
        if (wait_target_read(&task_of(scene->waiter)->waits_for, &target) && target.name)
            require(target.name[0] == 'n');
        dawdle();
    }
    return NULL;
}

static void name_either(struct scene *scene) {
    scene->name[0] = 'n';
    moment_note(&scene->named);
    if (scene->channel)
        bobbin_channel_set_name(scene->channel, scene->name);
    else
        bobbin_guard_set_name(scene->guard, scene->name);
}

MODEL(what_a_task_waits_for_is_read_whole_and_before_its_destroy, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    bobbin_loop *loop = bobbin_loop_create(scene.pool, NULL);
    const bobbin_task gate = bobbin_promise(scene.pool, NULL);
    const bobbin_options options = {.after = &gate, .after_count = 1, .take_after = true};
    scene.waiter = one_in(2) ? bobbin_submit(scene.pool, wait_for_either, &scene, &options)
                             : bobbin_start(loop, wait_for_either, &scene, &options);
    const pthread_t reader = thread_start(read_target_until_over, &scene);
    if (one_in(2))
        bobbin_lock(scene.guard = bobbin_guard_create(scene.pool, NULL, 1));
    bobbin_resolve(gate, bobbin_ok());
    bobbin_loop_tick(loop, 1);
    while (!load_acquire(&scene.has_target))
        spin_pause();
    dawdle();
    name_either(&scene);
    dawdle();
    if (scene.channel)
        bobbin_channel_close(scene.channel);
    else
        bobbin_unlock(scene.guard);
    require(bobbin_loop_run(loop, bobbin_retain(scene.waiter)).status == BOBBIN_OK);
    bobbin_channel_destroy(scene.channel);
    bobbin_guard_destroy(scene.guard);
    tally_add(&scene.is_over);
    thread_join(reader);
    bobbin_release(scene.waiter);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(scene.pool);
}

/* The checker cannot see the C library read the name, so the order is checked outright. */
static void check_name_in_report(void *scene, int status, const char *message) {
    require(status == BOBBIN_INVALID);
    require(!strstr(message, "\"n\"") || moment_has_happened(&((struct scene *)scene)->named));
}

static void *try_to_destroy_guard(void *scene) {
    bobbin_guard_destroy(((struct scene *)scene)->guard);
    return NULL;
}

MODEL(a_report_has_the_whole_name_of_its_guard, 500) {
    struct scene scene = {0};
    scene.pool = bobbin_pool_create(
        &(bobbin_pool_options){.workers = 1, .on_error = check_name_in_report, .user = &scene});
    bobbin_lock(scene.guard = bobbin_guard_create(scene.pool, NULL, 1));
    const pthread_t thread = thread_start(try_to_destroy_guard, &scene);
    name_either(&scene);
    thread_join(thread);
    bobbin_unlock(scene.guard);
    bobbin_guard_destroy(scene.guard);
    bobbin_pool_destroy(scene.pool);
}
