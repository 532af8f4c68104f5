/* Parking and waking, in a whole pool. Nobody helps with the work here, and nobody polls for it, so
 * a lost wake-up leaves every thread asleep. */
#include "model/stage.h"
#include "sched/external.h"
#include "sched/preempt.h"
#include "task/pool_state.h"

struct scene {
    bobbin_pool *pool;
    struct meeting meeting;
    bobbin_task promise;
    struct tally ended, threads_started, threads_stopped;
};

static void submit_at_any_priority(bobbin_pool *pool, bobbin_fn body, void *argument) {
    const bobbin_options options = {.priority = (bobbin_priority)engine_random(3)};
    bobbin_release(bobbin_submit(pool, body, argument, one_in(2) ? &options : NULL));
}

/* One job for each worker, and all must run at once. */
MODEL(jobs_from_outside_fill_every_worker, 4000) {
    const unsigned workers = 1 + engine_random(3);
    bobbin_pool *pool = stage_pool(workers);
    struct meeting meetings[3];
    for (unsigned round = 0; round < 3; round++) {
        meetings[round] = (struct meeting){.size = workers};
        for (unsigned job = 0; job < workers; job++) {
            dawdle();
            submit_at_any_priority(pool, meet_as_job, &meetings[round]);
        }
        tally_await(&meetings[round].present, workers);
    }
    bobbin_pool_destroy(pool);
}

static void do_nothing(void *argument) {
    (void)argument;
}

static bobbin_result submit_then_meet(void *argument) {
    struct scene *scene = argument;
    for (unsigned forks = engine_random(4); forks > 0; forks--)
        bobbin_join(scene->pool, do_nothing, NULL, do_nothing, NULL);
    dawdle();
    submit_at_any_priority(scene->pool, meet_as_job, &scene->meeting);
    return meet_as_job(&scene->meeting);
}

static void fork_then_meet(void *argument) {
    struct scene *scene = argument;
    bobbin_join(scene->pool, meet, &scene->meeting, meet, &scene->meeting);
}

/* The first forks make pushes unfenced and clear the request, if the other worker is busy by
 * then. */
static bobbin_result fork_often_then_meet(void *argument) {
    struct scene *scene = argument;
    dawdle();
    for (unsigned forks = 1 + engine_random(4); forks > 0; forks--)
        bobbin_join(scene->pool, do_nothing, NULL, do_nothing, NULL);
    dawdle();
    fork_then_meet(scene);
    return bobbin_ok();
}

static bobbin_result dawdle_as_job(void *argument) {
    (void)argument;
    dawdle();
    return bobbin_ok();
}

/* `body` makes work while the other worker is busy, searching, about to park or parked. */
static void share_with_a_second_worker(bobbin_fn body) {
    struct scene scene = {.pool = stage_pool(2), .meeting.size = 2};
    bobbin_release(bobbin_submit(scene.pool, body, &scene, NULL));
    if (!one_in(4))
        bobbin_release(bobbin_submit(scene.pool, dawdle_as_job, NULL, NULL));
    tally_await(&scene.meeting.present, 2);
    bobbin_pool_destroy(scene.pool);
}

MODEL(a_job_does_not_stay_behind_a_long_job, 4000) {
    share_with_a_second_worker(submit_then_meet);
}

MODEL(a_fork_does_not_stay_behind_a_long_leaf, 4000) {
    share_with_a_second_worker(fork_often_then_meet);
}

MODEL(an_external_thread_shares_its_forks, 4000) {
    struct scene scene = {.pool = stage_pool(1), .meeting.size = 2};
    if (!one_in(4))
        bobbin_release(bobbin_submit(scene.pool, dawdle_as_job, NULL, NULL));
    fork_often_then_meet(&scene);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result await_promise(void *argument) {
    struct scene *scene = argument;
    require(bobbin_await(bobbin_retain(scene->promise)).status == BOBBIN_OK);
    tally_add(&scene->ended);
    return bobbin_ok();
}

static bobbin_result resolve_promise(void *argument) {
    struct scene *scene = argument;
    require(bobbin_resolve(scene->promise, bobbin_ok()) == BOBBIN_OK);
    return bobbin_ok();
}

/* Every worker may be asleep in a wait when the job comes that ends them all. It gets a spare, a
 * thread past the cap or, where none can be started, a waiter. Then the spares retire. */
MODEL(spare_threads_replace_waiting_workers, 3000) {
    struct scene scene = {.pool = stage_pool(1 + engine_random(2))};
    settings.refuses_threads = one_in(4);
    scene.promise = bobbin_promise(scene.pool, NULL);
    const unsigned waiters = 1 + engine_random(3);
    for (unsigned index = 0; index < waiters; index++)
        submit_at_any_priority(scene.pool, await_promise, &scene);
    dawdle();
    submit_at_any_priority(scene.pool, resolve_promise, &scene);
    tally_await(&scene.ended, waiters);
    dawdle();
    scene.meeting.size = 1;
    submit_at_any_priority(scene.pool, meet_as_job, &scene.meeting);
    tally_await(&scene.meeting.present, 1);
    bobbin_release(scene.promise);
    bobbin_pool_destroy(scene.pool);
}

static void count_thread_start(void *scene) {
    tally_add(&((struct scene *)scene)->threads_started);
}

static void count_thread_stop(void *scene) {
    tally_add(&((struct scene *)scene)->threads_stopped);
}

/* Threads time out together, and each may tell another to exit. One that then sleeps with no time
 * limit, though a spare is left, is a hang. */
MODEL(every_idle_spare_thread_retires, 4000) {
    struct scene scene = {0};
    scene.pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1,
                                                           .spare_threads = 3,
                                                           .on_thread_start = count_thread_start,
                                                           .on_thread_stop = count_thread_stop,
                                                           .user = &scene});
    scene.promise = bobbin_promise(scene.pool, NULL);
    const unsigned waiters = 2 + engine_random(2);
    for (unsigned index = 0; index < waiters; index++)
        bobbin_release(bobbin_submit(scene.pool, await_promise, &scene, NULL));
    bobbin_release(bobbin_submit(scene.pool, resolve_promise, &scene, NULL));
    tally_await(&scene.ended, waiters);
    tally_await(&scene.threads_stopped, tally_read(&scene.threads_started) - 1);
    bobbin_release(scene.promise);
    bobbin_pool_destroy(scene.pool);
}

