/* The handshakes around the worker counts, one at a time. */
#include "model/rig.h"
#include "sched/submit.h"

#define RUNNING (COUNTS_THREAD + COUNTS_ACTIVE)

static const struct work any_work = {1, NULL, NULL};

static void *park(void *argument) {
    struct rig *rig = argument;
    rig->plain = 1;
    if (idle_park(rig->other, false) && tally_read(&rig->progress))
        require(load_relaxed(&rig->other->victim_hint) == rig->own->index);
    return NULL;
}

/* With a surplus thread, stepping back frees no place and makes no fence. */
MODEL(a_thread_that_parks_late_is_dismissed, 2000) {
    struct rig rig;
    rig_start(&rig, 1, one_in(2) ? RUNNING : 2 * RUNNING);
    const pthread_t thread = thread_start(park, &rig);
    idle_dismiss_all(&rig.scheduler);
    thread_join(thread);
    rig_stop(&rig);
}

MODEL(a_woken_thread_is_told_where_to_look, 2000) {
    struct rig rig;
    rig_start(&rig, 1, RUNNING);
    store_relaxed(&rig.other->victim_hint, rig.other->index);
    tally_add(&rig.progress);
    const pthread_t thread = thread_start(park, &rig);
    while (!counts_idle(load_relaxed(&rig.scheduler.worker_counts)))
        spin_pause();
    idle_wake(&rig.scheduler, rig.own);
    thread_join(thread);
    rig_stop(&rig);
}

MODEL(a_drain_hears_of_the_last_thread_to_park, 4000) {
    struct rig rig;
    rig_start(&rig, 1, RUNNING);
    const pthread_t thread = thread_start(park, &rig);
    scheduler_drain(&rig.scheduler);
    for (uint32_t quiescence;
         quiescence = scheduler_quiescence(&rig.scheduler), scheduler_state(&rig.scheduler);)
        scheduler_await_quiescence(&rig.scheduler, quiescence);
    require(rig.plain == 1);
    idle_dismiss_all(&rig.scheduler);
    thread_join(thread);
    rig_stop(&rig);
}

static void *wake_and_take(void *argument) {
    struct rig *rig = argument;
    struct find find;
    fetch_add(&rig->scheduler.worker_counts, COUNTS_ACTIVE);
    if (load_relaxed(&rig->other->forks.depth))
        require(forks_pop_owner(&rig->other->forks, 0));
    else
        require(search_once(rig->other, NULL, &find));
    return NULL;
}

/* The last item goes from a queue to a thread, and must be seen in the one or the other. */
MODEL(work_in_hand_is_not_taken_for_quiet, 8000) {
    struct rig rig;
    rig_start(&rig, 1, COUNTS_THREAD);
    struct thread_state *holder = one_in(2) ? rig.own : rig.other;
    if (one_in(3)) {
        inbox_push_owner(&holder->inboxes[PRIORITY_NORMAL], any_work);
    } else if (one_in(2)) {
        deque_push_owner(&holder->deques[PRIORITY_NORMAL], any_work);
    } else {
        forks_push_owner(&holder->forks, 0, NULL, NULL, NULL);
        if (holder == rig.own)
            forks_share_owner(&holder->forks);
    }
    const pthread_t thread = thread_start(wake_and_take, &rig);
    for (unsigned look = 0; look < 3; look++)
        require(scheduler_state(&rig.scheduler) == POOL_RUNNING);
    thread_join(thread);
    rig_stop(&rig);
}

static void *step_back(void *argument) {
    struct rig *rig = argument;
    idle_step_back(&rig->scheduler, rig->other, COUNTS_ACTIVE);
    return NULL;
}

MODEL(a_request_for_forks_stands_while_a_place_is_free, 2000) {
    struct rig rig;
    rig_start(&rig, 2, 2 * RUNNING);
    const pthread_t thread = thread_start(step_back, &rig);
    idle_serve_request(rig.own);
    thread_join(thread);
    require(load_relaxed(&rig.own->forks.request));
    rig_stop(&rig);
}

static void *search(void *argument) {
    struct rig *rig = argument;
    struct find find;
    search_once(rig->other, NULL, &find);
    return NULL;
}

/* No worker parks here, so none makes the last look that would raise the flag again. */
MODEL(urgent_work_stays_flagged, 4000) {
    struct rig rig;
    rig_start(&rig, 2, 2 * RUNNING);
    store_relaxed(&rig.scheduler.may_have[PRIORITY_HIGH], MAY_HAVE);
    const pthread_t thread = thread_start(search, &rig);
    submit_work(rig.own, any_work, PRIORITY_HIGH, one_in(2) ? NEWEST_FIRST : OLDEST_FIRST);
    thread_join(thread);
    if (registry_has_work_of(&rig.scheduler, PRIORITY_HIGH))
        require(load_relaxed(&rig.scheduler.may_have[PRIORITY_HIGH]) == MAY_HAVE);
    rig_stop(&rig);
}
