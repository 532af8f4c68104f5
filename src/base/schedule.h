/* The state of the seeded schedule (base/turns.h): its threads, and the generator that draws from
 * them. The caller of each function holds `schedule.lock`. */
#ifndef BOBBIN_BASE_SCHEDULE_H
#define BOBBIN_BASE_SCHEDULE_H

#include "base/atomic.h"
#include "base/list.h"
#include "os/os.h"
#include "os/thread_activity.h"

enum taker_state { TAKER_READY, TAKER_ASLEEP, TAKER_ABSENT /* step 5 */, TAKER_RETIRED };

struct turn_taker {
    struct list link;
    uint32_t has_turn; /* its futex */
    enum taker_state state;
    const atomic_u32 *word; /* that it sleeps on */
    uint64_t deadline;
    bool is_polling, timed_out, is_programs;
    uint64_t frame_ticks_owed;
    struct os_thread_probe probe; /* zero until the thread has started */
};

/* All of it is under `lock`. */
struct schedule {
    struct os_mutex lock;
    struct list takers;
    struct turn_taker *holder; /* NULL while the next one is being looked for */
    unsigned users;
    bool (*on_stall)(double seconds);
    uint64_t random;
    uint32_t switch_odds;
    uint64_t steps, polls, checks;
    uint64_t now;      /* or once turns are over, how far the clock is ahead of real time */
    uint64_t real_now; /* when `now` last followed real time */
    uint64_t last_call, stalled_ticks;
    bool follows_real_time, stall_is_reported;
    uint32_t changes; /* the futex of the thread that looks for the next holder */
};
DECLARE_SHARED struct schedule schedule;

/* Step 4: blocking jobs and watched descriptors. It needs no lock. */
DECLARE_SHARED atomic_u32 schedule_outside_work;

#define FOR_EACH_TAKER(taker)                                                                      \
    for (struct turn_taker * (taker) =                                                             \
             CONTAINER_OF(schedule.takers.next, struct turn_taker, link);                          \
         &(taker)->link != &schedule.takers;                                                       \
         (taker) = CONTAINER_OF((taker)->link.next, struct turn_taker, link))

/* Sleeps in real time, without the lock. False if the time ran out. */
INTERNAL bool schedule_sleep(const uint32_t *word, double seconds);
/* Wakes the thread that is looking for the next holder, if there is one. */
INTERNAL void schedule_note_change(void);
INTERNAL void schedule_append(struct turn_taker *taker);

/* The seed's next number below `limit`. */
INTERNAL uint32_t schedule_random(uint32_t limit);
/* Draws from the threads that are ready, or with a `word`, from those that sleep on it. NULL if
 * there is none. */
INTERNAL struct turn_taker *schedule_draw(const atomic_u32 *word);

/* Whether a thread other than the holder could take a turn now. */
INTERNAL bool schedule_has_ready_thread(void);
/* Whether something outside the schedule has work that the schedule's threads may need. */
INTERNAL bool schedule_waits_for_outside(void);

#endif
