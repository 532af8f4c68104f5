/* The system that the checked code runs on. In that code, each function `f` that stand_ins.txt
 * lists is renamed `stand_in_f`. */
#ifndef BOBBIN_MODEL_CHECKER_SYSTEM_H
#define BOBBIN_MODEL_CHECKER_SYSTEM_H

#include <stdbool.h>

#define DECLARE_STAND_IN(name) __typeof__(name) stand_in_##name

/* What a model may change. Each run begins with a random `has_membarrier`, and the rest false. */
struct system_settings {
    bool has_membarrier;
    bool refuses_threads;
    bool refuses_memory;
    bool never_times_out;
    bool interrupts_timed_sleeps;
    /* Off in most models, since it gives each sleep a time limit, which hides a lost wake-up. */
    bool checks_long_waits;
    bool allows_races; /* for misuse, which reads a record that may be changing hands */
};

extern struct system_settings settings;

void kernel_reset(void);
/* Sleeps until the eventfd is readable, as a host's poll would. */
void kernel_poll(int descriptor);
/* Runs `body` as the process's first thread. */
void threads_run_main(void (*body)(void));

#endif
