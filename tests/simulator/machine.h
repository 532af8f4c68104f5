/* What the workloads need of the machine that they run on, which is simulated or real. */
#ifndef TESTS_SIMULATOR_MACHINE_H
#define TESTS_SIMULATOR_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_CPUS = 64 };

/* A real machine leaves these zero. */
struct machine_counts {
    uint64_t lines_moved, barriers;
    /* A thread that the first thread wakes has depth 1, one that such a thread wakes has depth 2,
     * and so on. Only each thread's first wake counts. */
    unsigned wake_depth;
};

/* Readies a machine for a pool that uses `cpus` CPUs. False if it has too few. */
bool machine_start(unsigned cpus);
double machine_now_ns(void);
/* Keeps the calling thread's CPU busy, touching no shared memory. */
void machine_compute(double ns);
void machine_sleep(double ns);
/* Returns the counts since the last call. */
struct machine_counts machine_take_counts(void);

#endif
