/* The CPUs' turns, and the part of os/os.h that is simulated. The linker sends the library's calls
 * of `f` to `__wrap_f`. */
#include "simulator/cpus.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A CPU may run this far ahead of another, which saves most switches. */
#define SLACK_NS 100.0

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
#define WRAP(name)                                                                                 \
    __typeof__(name) __wrap_##name;                                                                \
    __typeof__(name) __real_##name

/* The library's thread-local variables, which a switch exchanges. */
extern char __start_thread_locals[], __stop_thread_locals[];
#define LOCALS_SIZE ((size_t)(__stop_thread_locals - __start_thread_locals))

struct cpu cpus[MOST_SIMULATED_THREADS] = {{.is_used = true}}, *this_cpu = cpus;
struct machine_counts counts;

static struct cpu *last_used = cpus;
static unsigned cpu_count;
static double next_turn; /* the earliest clock among the other CPUs */
static char initial_locals[THREAD_LOCAL_BYTES];

static _Noreturn void fail(const char *why) {
    fprintf(stderr, "simulate: %s\n", why);
    _Exit(EXIT_FAILURE);
}

bool is_thread_local(const void *address) {
    return (uintptr_t)address - (uintptr_t)__start_thread_locals < LOCALS_SIZE;
}

static void run_earliest(void) {
    struct cpu *from = this_cpu;
    double earliest = INFINITY;
    next_turn = INFINITY;
    for (struct cpu *cpu = cpus; cpu <= last_used; cpu++) {
        if (cpu->now < earliest) {
            next_turn = earliest;
            earliest = cpu->now;
            this_cpu = cpu;
        } else if (cpu->now < next_turn) {
            next_turn = cpu->now;
        }
    }
    if (isinf(this_cpu->now))
        fail("every thread is asleep");
    if (this_cpu == from)
        return;
    memcpy(from->thread_locals, __start_thread_locals, LOCALS_SIZE);
    memcpy(__start_thread_locals, this_cpu->thread_locals, LOCALS_SIZE);
    fiber_switch(&from->fiber, &this_cpu->fiber);
}

void cpu_take_turn(void) {
    if (this_cpu->now > next_turn + SLACK_NS)
        run_earliest();
}

static void cpu_resume_at(struct cpu *cpu, double time) {
    cpu->sleeps_on = NULL;
    cpu->now = time;
    next_turn = fmin(next_turn, time);
}

static bool cpu_sleep(const void *address, double ns) {
    this_cpu->sleeps_on = address;
    this_cpu->was_woken = false;
    this_cpu->now += ns;
    run_earliest();
    this_cpu->sleeps_on = NULL;
    return this_cpu->was_woken;
}

static void wake(const void *address, unsigned most) {
    cpu_take_turn();
    for (struct cpu *cpu = cpus; most && cpu <= last_used; cpu++) {
        if (cpu->sleeps_on != address)
            continue;
        most--;
        cpu->was_woken = true;
        cpu_resume_at(cpu, fmin(cpu->now, this_cpu->now + WAKE_NS));
        this_cpu->now += WAKE_CALL_NS;
        if (cpu != cpus && !cpu->wake_depth)
            cpu->wake_depth = this_cpu->wake_depth + 1;
    }
}

WRAP(os_wait);
bool __wrap_os_wait(const uint32_t *word, uint32_t expected, double seconds) {
    cpu_take_turn();
    return *word != expected || cpu_sleep(word, seconds * 1e9 + WAKE_NS);
}

WRAP(os_wake_one);
void __wrap_os_wake_one(const uint32_t *word) {
    wake(word, 1);
}

WRAP(os_wake_all);
void __wrap_os_wake_all(const uint32_t *word) {
    wake(word, MOST_SIMULATED_THREADS);
}

WRAP(os_barrier_register);
bool __wrap_os_barrier_register(void) {
    return true;
}

WRAP(os_barrier);
bool __wrap_os_barrier(void) {
    counts.barriers++;
    for (struct cpu *cpu = cpus; cpu < cpus + MOST_SIMULATED_THREADS; cpu++)
        if (!cpu->sleeps_on)
            cpu->now += BARRIER_NS;
    return true;
}

