/* Simulated CPUs, one for each thread. The threads are fibers on one real thread. Each has a
 * virtual clock, and the one whose clock is earliest runs. */
#ifndef TESTS_SIMULATOR_CPUS_H
#define TESTS_SIMULATOR_CPUS_H

#include "simulator/prelude.h"

#include "fiber/fiber.h"
#include "simulator/machine.h"

/* Costs in nanoseconds. `simulate-costs` measures the first four; the rest are estimates. */
#define LINE_NS 53.0        /* a cache line goes to another CPU */
#define WAKE_NS 38000.0     /* from the call that wakes a thread until that thread runs */
#define WAKE_CALL_NS 7000.0 /* that call itself */
#define BARRIER_NS 5400.0   /* the asymmetric barrier, for its caller and each running thread */
#define PAUSE_NS 20.0       /* the spin-wait instruction */
#define CLOCK_NS 10.0       /* reading a clock */
#define LOCKED_NS 3.0       /* a fence or a read-modify-write, on a line that the CPU has */
#define ACCESS_NS 0.3       /* any other access to such a line, with the code around it */

/* A spare thread gets a CPU of its own too, in place of that of the worker that it replaces. */
enum { MOST_SIMULATED_THREADS = 128, THREAD_LOCAL_BYTES = 1024 };

struct cpu {
    struct fiber fiber;
    struct stack stack;
    double now;         /* while it sleeps, when its sleep times out; infinite once it has exited */
    double stores_done; /* stores do not stall it, but a fence waits until this time */
    const void *sleeps_on;
    bool was_woken, is_used;
    unsigned wake_depth;
    struct os_thread_start *start;
    char thread_locals[THREAD_LOCAL_BYTES];
};

extern struct cpu cpus[MOST_SIMULATED_THREADS], *this_cpu;
extern struct machine_counts counts;

/* Lets every CPU whose clock is earlier catch up. It precedes each operation that others can see.
 */
void cpu_take_turn(void);
bool is_thread_local(const void *address);
/* Empties every cache. */
void caches_reset(void);

#endif
