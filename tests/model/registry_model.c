/* The registry is read without a lock, by every kind of reader, while it grows. */
#include "model/bare_scheduler.h"
#include "sched/submit.h"
#include "sched/trim.h"

enum { FIRST_CAPACITY = 16, STATES_PER_MASK = 64 };

static void *register_and_park(void *argument) {
    struct bare_scheduler *bare = argument;
    registry_register(&bare->scheduler, true);
    const struct thread_state *thread = registry_register(&bare->scheduler, true);
    fetch_add(&thread->masks->parked, thread_state_bit(thread));
    return NULL;
}

MODEL(a_new_thread_state_is_seen_whole, 4000) {
    struct bare_scheduler bare;
    struct scheduler *scheduler = &bare.scheduler;
    bare_scheduler_start(&bare, 1, COUNTS_THREAD + COUNTS_IDLE);
    const uint32_t states = !one_in(4) ? 0 : one_in(2) ? FIRST_CAPACITY : STATES_PER_MASK;
    while (load_relaxed(&scheduler->states_made) < states)
        registry_begin_sleep(registry_register(scheduler, true));
    store_relaxed(&scheduler->trim_due_ms, clock_coarse_ms());
    const pthread_t thread = thread_start(register_and_park, &bare);
    dawdle();
    struct find find;
    const unsigned reader = engine_random(8);
    if (reader == 0)
        registry_has_work(scheduler);
    else if (reader == 1)
        search_once(bare.own, NULL, &find);
    else if (reader == 2)
        search_fairly(bare.own, &find);
    else if (reader == 3)
        idle_wake(scheduler, NULL);
    else if (reader == 4)
        idle_stop_all(scheduler);
    else if (reader == 5)
        trim_if_due(scheduler);
    else if (reader == 6)
        registry_total(scheduler, COUNT_JOBS);
    else
        scheduler_stop(scheduler);
    thread_join(thread);
    if (reader == 7)
        scheduler_dispose(scheduler);
    else
        bare_scheduler_stop(&bare);
}

static void *search_twice(void *argument) {
    struct bare_scheduler *bare = argument;
    struct find find;
    for (unsigned search = 0; search < 2; search++)
        search_once(bare->other, NULL, &find);
    return NULL;
}

/* The searcher may empty the sleeper's queue and unlist it, just as the sleeper wakes and pushes.
 */
MODEL(a_thread_state_that_holds_work_is_listed, 4000) {
    static const struct work work = {1, NULL, NULL};
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 2 * COUNTS_RUNNING_THREAD);
    const pthread_t thread = thread_start(search_twice, &bare);
    for (unsigned round = 0; round < 2; round++) {
        require(submit_work(bare.own, work, PRIORITY_NORMAL, NEWEST_FIRST));
        registry_begin_sleep(bare.own);
        dawdle();
        registry_end_sleep(bare.own);
    }
    require(submit_work(bare.own, work, PRIORITY_NORMAL, NEWEST_FIRST));
    thread_join(thread);
    require(registry_has_work(&bare.scheduler));
    bare_scheduler_stop(&bare);
}

static void *look_for_work_twice(void *scheduler) {
    registry_has_work(scheduler);
    registry_has_work(scheduler);
    return NULL;
}

MODEL(a_thread_that_sleeps_after_a_push_stays_listed, 2000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 2, 2 * COUNTS_RUNNING_THREAD);
    const pthread_t thread = thread_start(look_for_work_twice, &bare.scheduler);
    require(deque_push_owner(&bare.own->deques[PRIORITY_NORMAL], (struct work){1, NULL, NULL}));
    registry_begin_sleep(bare.own);
    thread_join(thread);
    require(registry_has_work(&bare.scheduler));
    bare_scheduler_stop(&bare);
}