/* The real mutex is only a flag here, since all the fibers are one thread to it. */
WRAP(os_mutex_lock);
void __wrap_os_mutex_lock(struct os_mutex *mutex) {
    for (cpu_take_turn(); !os_mutex_try_lock(mutex);)
        cpu_sleep(mutex, INFINITY);
    this_cpu->now += LINE_NS;
    counts.lines_moved++;
}

WRAP(os_mutex_unlock);
void __wrap_os_mutex_unlock(struct os_mutex *mutex) {
    cpu_take_turn();
    __real_os_mutex_unlock(mutex);
    wake(mutex, 1);
}

static void cpu_main(struct fiber *fiber) {
    struct cpu *cpu = CONTAINER_OF(fiber, struct cpu, fiber);
    cpu->start->run(cpu->start);
    cpu->start = NULL;
    wake(cpu, MOST_SIMULATED_THREADS);
    cpu_sleep(&cpu->start, INFINITY);
}

WRAP(os_thread_create);
int __wrap_os_thread_create(struct os_thread *thread, struct os_thread_start *start) {
    struct cpu *cpu = cpus;
    while (cpu < cpus + MOST_SIMULATED_THREADS && cpu->is_used)
        cpu++;
    if (cpu == cpus + MOST_SIMULATED_THREADS)
        return EAGAIN;
    char *stack = malloc(start->stack_size);
    if (!stack)
        fail("no memory for a stack");
    *cpu = (struct cpu){.now = INFINITY,
                        .is_used = true,
                        .start = start,
                        .stack = {stack, stack + start->stack_size}};
    last_used = cpu > last_used ? cpu : last_used;
    memcpy(cpu->thread_locals, initial_locals, LOCALS_SIZE);
    fiber_prepare(&cpu->fiber, &cpu->stack, cpu->stack.top, cpu_main);
    cpu_resume_at(cpu, this_cpu->now + WAKE_NS);
    thread->native = (os_native_thread)(cpu - cpus);
    return 0;
}

WRAP(os_thread_join);
void __wrap_os_thread_join(struct os_thread thread) {
    struct cpu *cpu = &cpus[thread.native];
    while (cpu->sleeps_on != &cpu->start)
        cpu_sleep(cpu, WAKE_NS);
    free(cpu->stack.base);
    cpu->is_used = false;
}

WRAP(os_thread_yield);
void __wrap_os_thread_yield(void) {
    machine_compute(25 * PAUSE_NS);
}

WRAP(os_thread_stack);
bool __wrap_os_thread_stack(uintptr_t *low, uintptr_t *high) {
    *low = (uintptr_t)this_cpu->stack.base;
    *high = (uintptr_t)this_cpu->stack.top;
    return this_cpu != cpus || __real_os_thread_stack(low, high);
}

WRAP(os_cpu_count);
unsigned __wrap_os_cpu_count(void) {
    return cpu_count;
}

WRAP(os_clock_ns);
uint64_t __wrap_os_clock_ns(void) {
    return (uint64_t)(this_cpu->now += CLOCK_NS);
}

WRAP(os_clock_coarse_ns);
uint64_t __wrap_os_clock_coarse_ns(void) {
    return __wrap_os_clock_ns();
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Replaces the cycle counter, which os/cpu.h scales by 3/8. */
unsigned long long stand_in_rdtsc(void) {
    return __wrap_os_clock_ns() * 8 / 3;
}

bool machine_start(unsigned cpus_wanted) {
    if (LOCALS_SIZE > THREAD_LOCAL_BYTES)
        fail("the library has too many thread-local variables");
    if (!cpu_count)
        memcpy(initial_locals, __start_thread_locals, LOCALS_SIZE);
    cpu_count = cpus_wanted;
    caches_reset();
    return cpu_count <= MOST_CPUS;
}

double machine_now_ns(void) {
    return this_cpu->now;
}

void machine_compute(double ns) {
    this_cpu->now += ns;
    cpu_take_turn();
}

void machine_sleep(double ns) {
    cpu_sleep(&counts, ns);
}

struct machine_counts machine_take_counts(void) {
    struct machine_counts taken = counts;
    counts = (struct machine_counts){0};
    for (struct cpu *cpu = cpus; cpu < cpus + MOST_SIMULATED_THREADS; cpu++) {
        if (cpu->wake_depth > taken.wake_depth)
            taken.wake_depth = cpu->wake_depth;
        cpu->wake_depth = 0;
    }
    return taken;
}
