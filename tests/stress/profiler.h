/* An observer that checks what bobbin_observe promises, for the soak and the tour. */
#ifndef TESTS_STRESS_PROFILER_H
#define TESTS_STRESS_PROFILER_H

#include <bobbin.h>
#include <stdatomic.h>

/* The zones that it counts have this name. */
#define COUNTED_ZONE "counted"

struct profiler {
    unsigned number; /* differs from every earlier profiler's */
    atomic_bool is_installed;
    atomic_size_t calls, counted_zones;
};

/* Only one thread at a time may call these for a pool. */
void profiler_install(struct profiler *profiler, bobbin_pool *pool);
void profiler_remove(struct profiler *profiler, bobbin_pool *pool);

#endif