static void *submit_and_leave(void *argument) {
    struct scene *scene = argument;
    submit_at_any_priority(scene->pool, meet_as_job, &scene->meeting);
    return NULL;
}

/* The submitters' thread states are created, left with work in them, and reused. */
MODEL(work_outlives_the_thread_that_submitted_it, 3000) {
    struct scene scene = {.pool = stage_pool(1), .meeting.size = 1};
    const pthread_t first = thread_start(submit_and_leave, &scene);
    const pthread_t second = thread_start(submit_and_leave, &scene);
    thread_join(first);
    thread_join(thread_start(submit_and_leave, &scene));
    tally_await(&scene.meeting.present, 3);
    thread_join(second);
    bobbin_pool_destroy(scene.pool);
}

/* With no memory for a queue, a job that has a record goes as an intrusive job. */
MODEL(jobs_run_when_no_queue_can_grow, 2000) {
    struct scene scene = {.pool = stage_pool(2), .meeting.size = 1};
    bobbin_release(bobbin_resolved(scene.pool, bobbin_ok()));
    settings.refuses_memory = true;
    for (unsigned job = 0; job < 3; job++)
        submit_at_any_priority(scene.pool, meet_as_job, &scene.meeting);
    tally_await(&scene.meeting.present, 3);
    bobbin_pool_destroy(scene.pool);
}

/* The first fork wakes a searcher while a slot is still free. Later ones make pushes unfenced and
 * clear the request, so that searcher must set it again. */
MODEL(an_unfenced_fork_does_not_stay_hidden, 3000) {
    struct scene scene = {.pool = stage_pool(2 + engine_random(2)), .meeting.size = 2};
    dawdle();
    for (unsigned forks = 1 + engine_random(4); forks > 0; forks--)
        bobbin_join(scene.pool, do_nothing, NULL, do_nothing, NULL);
    fork_often_then_meet(&scene);
    bobbin_pool_destroy(scene.pool);
}

static void *change_active_workers(void *pool) {
    for (unsigned changes = engine_random(3); changes > 0; changes--)
        require(bobbin_pool_set_active_workers(pool, 1 + engine_random(2)) == BOBBIN_OK);
    dawdle();
    require(bobbin_pool_set_active_workers(pool, 2) == BOBBIN_OK);
    return NULL;
}

MODEL(a_slot_that_is_added_runs_the_work_that_is_queued, 3000) {
    struct scene scene = {.pool = stage_pool(2), .meeting.size = 2};
    require(bobbin_pool_set_active_workers(scene.pool, 1) == BOBBIN_OK);
    const pthread_t changer = thread_start(change_active_workers, scene.pool);
    bobbin_release(bobbin_submit(scene.pool, one_in(2) ? submit_then_meet : fork_often_then_meet,
                                 &scene, NULL));
    tally_await(&scene.meeting.present, 2);
    thread_join(changer);
    bobbin_pool_destroy(scene.pool);
}

static bobbin_result give_way_twice(void *argument) {
    struct scene *scene = argument;
    for (unsigned piece = 0; piece < 2; piece++) {
        dawdle();
        preempt_if_needed(thread_state_in(&scene->pool->scheduler));
    }
    tally_add(&scene->ended);
    return bobbin_ok();
}

/* With no time limit, a preempted thread that nobody resumes is a hang. */
MODEL(a_preempted_thread_is_resumed, 3000) {
    const unsigned workers = 1 + engine_random(2);
    struct scene scene = {.pool = stage_pool(workers), .meeting.size = 1};
    settings.never_times_out = one_in(2);
    for (unsigned index = 0; index < workers; index++)
        submit_at_any_priority(scene.pool, give_way_twice, &scene);
    dawdle();
    submit_at_any_priority(scene.pool, meet_as_job, &scene.meeting);
    tally_await(&scene.ended, workers);
    tally_await(&scene.meeting.present, 1);
    settings.never_times_out = false;
    bobbin_pool_destroy(scene.pool);
}
