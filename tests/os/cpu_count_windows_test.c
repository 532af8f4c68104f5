/* bobbin_cpu_count, and the processor groups of pool threads. Wine has one group and no caps on
 * jobs, so most of these simulate a machine, by replacing entries of the program's import table. */
#include "os/windows_api.h"
#include "support/test.h"

enum { MOST_GROUPS = 3 };
enum { RATE_ENABLED = 1, RATE_BY_WEIGHT = 2, RATE_HARD_CAP = 4, RATE_RANGE = 0x10 };

static struct machine {
    WORD groups;
    DWORD cpus[MOST_GROUPS];
    DWORD_PTR affinity; /* within the first group; 0 for all of it */
    bool spans_groups;  /* whether the process has threads in several */
    bool is_windows_11;
    struct windows_job_rate job; /* no flags for no job */
} machine;

static atomic_uint threads_in_group[MOST_GROUPS], wrong_masks;

static DWORD_PTR mask_of_group(WORD group) {
    return ~(DWORD_PTR)0 >> (64 - machine.cpus[group]);
}

static WORD WINAPI simulate_group_count(void) {
    return machine.groups;
}

static DWORD WINAPI simulate_processor_count(WORD group) {
    return group == ALL_PROCESSOR_GROUPS ? machine.cpus[0] + machine.cpus[1] + machine.cpus[2]
                                         : machine.cpus[group];
}

static BOOL WINAPI simulate_affinity(HANDLE process, DWORD_PTR *own, DWORD_PTR *system) {
    (void)process;
    *system = machine.spans_groups ? 0 : mask_of_group(0);
    *own = machine.affinity ? machine.affinity : *system;
    return TRUE;
}

static BOOL WINAPI simulate_job(HANDLE job, JOBOBJECTINFOCLASS kind, void *answer, DWORD size,
                                DWORD *written) {
    if (job || kind != JobObjectCpuRateControlInformation || size != sizeof machine.job ||
        !machine.job.flags)
        return FALSE;
    memcpy(answer, &machine.job, size);
    if (written)
        *written = size;
    return TRUE;
}

static BOOL WINAPI simulate_placing(HANDLE thread, const GROUP_AFFINITY *to, GROUP_AFFINITY *from) {
    (void)thread;
    (void)from;
    threads_in_group[to->Group]++;
    wrong_masks += to->Mask != mask_of_group(to->Group);
    return TRUE;
}

/* The library only asks whether the function of Windows 11 exists, and finds no other here. */
static windows_function WINAPI simulate_lookup(HMODULE module, const char *name) {
    (void)module;
    const bool exists = machine.is_windows_11 && !strcmp(name, "SetThreadSelectedCpuSetMasks");
    return exists ? abort : NULL;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern windows_function __imp_GetActiveProcessorGroupCount, __imp_GetActiveProcessorCount,
    __imp_GetProcessAffinityMask, __imp_QueryInformationJobObject, __imp_SetThreadGroupAffinity,
    __imp_GetProcAddress;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The first call starts the simulation, and the second ends it. */
static void exchange_imports(void) {
    static struct {
        windows_function *entry, other;
    } imports[] = {
        {&__imp_GetActiveProcessorGroupCount, (windows_function)simulate_group_count},
        {&__imp_GetActiveProcessorCount, (windows_function)simulate_processor_count},
        {&__imp_GetProcessAffinityMask, (windows_function)simulate_affinity},
        {&__imp_QueryInformationJobObject, (windows_function)simulate_job},
        {&__imp_SetThreadGroupAffinity, (windows_function)simulate_placing},
        {&__imp_GetProcAddress, (windows_function)simulate_lookup},
    };
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        windows_function *entry = imports[i].entry, present = *entry;
        DWORD protection;
        assert_true(VirtualProtect(entry, sizeof *entry, PAGE_READWRITE, &protection));
        *entry = imports[i].other;
        imports[i].other = present;
        assert_true(VirtualProtect(entry, sizeof *entry, protection, &protection));
    }
}

static void simulate(struct machine simulated) {
    destroy_pool(); /* so that no thread is still starting */
    machine = simulated;
    exchange_imports();
}

static unsigned cpu_count_on(struct machine simulated) {
    simulate(simulated);
    const unsigned count = bobbin_cpu_count();
    exchange_imports();
    return count;
}

#define THREE_GROUPS(...) ((struct machine){.groups = 3, .cpus = {64, 64, 32}, __VA_ARGS__})

TEST(the_cpu_count_follows_the_affinity_of_the_process) {
    DWORD_PTR own, system;
    assert_true(GetProcessAffinityMask(GetCurrentProcess(), &own, &system));
    assert_true(SetProcessAffinityMask(GetCurrentProcess(), own & (0 - own)));
    const unsigned confined = bobbin_cpu_count();
    assert_true(SetProcessAffinityMask(GetCurrentProcess(), own));
    assert_int_equal(confined, 1);
    assert_true(bobbin_cpu_count() >= (unsigned)__builtin_popcountll(own));
}

TEST(the_cpu_count_covers_every_processor_group_unless_a_mask_confines_the_process) {
    assert_int_equal(cpu_count_on(THREE_GROUPS(.spans_groups = false)), 160);
    assert_int_equal(cpu_count_on(THREE_GROUPS(.spans_groups = true)), 160);
    assert_int_equal(cpu_count_on(THREE_GROUPS(.affinity = 0xF000000000000001)), 5);
}

static unsigned cpu_count_in_job(uint32_t flags, uint32_t rate, DWORD_PTR affinity) {
    return cpu_count_on(THREE_GROUPS(.job = {flags, rate}, .affinity = affinity));
}

TEST(a_jobs_cap_is_a_share_of_the_whole_machine_rounded_up) {
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_HARD_CAP, 2500, 0), 40);
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_HARD_CAP, 2501, 0), 41);
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_HARD_CAP, 1, 0), 1);
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_RANGE, 5000U << 16 | 100, 0), 80);
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_BY_WEIGHT, 5, 0), 160);
    assert_int_equal(cpu_count_in_job(RATE_HARD_CAP, 2500, 0), 160);
}

TEST(the_tighter_of_a_jobs_cap_and_the_affinity_mask_counts) {
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_HARD_CAP, 2500, 0xFF), 8);
    assert_int_equal(cpu_count_in_job(RATE_ENABLED | RATE_HARD_CAP, 250, 0xFF), 4);
}

static void tell_groups_of_six_workers_on(struct machine simulated) {
    simulate(simulated);
    bobbin_pool_destroy(make_pool((bobbin_pool_options){.workers = 6}));
    exchange_imports();
    for (size_t group = 0; group < MOST_GROUPS; group++)
        tell("%u", atomic_exchange(&threads_in_group[group], 0));
}

TEST(before_windows_11_workers_are_spread_over_the_processor_groups) {
    tell_groups_of_six_workers_on(THREE_GROUPS(.is_windows_11 = false));
    assert_story("2 2 2");
    assert_int_equal(wrong_masks, 0);
}

TEST(workers_are_left_alone_on_windows_11_in_one_group_and_under_an_affinity_mask) {
    tell_groups_of_six_workers_on(THREE_GROUPS(.is_windows_11 = true));
    tell_groups_of_six_workers_on((struct machine){.groups = 1, .cpus = {16}});
    tell_groups_of_six_workers_on(THREE_GROUPS(.affinity = 0xFF));
    assert_story("0 0 0 0 0 0 0 0 0");
}
