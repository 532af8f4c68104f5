/* Waiting where no other thread will send a wake-up. No function changes errno. */
#ifndef BOBBIN_BASE_SPIN_H
#define BOBBIN_BASE_SPIN_H

#include "os/compiler.h"
#include "os/mutex.h"

#include <stdbool.h>
#include <stdint.h>

/* One turn of waiting for a thread that is a few steps from done. It pauses at first, and later
 * gives up the CPU, in case that thread was preempted. *turns starts at 0. */
INTERNAL void spin_wait(unsigned *turns);
/* One turn of the same for a thread that must not depend on another's progress. Returns false once
 * the other has had some microseconds. Under replay it never does, since the answer would differ
 * between runs. *began starts at 0. */
INTERNAL bool spin_briefly(uint64_t *began);

/* What a thread does at a lock that spin_briefly has not outlasted. */
enum lock_patience { LOCK_OR_WAIT, LOCK_OR_GIVE_UP };
struct spin {
    unsigned turns;
    uint64_t began;
};
/* spin_wait or spin_briefly. False if it is time to give up. *spin starts as all zero. */
INTERNAL bool spin_again(struct spin *spin, enum lock_patience patience);
/* Locks the mutex. False if it gave up. */
INTERNAL bool mutex_acquire(struct os_mutex *mutex, enum lock_patience patience);

/* Sleeps for `seconds` of real time, even if signals arrive. */
INTERNAL void sleep_for(double seconds);

#endif
