/* The clock of the seeded schedule: steps 3 and 4 of base/turns.h. The caller of each schedule_
 * function holds `schedule.lock`. */
#ifndef BOBBIN_BASE_VIRTUAL_CLOCK_H
#define BOBBIN_BASE_VIRTUAL_CLOCK_H

#include "base/schedule.h"

/* The clock counts in a binary fraction of a second, about a microsecond. So a time is exact as a
 * double, and sums of times round alike whenever the process was started. */
#define TICKS_PER_SECOND (UINT64_C(1) << 20)
#define NO_DEADLINE UINT64_MAX

/* Rounds up. A time too long to count is NO_DEADLINE. */
INTERNAL uint64_t ticks_of(double seconds);
INTERNAL uint64_t real_ticks(void);

/* Moves the clock on by `ticks`, or by the real time that has passed, and wakes whoever is due. */
INTERNAL void schedule_advance(uint64_t ticks, bool in_real_time);
/* Counts a step of the thread that has the turn, which takes `ticks`. */
INTERNAL void schedule_step(uint64_t ticks);
/* Ticks until the earliest deadline, or NO_DEADLINE. */
INTERNAL uint64_t schedule_ticks_to_deadline(bool counts_polls);
/* `own` is the calling thread's place in the schedule, or NULL. */
INTERNAL uint64_t schedule_read_clock(const struct turn_taker *own);

#endif
