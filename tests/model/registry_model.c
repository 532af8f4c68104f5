/* The registry is read without a lock, by every kind of reader, while it grows. */
#include "model/bare_scheduler.h"
#include "sched/submit.h"

enum { FIRST_CAPACITY = 16 };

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
    if (one_in(8))
        while (registry_register(scheduler, true)->index + 1 < FIRST_CAPACITY) {
        }
    const pthread_t thread = thread_start(register_and_park, &bare);
    dawdle();
    struct find find;
    const unsigned reader = engine_random(6);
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
    else
        scheduler_stop(scheduler);
    thread_join(thread);
    if (reader == 5)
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
    bare_scheduler_start(&bare, 2, 2 * (COUNTS_THREAD + COUNTS_ACTIVE));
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
