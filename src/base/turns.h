/* Runs threads one at a time, in an order that a seed decides, on a virtual clock. This is the
 * whole mechanism of replay: the threads run the library's ordinary code, and the functions that
 * sleep, wake, spin and read a clock come here while turns are on. There is one schedule in the
 * process.
 *
 *   1. A scheduled thread runs only while it has the turn. The others sleep on their `has_turn`.
 *   2. At a switch point, and whenever it would sleep or spin, it draws the next thread from those
 *      that are ready, with the seeded generator.
 *   3. Each such step, and each reading of a clock, moves the virtual clock on a little. If no
 *      thread is ready, the clock jumps to the earliest deadline.
 *   4. Other threads run freely, and may wake scheduled ones. While they have work that the
 *      schedule waits for, the clock follows real time instead.
 *   5. A thread that stays blocked outside the library loses the turn, and queues again at its next
 *      call. Otherwise a pthread_join could stop the program for good.
 *
 * base/schedule.h has the state, base/virtual_clock.h the clock, and base/turn_passing.h the waits
 * for the turn. */
#ifndef BOBBIN_BASE_TURNS_H
#define BOBBIN_BASE_TURNS_H

#include "base/atomic.h"

enum turns_mode { TURNS_NEVER_USED, TURNS_ON, TURNS_OVER };
DECLARE_SHARED atomic_u32 turns_mode;

/* The model checker has a scheduler of its own. */
#ifdef BOBBIN_MODEL
#define TURNS_MODE() TURNS_NEVER_USED
#else
#define TURNS_MODE() load_relaxed(&turns_mode)
#endif

HOT_INLINE bool turns_are_on(void) {
    return UNLIKELY(TURNS_MODE() == TURNS_ON);
}

/* If so, the clocks come from turns_clock, which stays ahead of real time by what it has gained. */
HOT_INLINE bool turns_were_used(void) {
    return UNLIKELY(TURNS_MODE() != TURNS_NEVER_USED);
}

/* Called about once a second while nothing can run, with the seconds so far, until it returns true.
 * The calling thread is outside the schedule meanwhile. */
typedef bool (*turns_stall_fn)(double seconds);

/* Turns are on from the first call until as many calls of turns_end. Only the first call's
 * arguments count. The calling thread joins the schedule. False if there is no memory. */
INTERNAL bool turns_begin(uint32_t seed, turns_stall_fn on_stall);
INTERNAL void turns_end(void);
/* How many of the program's own threads are in the schedule. */
INTERNAL unsigned turns_count_program_threads(void);
/* Whether a thread of the schedule could take a turn now. */
INTERNAL bool turns_has_ready_thread(void);

/* A new thread's place in the schedule. Its creator adds it, so that the order does not depend on
 * when the thread starts. NULL if there is no memory. */
struct turn_taker;
INTERNAL struct turn_taker *turns_add(void);
/* If the thread could not be started after all. */
INTERNAL void turns_remove(struct turn_taker *taker);
/* The new thread's first step and its last. */
INTERNAL void turns_enter(struct turn_taker *taker);
INTERNAL void turns_leave(void);

/* Between these two calls the calling thread keeps the turn, and its waits are real. */
INTERNAL struct turn_taker *turns_suspend(void);
INTERNAL void turns_resume(struct turn_taker *taker);

/* Step 4: counts blocking jobs and watched descriptors in and out, whether or not turns are on. */
INTERNAL void turns_count_outside_work(int change);

enum turn_reason {
    TURN_CALL,  /* a call that changes something */
    TURN_CHECK, /* a look at a flag, in between other work */
    TURN_POLL,  /* a look that found nothing yet: time passes quickly if that is all that happens */
    TURN_SPIN,  /* the library waits for another thread */
};
INTERNAL RARE void turns_switch(enum turn_reason reason);
/* A frame of `seconds` begins, so that much time may pass. */
INTERNAL RARE void turns_begin_frame(double seconds);

/* A switch point. */
HOT_INLINE void turn_point(enum turn_reason reason) {
    if (turns_are_on())
        turns_switch(reason);
}

/* As os_wait; as os_wake_one or os_wake_all; and seconds, as clock_real. For any thread. */
INTERNAL RARE bool turns_wait(const atomic_u32 *word, uint32_t expected, double seconds);
INTERNAL RARE void turns_wake(const atomic_u32 *word, bool all);
INTERNAL RARE double turns_clock(void);
INTERNAL RARE uint64_t turns_rough_ns(void);

#endif
