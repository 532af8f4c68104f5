/* The registry is read without a lock, by every kind of reader, while it grows. */
#include "model/rig.h"

enum { FIRST_CAPACITY = 16 };

static void *enlist_and_park(void *argument) {
    struct rig *rig = argument;
    registry_register(&rig->scheduler, true);
    store_relaxed(&registry_register(&rig->scheduler, true)->parking, PARKED);
    return NULL;
}

MODEL(a_new_runner_is_seen_whole, 4000) {
    struct rig rig;
    struct scheduler *scheduler = &rig.scheduler;
    rig_start(&rig, 1, COUNTS_THREAD + COUNTS_IDLE);
    if (one_in(8))
        while (registry_register(scheduler, true)->index + 1 < FIRST_CAPACITY) {
        }
    const pthread_t thread = thread_start(enlist_and_park, &rig);
    dawdle();
    struct find find;
    const unsigned reader = engine_random(6);
    if (reader == 0)
        registry_has_work(scheduler);
    else if (reader == 1)
        search_once(rig.own, NULL, &find);
    else if (reader == 2)
        search_fairly(rig.own, &find);
    else if (reader == 3)
        idle_wake(scheduler, NULL);
    else if (reader == 4)
        idle_dismiss_all(scheduler);
    else
        scheduler_stop(scheduler);
    thread_join(thread);
    if (reader == 5)
        scheduler_dispose(scheduler);
    else
        rig_stop(&rig);
}
