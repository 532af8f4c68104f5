/* Waiting where no other thread will send a wake-up. Neither function changes errno. */
#ifndef BOBBIN_BASE_SPIN_H
#define BOBBIN_BASE_SPIN_H

#include "os/compiler.h"

/* One turn of waiting for a thread that is a few steps from done. It pauses at first, and later
 * gives up the CPU, in case that thread was preempted. *turns starts at 0. */
INTERNAL void spin_wait(unsigned *turns);
/* Sleeps for `seconds` of real time, even if signals arrive. */
INTERNAL void sleep_for(double seconds);

#endif
