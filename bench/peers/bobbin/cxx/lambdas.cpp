// Jobs, a loop and a sort through bobbin.hpp.
#include "peers/bobbin/cxx/runs.h"

#include <bobbin.hpp>

uint64_t run_lambda_jobs() {
    const bobbin::pool_ref workers = pool;
    uint64_t sum = 0;
    for (size_t first = 0; first < trial.size; first += JOBS_A_BATCH) {
        bobbin::task<uint64_t> jobs[JOBS_A_BATCH];
        for (size_t i = 0; i < JOBS_A_BATCH; i++) {
            const terms own = {first, i, 1, 0};
            jobs[i] = workers.submit([own] { return own.a + own.b + own.c + own.d; });
        }
        for (size_t i = JOBS_A_BATCH; i-- > 0;)
            sum += jobs[i].get();
    }
    return sum;
}

uint64_t run_lambda_loop() {
    const float *from = trial.addends;
    float *to = trial.sums;
    bobbin::parallel_for(pool, trial.size, [&](size_t i) { to[i] += from[i]; });
    return 0;
}

uint64_t run_lambda_sort() {
    bobbin::sort(pool, trial.keys, trial.keys + trial.size,
                 [](uint64_t a, uint64_t b) { return a < b; });
    return 0;
}
