/* The jobs and the loop of lambdas.cpp, as one writes them in C. */
#include "peers/bobbin/cxx/runs.h"

static bobbin_result add_terms(void *argument) {
    const struct terms *own = argument;
    return bobbin_ok_int((int64_t)(own->a + own->b + own->c + own->d));
}

uint64_t run_copied_jobs(void) {
    static const bobbin_options copied = {.copy = sizeof(struct terms)};
    uint64_t sum = 0;
    for (size_t first = 0; first < trial.size; first += JOBS_A_BATCH) {
        bobbin_task jobs[JOBS_A_BATCH];
        for (size_t i = 0; i < JOBS_A_BATCH; i++)
            jobs[i] = bobbin_submit(pool, add_terms, &(struct terms){first, i, 1, 0}, &copied);
        for (size_t i = JOBS_A_BATCH; i-- > 0;)
            sum += (uint64_t)await_ok(jobs[i]).i;
    }
    return sum;
}

static int add_range(void *unused, size_t begin, size_t end, unsigned lane) {
    (void)unused;
    (void)lane;
    const float *from = trial.addends;
    float *to = trial.sums;
    for (size_t i = begin; i < end; i++)
        to[i] += from[i];
    return BOBBIN_OK;
}

uint64_t run_loop_by_hand(void) {
    require_ok(bobbin_for(pool, trial.size, 0, add_range, NULL));
    return 0;
}
