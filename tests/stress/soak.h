/* The soak's scenarios. Each may run on a plain thread, in a job or in a coroutine, beside any
 * other, and counts its own jobs in and out. */
#ifndef TESTS_STRESS_SOAK_H
#define TESTS_STRESS_SOAK_H

#include "stress/check.h"

#include <bobbin.h>
#include <stdatomic.h>

struct scene {
    bobbin_pool *pool;
    bobbin_loop *loop;
    uint64_t random;
};

struct scenario {
    const char *name;
    void (*play)(struct scene *scene);
};

extern const struct scenario task_scenarios[], shared_scenarios[];
extern const size_t task_scenario_count, shared_scenario_count;

void soak_reusable_graph(struct scene *scene);
void soak_profiling(struct scene *scene);

static inline size_t roll(struct scene *scene, size_t sides) {
    scene->random = scene->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(scene->random >> 33) % sides;
}

#endif
