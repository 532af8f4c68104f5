/* The protocols around worker_counts, one at a time. */
#include "model/bare_scheduler.h"
#include "sched/submit.h"

#define RUNNING (COUNTS_THREAD + COUNTS_ACTIVE)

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
    bare_scheduler_start(&bare, 1, one_in(2) ? RUNNING : 2 * RUNNING);
    const pthread_t thread = thread_start(park, &bare);
    idle_stop_all(&bare.scheduler);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

MODEL(a_woken_thread_is_told_where_to_look, 2000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, RUNNING);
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
    bare_scheduler_start(&bare, 1, RUNNING);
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

static void *wake_and_take(void *argument) {
    struct bare_scheduler *bare = argument;
    struct find find;
    fetch_add(&bare->scheduler.worker_counts, COUNTS_ACTIVE);
    if (load_relaxed(&bare->other->forks.depth))
        require(forks_pop_owner(&bare->other->forks, 0));
    else
        require(search_once(bare->other, NULL, &find));
    return NULL;
}

/* The last item moves from a queue to an active thread, and must be seen in one of the two. */
MODEL(a_pool_whose_last_item_is_being_taken_is_running, 8000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_THREAD);
    struct thread_state *holder = one_in(2) ? bare.own : bare.other;
    if (one_in(3)) {
        inbox_make_room(&holder->inboxes[PRIORITY_NORMAL]);
        inbox_push_owner(&holder->inboxes[PRIORITY_NORMAL], any_work);
    } else if (one_in(2)) {
        deque_push_owner(&holder->deques[PRIORITY_NORMAL], any_work);
    } else {
        forks_push_owner(&holder->forks, 0, NULL, NULL, NULL);
        if (holder == bare.own)
            forks_publish_owner(&holder->forks);
    }
    const pthread_t thread = thread_start(wake_and_take, &bare);
    for (unsigned look = 0; look < 3; look++)
        require(scheduler_state(&bare.scheduler) == POOL_RUNNING);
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
    bare_scheduler_start(&bare, 2, 2 * RUNNING);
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
    bare_scheduler_start(&bare, 2, 2 * RUNNING);
    store_relaxed(&bare.scheduler.non_empty[PRIORITY_HIGH], HINT_NON_EMPTY);
    const pthread_t thread = thread_start(search, &bare);
    submit_work(bare.own, any_work, PRIORITY_HIGH, one_in(2) ? NEWEST_FIRST : OLDEST_FIRST);
    thread_join(thread);
    if (thread_state_has_queued(bare.own, PRIORITY_HIGH))
        require(load_relaxed(&bare.scheduler.non_empty[PRIORITY_HIGH]) == HINT_NON_EMPTY);
    bare_scheduler_stop(&bare);
}
