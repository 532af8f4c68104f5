/* A pool's destroy, against calls and threads that are still under way. */
#include "model/stage.h"
#include "task/record.h"

struct scene {
    bobbin_pool *pool;
    bobbin_task promise;
    struct tally is_destroyed;
};

static bool promise_is_claimed(bobbin_task promise) {
    return state_phase(load_relaxed(&task_of(promise)->state)) != PHASE_WAITING;
}

static void *resolve_and_stay(void *argument) {
    struct scene *scene = argument;
    bobbin_resolve(scene->promise, bobbin_ok());
    tally_await(&scene->is_destroyed, 1); /* an exit would take a lock that the destroy takes too */
    return NULL;
}

/* The resolver is still inside its call, and may be the one to free the record. */
MODEL(a_pool_outlasts_a_call_that_ends_a_task, 3000) {
    struct scene scene = {.pool = stage_pool(1)};
    scene.promise = bobbin_promise(scene.pool, NULL);
    const pthread_t resolver = thread_start(resolve_and_stay, &scene);
    if (one_in(2)) {
        bobbin_await(scene.promise);
    } else {
        while (!promise_is_claimed(scene.promise))
            spin_pause();
        bobbin_release(scene.promise);
    }
    bobbin_pool_destroy(scene.pool);
    tally_add(&scene.is_destroyed);
    thread_join(resolver);
}

static bobbin_result await_a_promise(void *pool) {
    require(bobbin_await(bobbin_promise(pool, NULL)).status == BOBBIN_CANCELLED);
    return bobbin_ok();
}

/* The jobs make promises, and their waits start spare threads, while the destroy goes round. */
MODEL(a_destroy_ends_waits_that_begin_after_it, 2000) {
    bobbin_pool *pool = stage_pool(1);
    for (unsigned jobs = 1 + engine_random(2); jobs; jobs--)
        bobbin_release(bobbin_submit(pool, await_a_promise, pool, NULL));
    bobbin_pool_destroy(pool);
}

static void count_call(void *calls) {
    tally_add(calls);
}

static bobbin_result stay_until_called_back(void *calls) {
    require(bobbin_on_cancel(bobbin_self(), count_call, calls) == BOBBIN_OK);
    tally_await(calls, 1);
    return bobbin_ok();
}

/* The job ends while the destroy is still calling it back, and has no other reference. */
MODEL(a_destroy_calls_a_running_jobs_cancel_callback_once, 1000) {
    bobbin_pool *pool = stage_pool(1);
    struct tally calls = {0};
    bobbin_release(bobbin_submit(pool, stay_until_called_back, &calls,
                                 &(bobbin_options){.blocking = one_in(2)}));
    bobbin_pool_destroy(pool);
    require(tally_read(&calls) == 1);
}

struct tenancy {
    bobbin_pool *pool;
    atomic_u32 has_loop;
    struct tally refusals, is_destroyed;
};

static void count_refusal(void *tenancy, int status, const char *message) {
    (void)message;
    require(status == BOBBIN_INVALID);
    tally_add(&((struct tenancy *)tenancy)->refusals);
}

static void *use_a_loop_and_stay(void *argument) {
    struct tenancy *tenancy = argument;
    bobbin_loop *loop = bobbin_loop_create(tenancy->pool, NULL);
    store_release(&tenancy->has_loop, 1);
    unsigned count = 0;
    bobbin_release(bobbin_start(loop, count_up, &count, NULL));
    bobbin_loop_destroy(loop);
    tally_await(&tenancy->is_destroyed, 1);
    return NULL;
}

MODEL(a_pool_outlasts_its_last_loop, 1000) {
    struct tenancy tenancy = {0};
    tenancy.pool = bobbin_pool_create(
        &(bobbin_pool_options){.workers = 1, .on_error = count_refusal, .user = &tenancy});
    const pthread_t tenant = thread_start(use_a_loop_and_stay, &tenancy);
    while (!load_acquire(&tenancy.has_loop))
        spin_pause();
    for (unsigned tries = 0; tally_read(&tenancy.refusals) == tries; tries++)
        bobbin_pool_destroy(tenancy.pool);
    tally_add(&tenancy.is_destroyed);
    thread_join(tenant);
}
