/* The protocols around worker_counts, one at a time. */
#include "model/bare_scheduler.h"
#include "sched/submit.h"
#include "sched/thread_wait.h"

static const struct work any_work = {1, NULL, NULL};

static void *park(void *argument) {
    struct bare_scheduler *bare = argument;
    bare->plain = 1;
    if (idle_park(bare->other, false) && tally_read(&bare->progress))
        require(load_relaxed(&bare->other->victim_hint) == bare->own->index);
    return NULL;
}

/* With a surplus thread, idle_subtract frees no slot and runs no fence. */
MODEL(a_thread_that_parks_late_is_stopped, 2000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, one_in(2) ? COUNTS_RUNNING_THREAD : 2 * COUNTS_RUNNING_THREAD);
    const pthread_t thread = thread_start(park, &bare);
    idle_stop_all(&bare.scheduler);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

MODEL(a_woken_thread_is_told_where_to_look, 2000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_RUNNING_THREAD);
    store_relaxed(&bare.other->victim_hint, bare.other->index);
    tally_add(&bare.progress);
    const pthread_t thread = thread_start(park, &bare);
    while (!counts_idle(load_relaxed(&bare.scheduler.worker_counts)))
        spin_pause();
    idle_wake(&bare.scheduler, bare.own);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

MODEL(a_drain_hears_of_the_last_thread_to_park, 4000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_RUNNING_THREAD);
    const pthread_t thread = thread_start(park, &bare);
    scheduler_drain(&bare.scheduler);
    for (uint32_t quiescence;
         quiescence = scheduler_quiescence(&bare.scheduler), scheduler_state(&bare.scheduler);)
        scheduler_await_quiescence(&bare.scheduler, quiescence);
    require(bare.plain == 1);
    idle_stop_all(&bare.scheduler);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

static void *free_a_slot(void *argument) {
    struct bare_scheduler *bare = argument;
    idle_subtract(&bare->scheduler, bare->other, COUNTS_ACTIVE);
    return NULL;
}

MODEL(a_request_for_forks_stands_while_a_slot_is_free, 2000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 2 * COUNTS_RUNNING_THREAD);
    const pthread_t thread = thread_start(free_a_slot, &bare);
    idle_serve_request(bare.own);
    thread_join(thread);
    require(load_relaxed(&bare.own->forks.request));
    bare_scheduler_stop(&bare);
}

static void *search(void *argument) {
    struct bare_scheduler *bare = argument;
    struct find find;
    search_once(bare->other, NULL, &find);
    return NULL;
}

/* No worker parks here, so no final check of the queues can set the hint again. */
MODEL(the_hint_stays_set_while_high_work_is_queued, 4000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 2 * COUNTS_RUNNING_THREAD);
    store_relaxed(&bare.scheduler.non_empty[PRIORITY_HIGH], HINT_NON_EMPTY);
    const pthread_t thread = thread_start(search, &bare);
    submit_work(bare.own, any_work, PRIORITY_HIGH, one_in(2) ? NEWEST_FIRST : OLDEST_FIRST);
    thread_join(thread);
    if (thread_state_has_queued(bare.own, PRIORITY_HIGH))
        require(load_relaxed(&bare.scheduler.non_empty[PRIORITY_HIGH]) == HINT_NON_EMPTY);
    bare_scheduler_stop(&bare);
}

static void signal_sleeper(struct thread_state *thread, const struct work *work) {
    (void)thread;
    sleeper_signal(work->arg);
}

struct lone_waiter {
    struct bare_scheduler bare;
    struct sleeper sleeper;
};

static void *wait_as_worker(void *argument) {
    struct lone_waiter *scene = argument;
    thread_state_bind(scene->bare.other);
    own_states.pool_thread = scene->bare.other;
    thread_wait_run(&(struct thread_wait){
        .scheduler = &scene->bare.scheduler, .sleeper = &scene->sleeper, .deadline = NEVER});
    own_states = (struct thread_lookup){0};
    return NULL;
}

/* The only pool thread waits for the item, so it has to run that itself. See sched/standby.h. */
MODEL(a_waiter_runs_the_work_for_which_no_thread_can_be_started, 4000) {
    struct lone_waiter scene = {0};
    struct bare_scheduler *bare = &scene.bare;
    bare_scheduler_start(bare, 1, COUNTS_RUNNING_THREAD);
    bare->client.run_work = signal_sleeper;
    bare->scheduler.thread_cap = 1 + engine_random(2);
    store_relaxed(&bare->scheduler.reported, REPORTED_CAP | REPORTED_NO_THREAD);
    thread_state_bind(bare->own);
    settings.never_times_out = false;
    const pthread_t thread = thread_start(wait_as_worker, &scene);
    settings.refuses_threads = true;
    if (one_in(2))
        dawdle();
    else
        while (counts_active(load_relaxed(&bare->scheduler.worker_counts)))
            spin_pause();
    require(submit_work(bare->own, (struct work){1, &scene.sleeper, NULL}, PRIORITY_NORMAL,
                        NEWEST_FIRST));
    thread_join(thread);
    bare_scheduler_stop(bare);
}
