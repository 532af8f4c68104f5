/* The real machine, on which the same workloads show the simulator's error. */
#include "simulator/machine.h"

#include <bobbin.h>
#include <time.h>

bool machine_start(unsigned cpus) {
    return cpus <= bobbin_cpu_count();
}

double machine_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void machine_compute(double ns) {
    /* On average the loop overruns by half a reading of the clock, and one more precedes it. */
    const double clock_ns = 25;
    for (const double end = machine_now_ns() + ns - 1.5 * clock_ns; machine_now_ns() < end;) {
    }
}

void machine_sleep(double ns) {
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

struct machine_counts machine_take_counts(void) {
    return (struct machine_counts){0};
}
