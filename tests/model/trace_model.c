/* Traces begin and end, on two threads, while a worker records. */
#include "base/trace.h"
#include "model/stage.h"
#include "task/store.h"

#include <stdio.h>

struct scene {
    bobbin_pool *pool;
    FILE *out;
    unsigned count;
};

static void *start_and_stop(void *argument) {
    const struct scene *scene = argument;
    for (unsigned turn = 0; turn < 2; turn++) {
        bobbin_trace_start(scene->pool);
        dawdle();
        bobbin_trace_stop(scene->pool, one_in(4) ? NULL : scene->out);
    }
    return NULL;
}

static bobbin_result await_jobs(void *argument) {
    struct scene *scene = argument;
    for (unsigned turn = 1; turn <= 4; turn++) {
        require(bobbin_await(bobbin_submit(scene->pool, count_up, &scene->count, NULL)).value.i ==
                turn);
        dawdle();
    }
    return bobbin_ok();
}

MODEL(a_trace_is_read_while_it_is_written, 1500) {
    struct scene scene = {.out = fopen("/dev/null", "w")};
    require(scene.out);
    scene.pool = stage_pool_that_refuses();
    const pthread_t tracer = thread_start(start_and_stop, &scene);
    struct actor actor;
    actor_start(&actor, scene.pool, one_in(2) ? AS_JOB : AS_THREAD, await_jobs, &scene);
    if (one_in(2))
        start_and_stop(&scene);
    actor_finish(&actor);
    thread_join(tracer);
    bobbin_pool_destroy(scene.pool);
    require(fclose(scene.out) == 0);
}

struct recorder {
    struct trace_session session;
    struct trace_buffer buffer;
    struct tally turns;
};

static void *record_in_two_traces(void *argument) {
    struct recorder *recorder = argument;
    for (uint64_t number = 1; number <= 2; number++) {
        while (load_relaxed(&recorder->session.on) != number)
            spin_pause();
        trace_record(&recorder->session, &recorder->buffer, TRACE_SUBMIT, number, NULL);
        tally_add(&recorder->turns);
    }
    return NULL;
}

MODEL(a_trace_holds_nothing_of_the_one_before, 2000) {
    struct recorder recorder = {0};
    const pthread_t thread = thread_start(record_in_two_traces, &recorder);
    for (unsigned number = 1; number <= 2; number++) {
        trace_begin(&recorder.session);
        dawdle();
        const struct trace_track track = trace_read(&recorder.session, &recorder.buffer);
        for (const struct trace_event *at = track.begin; at != track.end;
             at = trace_event_after(at))
            require(at->kind == TRACE_THREAD || at->id == number);
        tally_await(&recorder.turns, number);
    }
    thread_join(thread);
    trace_buffer_destroy(&recorder.session, &recorder.buffer);
}

static void count_own_event(void *count, const bobbin_event *event) {
    if (event->kind == BOBBIN_EVENT_ZONE_BEGIN)
        ++*(unsigned *)count;
}

static void *begin_zones(void *unused) {
    for (unsigned turn = 0; turn < 3; turn++) {
        (bobbin_zone_begin)("zone");
        dawdle();
    }
    return unused;
}

/* A call that outlasted its observer's removal would race with the write of `count` here. */
MODEL(a_removed_observer_is_not_called, 1500) {
    unsigned count = 0;
    const bobbin_observer observer = {.on_event = count_own_event, .user = &count};
    bobbin_pool *pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1});
    const pthread_t thread = thread_start(begin_zones, NULL);
    for (unsigned turn = 0; turn < 2; turn++) {
        require(bobbin_observe(pool, &observer) == BOBBIN_OK);
        dawdle();
        require(bobbin_observe(pool, NULL) == BOBBIN_OK);
        count = 0;
    }
    if (one_in(2))
        require(bobbin_observe(pool, &observer) == BOBBIN_OK);
    bobbin_pool_destroy(pool);
    count = 0;
    thread_join(thread);
    require(count == 0);
}

static void *call_observer(void *argument) {
    bobbin_pool *pool = argument;
    struct thread_state *thread = thread_state_in(&pool->scheduler);
    for (unsigned turn = 0; turn < 4; turn++) {
        observer_call(&pool->scheduler.trace.observer, &thread->trace.observed,
                      &(bobbin_event){.kind = BOBBIN_EVENT_ZONE_BEGIN});
        dawdle();
    }
    return NULL;
}

static void *replace_observer_twice(void *pool) {
    static unsigned counts[2];
    for (unsigned turn = 0; turn < 2; turn++)
        require(bobbin_observe(pool, &(bobbin_observer){.on_event = count_own_event,
                                                        .user = &counts[turn]}) == BOBBIN_OK);
    return NULL;
}

/* An event may find that there was an observer, and then get the next one. The caller here skips
 * that first check, which would make the race rare. */
MODEL(an_observer_that_replaces_another_is_seen_whole, 2000) {
    bobbin_pool *pool = stage_pool(1);
    const pthread_t threads[] = {thread_start(call_observer, pool),
                                 thread_start(replace_observer_twice, pool)};
    replace_observer_twice(pool);
    thread_join(threads[0]);
    thread_join(threads[1]);
    bobbin_pool_destroy(pool);
}
