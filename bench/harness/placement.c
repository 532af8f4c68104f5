/* Which CPUs the process's threads run on. */
#include "harness/harness.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void hold_to_two_cpus(void) {
    cpu_set_t cpus;
    require(sched_getaffinity(0, sizeof cpus, &cpus) == 0, "cannot read the affinity mask");
    for (size_t cpu = CPU_SETSIZE - 1; CPU_COUNT(&cpus) > 2; cpu--)
        CPU_CLR(cpu, &cpus);
    require(sched_setaffinity(0, sizeof cpus, &cpus) == 0, "cannot set the affinity mask");
}

/* A thread that has ended meanwhile fails these calls, which does no harm. */
static size_t move_to_next_cpu(pid_t thread, size_t cpu) {
    cpu_set_t allowed, one;
    if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0)
        return cpu;
    do
        cpu = (cpu + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(cpu, &allowed));
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(thread, sizeof one, &one);
    sched_setaffinity(thread, sizeof allowed, &allowed);
    return cpu;
}

/* Bobbin's thread that starts the others does no work, so it must not take a CPU's turn. */
static bool only_starts_threads(pid_t thread) {
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/comm", (int)thread);
    FILE *file = fopen(text, "r");
    const bool is_starter =
        file && fgets(text, sizeof text, file) && strcmp(text, "bobbin-start\n") == 0;
    if (file)
        fclose(file);
    return is_starter;
}

void spread_threads(void) {
    DIR *threads = trial.threads > 1 ? opendir("/proc/self/task") : NULL;
    if (!threads)
        return;
    size_t cpu = CPU_SETSIZE - 1;
    for (const struct dirent *thread; (thread = readdir(threads));) {
        const pid_t id = (pid_t)strtol(thread->d_name, NULL, 10);
        if (id && !only_starts_threads(id))
            cpu = move_to_next_cpu(id, cpu);
    }
    closedir(threads);
}
