/* Counts usable CPUs on Windows, from the affinity mask, the processor groups and the job's cap.
 * A machine with more than 64 CPUs has several groups, and an affinity mask covers only one. */
#include "os/windows_api.h"

#ifdef OS_WINDOWS

enum {
    WINDOWS_RATE_IS_ENABLED = 0x1,
    WINDOWS_RATE_IS_HARD_CAP = 0x4,
    WINDOWS_RATE_IS_RANGE = 0x10,
    WINDOWS_RATE_OF_WHOLE_MACHINE = 10000,
};

/* The CPUs that a job's rate amounts to, rounded up; all of `machine_cpus` if it sets no cap. */
static unsigned windows_job_cpu_limit(struct windows_job_rate job, unsigned machine_cpus) {
    if (!(job.flags & WINDOWS_RATE_IS_ENABLED) ||
        !(job.flags & (WINDOWS_RATE_IS_HARD_CAP | WINDOWS_RATE_IS_RANGE)))
        return machine_cpus;
    const uint64_t rate = job.flags & WINDOWS_RATE_IS_RANGE ? job.rate >> 16 : job.rate;
    if (rate == 0 || rate > WINDOWS_RATE_OF_WHOLE_MACHINE)
        return machine_cpus;
    return (unsigned)((rate * machine_cpus - 1) / WINDOWS_RATE_OF_WHOLE_MACHINE + 1);
}

/* The CPUs in the process's affinity mask, which includes its job's. 0 if the mask leaves out none
 * of its group, or if the process already has threads in several groups. */
static unsigned restricted_cpu_count(void) {
    DWORD_PTR own = 0;
    DWORD_PTR whole_group = 0;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &own, &whole_group) || own == whole_group)
        return 0;
    return (unsigned)__builtin_popcountll(own);
}

unsigned os_cpu_count(void) {
    const unsigned machine_cpus = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    struct windows_job_rate job;
    if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &job, sizeof job,
                                   NULL))
        job.flags = 0;
    const unsigned capped = windows_job_cpu_limit(job, machine_cpus);
    const unsigned restricted = restricted_cpu_count();
    if (restricted && restricted < capped)
        return restricted;
    return capped ? capped : 1;
}

/* From Windows 11 on, which added the function that is looked for here, a thread may run in any
 * group. Before that it stays in its creator's, so new threads take the groups in turn. */
void windows_choose_processor_group(HANDLE thread) {
    static LONG threads_placed;
    const WORD groups = GetActiveProcessorGroupCount();
    if (groups < 2 || restricted_cpu_count() ||
        windows_optional_function("SetThreadSelectedCpuSetMasks"))
        return;
    const WORD group = (WORD)((ULONG)InterlockedIncrement(&threads_placed) % groups);
    const DWORD cpus = GetActiveProcessorCount(group);
    const GROUP_AFFINITY affinity = {.Mask = cpus < 64 ? ((KAFFINITY)1 << cpus) - 1 : ~(KAFFINITY)0,
                                     .Group = group};
    (void)SetThreadGroupAffinity(thread, &affinity, NULL);
}

#endif
