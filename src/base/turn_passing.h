/* Passes the turn between the threads of the seeded schedule: steps 1, 2 and 5 of base/turns.h. The
 * caller of each function holds `schedule.lock`, which is released while the caller sleeps. `own`
 * is the calling thread's place in the schedule. */
#ifndef BOBBIN_BASE_TURN_PASSING_H
#define BOBBIN_BASE_TURN_PASSING_H

#include "base/schedule.h"

/* Step 2. The caller has the turn, or is taking it from a thread that is absent. */
INTERNAL void schedule_pass_turn(void);
/* The same for a holder that has left the list. If no thread is ready, it gives the turn to one
 * that is asleep, which passes it on, or else to one that is absent. */
INTERNAL void schedule_pass_turn_and_exit(void);
INTERNAL void schedule_wait_for_turn(struct turn_taker *own);
/* Returns once the calling thread has the turn. False if it is outside the schedule. */
INTERNAL bool schedule_claim_turn(struct turn_taker *own);
/* Gives up the turn until `word` is woken. False if the time ran out. */
INTERNAL bool schedule_sleep_on(struct turn_taker *own, const atomic_u32 *word, uint64_t ticks);

#endif
