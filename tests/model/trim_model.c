/* A request for a trim is never lost: to a trim that is under way, to a thread that is about to
 * park, or to another request. */
#include "base/trimmer.h"
#include "model/bare_scheduler.h"
#include "sched/trim.h"

static atomic_u32 has_unused_memory;

static bool trim_unused_memory(struct scheduler *scheduler) {
    if (load_relaxed(&has_unused_memory))
        tally_add(&CONTAINER_OF(scheduler, struct bare_scheduler, scheduler)->progress);
    return false;
}

static void *trim_and_park(void *argument) {
    struct bare_scheduler *bare = argument;
    own_states.pool_thread = bare->other;
    thread_state_bind(bare->other);
    bool is_searching = false;
    do
        trim_if_due(&bare->scheduler);
    while ((is_searching = idle_park(bare->other, is_searching)));
    own_states = (struct thread_lookup){0};
    return NULL;
}

/* A thread that parks with no time limit, though a trim is wanted, is a hang. */
MODEL(a_parked_thread_makes_the_trim_that_was_requested, 4000) {
    struct bare_scheduler bare;
    bare_scheduler_start(&bare, 1, COUNTS_RUNNING_THREAD);
    bare.client.trim = trim_unused_memory;
    settings.never_times_out = false;
    store_relaxed(&has_unused_memory, 0);
    if (one_in(2))
        store_relaxed(&bare.scheduler.trim_due_ms, clock_coarse_ms());
    const pthread_t thread = thread_start(trim_and_park, &bare);
    store_relaxed(&has_unused_memory, 1);
    scheduler_request_trim(&bare.scheduler);
    tally_await(&bare.progress, 1);
    idle_stop_all(&bare.scheduler);
    thread_join(thread);
    bare_scheduler_stop(&bare);
}

struct polled_trimmer {
    struct trimmer trimmer;
    struct thread_set threads;
    atomic_u32 is_scheduled;
    bool is_stopped;
};

static void schedule_poll(void *argument) {
    struct polled_trimmer *scene = argument;
    require(!scene->is_stopped);
    exchange(&scene->is_scheduled, true);
}

static void poll_if_scheduled(struct polled_trimmer *scene) {
    if (exchange(&scene->is_scheduled, false))
        while (trimmer_poll(&scene->trimmer)) {
        }
}

static void *request_a_trim(void *trimmer) {
    dawdle();
    trimmer_request(trimmer);
    return NULL;
}

/* A request that stayed set with no poll to come would make every later request do nothing. */
MODEL(a_trimmer_polls_after_each_request_until_it_is_stopped, 4000) {
    struct polled_trimmer scene = {.threads.takes_turns = true}; /* so a poll starts no thread */
    trimmer_init(&scene.trimmer, &scene.threads, schedule_poll, &scene);
    const pthread_t threads[] = {thread_start(request_a_trim, &scene.trimmer),
                                 thread_start(request_a_trim, &scene.trimmer)};
    dawdle();
    poll_if_scheduled(&scene);
    if (one_in(2)) {
        trimmer_stop_scheduling(&scene.trimmer);
        scene.is_stopped = true;
    }
    thread_join(threads[0]);
    thread_join(threads[1]);
    poll_if_scheduled(&scene);
    require(scene.is_stopped || !load_relaxed(&scene.trimmer.is_requested));
    trimmer_destroy(&scene.trimmer);
}
