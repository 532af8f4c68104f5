/* Permits and changes of priority, against workers, cancels and each other. */
#include "model/stage.h"

#include <math.h>

enum { LIMITED_JOBS = 3 };

struct limited {
    bobbin_task jobs[LIMITED_JOBS];
    unsigned count; /* plain, so two jobs that overlap are a data race */
};

static void *cancel_second_and_raise_third(void *argument) {
    const struct limited *limited = argument;
    dawdle();
    bobbin_cancel(limited->jobs[1]);
    require(bobbin_set_priority(limited->jobs[2], BOBBIN_HIGH) == BOBBIN_OK);
    return NULL;
}

MODEL(limit_of_one_orders_its_jobs_and_loses_no_permit_to_a_cancel, 2000) {
    bobbin_pool *pool = stage_pool(2);
    bobbin_limit *limit = bobbin_limit_create(pool, 1);
    struct limited limited = {.count = 0};
    for (size_t index = 0; index < LIMITED_JOBS; index++)
        limited.jobs[index] =
            bobbin_submit(pool, count_up, &limited.count, &(bobbin_options){.limit = limit});
    thread_join(thread_start(cancel_second_and_raise_third, &limited));
    unsigned ran = 0;
    for (size_t index = 0; index < LIMITED_JOBS; index++)
        ran += bobbin_await(limited.jobs[index]).status == BOBBIN_OK;
    require(ran >= LIMITED_JOBS - 1 && limited.count == ran);
    /* A job that has ended may still be passing on its permit. */
    bobbin_limit_destroy(limit);
    bobbin_pool_destroy(pool);
}

static void *lower_priority(void *job) {
    dawdle();
    require(bobbin_set_priority(*(bobbin_task *)job, BOBBIN_LOW) == BOBBIN_OK);
    return NULL;
}

/* The model's thread never awaits the job before it has run, so a lost entry is a hang. */
MODEL(priority_changes_leave_a_job_an_entry_that_runs_it_once, 3000) {
    bobbin_pool *pool = stage_pool(1 + engine_random(2));
    const bobbin_task input = bobbin_promise(pool, NULL);
    unsigned count = 0;
    bobbin_task job =
        bobbin_submit(pool, count_up, &count, &(bobbin_options){.after = &input, .after_count = 1});
    const pthread_t changer = thread_start(lower_priority, &job);
    if (one_in(2))
        require(bobbin_set_priority(job, BOBBIN_HIGH) == BOBBIN_OK);
    bobbin_resolve(input, bobbin_ok());
    require(bobbin_set_priority(job, one_in(2) ? BOBBIN_NORMAL : BOBBIN_HIGH) == BOBBIN_OK);
    require(bobbin_wait_for(job, INFINITY) && count == 1);
    thread_join(changer);
    bobbin_release(job);
    bobbin_release(input);
    bobbin_pool_destroy(pool);
}
