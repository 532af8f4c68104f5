/* The thread that looks for cycles among long waits, against waits that begin and end. It reads the
 * stacks of sleeping threads, and the records of running tasks. See inspect/deadlock.h. */
#include "base/spin.h"
#include "model/stage.h"
#include "task/pool_state.h"

struct scene {
    bobbin_pool *pool;
    bobbin_guard *guards[2];
    bobbin_task gate, groups[2];
    struct meeting meeting;
    struct tally arrivals, reports;
};

static void count_deadlock(void *scene, int status, const char *message) {
    if (status == BOBBIN_DEADLOCK)
        tally_add(&((struct scene *)scene)->reports);
    else if (status != BOBBIN_NO_MEMORY)
        engine_fail("the pool reports: %s", message);
}

static void scene_start(struct scene *scene) {
    settings.checks_long_waits = true;
    *scene = (struct scene){.meeting.size = 2};
    scene->pool = bobbin_pool_create(&(bobbin_pool_options){
        .workers = 1, .spare_threads = 1, .on_error = count_deadlock, .user = scene});
    scene->gate = bobbin_promise(scene->pool, NULL);
    for (size_t index = 0; index < 2; index++)
        scene->guards[index] = bobbin_guard_create(scene->pool, NULL, 1);
}

static void scene_stop(struct scene *scene) {
    for (size_t index = 0; index < 2; index++)
        bobbin_guard_destroy(scene->guards[index]);
    bobbin_release(scene->gate);
    bobbin_pool_destroy(scene->pool);
}

static bobbin_result await_gate_under_a_guard(void *argument) {
    const struct scene *scene = argument;
    require(bobbin_lock(scene->guards[0]));
    const bobbin_result result = bobbin_await(bobbin_retain(scene->gate));
    bobbin_unlock(scene->guards[0]);
    return result;
}

static bobbin_result open_gate_late(void *argument) {
    const struct scene *scene = argument;
    sleep_for(2 * LONG_WAIT_SECONDS);
    long_waits_ask_for_check(&scene->pool->scheduler.long_waits);
    dawdle();
    return bobbin_fail(bobbin_resolve(scene->gate, bobbin_ok()));
}

MODEL(a_long_wait_that_ends_is_no_deadlock, 1500) {
    struct scene scene;
    scene_start(&scene);
    act_together(scene.pool, await_gate_under_a_guard, await_gate_under_a_guard, open_gate_late,
                 &scene);
    scene_stop(&scene);
    require(!tally_read(&scene.reports));
}

static int meet_and_await(void *argument, size_t begin, size_t end, unsigned lane) {
    struct scene *scene = argument;
    (void)lane;
    for (size_t item = begin; item < end; item++) {
        meet(&scene->meeting);
        const bobbin_options options = {.timeout = LONG_WAIT_SECONDS * engine_random(4) + 1e-3};
        require(bobbin_await(bobbin_promise(scene->pool, &options)).status == BOBBIN_TIMED_OUT);
    }
    return BOBBIN_OK;
}

/* The scan follows a helper to the call that it helps, on the caller's stack. */
MODEL(a_long_wait_in_a_parallel_call_is_no_deadlock, 1000) {
    struct scene scene;
    scene_start(&scene);
    require(bobbin_for(scene.pool, 2, 1, meet_and_await, &scene) == BOBBIN_OK);
    scene_stop(&scene);
    require(!tally_read(&scene.reports));
}

/* A coroutine comes first. The second locks end only when that is stopped. */
static bobbin_result lock_both_guards(void *argument) {
    struct scene *scene = argument;
    const unsigned first = tally_add(&scene->arrivals);
    require(bobbin_lock(scene->guards[first]));
    if (!first)
        bobbin_yield();
    else
        meet(&scene->meeting);
    require(bobbin_lock(scene->guards[!first]));
    bobbin_unlock(scene->guards[!first]);
    bobbin_unlock(scene->guards[first]);
    return bobbin_ok();
}

/* A check that nobody asks for, or that misses the cycle, is a run without an end. */
MODEL(a_cycle_of_long_waits_is_reported_once, 1000) {
    struct scene scene;
    scene_start(&scene);
    bobbin_loop *loop = bobbin_loop_create(scene.pool, NULL);
    const bool is_unattended = one_in(2) && bobbin_loop_fd(loop) >= 0;
    bobbin_release(bobbin_start(loop, lock_both_guards, &scene, NULL));
    struct actor other;
    actor_start(&other, scene.pool, one_in(2) ? AS_JOB : AS_THREAD, lock_both_guards, &scene);
    meet(&scene.meeting);
    do {
        bobbin_loop_tick(loop, LONG_WAIT_SECONDS);
        sleep_for(LONG_WAIT_SECONDS);
    } while (!is_unattended && !tally_read(&scene.reports));
    tally_await(&scene.reports, 1);
    bobbin_loop_destroy(loop);
    actor_finish(&other);
    scene_stop(&scene);
    require(tally_read(&scene.reports) == 1);
}

static void *follow_the_other_group(void *argument) {
    struct scene *scene = argument;
    static unsigned runs;
    const unsigned own = tally_add(&scene->arrivals);
    bobbin_release(bobbin_submit(scene->pool, count_up, &runs,
                                 &(bobbin_options){.group = scene->groups[own],
                                                   .after = &scene->groups[!own],
                                                   .after_count = 1}));
    return NULL;
}

/* Nobody waits, so one of the two submits has to ask for the check. See depend/cycles.h. */
MODEL(a_cycle_that_two_threads_complete_together_is_reported, 1000) {
    struct scene scene;
    scene_start(&scene);
    for (size_t index = 0; index < 2; index++)
        scene.groups[index] = bobbin_group(scene.pool, NULL);
    const pthread_t thread = thread_start(follow_the_other_group, &scene);
    follow_the_other_group(&scene);
    thread_join(thread);
    tally_await(&scene.reports, 1);
    for (size_t index = 0; index < 2; index++)
        bobbin_release(scene.groups[index]);
    scene_stop(&scene);
}
