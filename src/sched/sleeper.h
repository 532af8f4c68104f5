/* One word that a waiting thread sleeps on, and that others set to wake it. */
#ifndef BOBBIN_SCHED_SLEEPER_H
#define BOBBIN_SCHED_SLEEPER_H

#include "base/futex.h"

enum sleeper_flag {
    SLEEPER_DONE = 1,        /* the awaited event has happened */
    SLEEPER_INTERRUPTED = 2, /* the thread has something else to do */
    SLEEPER_ASLEEP = 4,      /* the thread may be asleep, so a waker must call the system */
    SLEEPER_ALERTED = 8,     /* ends a sleep, but not the wait; see standby.h */
};

struct sleeper {
    atomic_u32 word;
};

/* Sets a flag, after which the sleeper's memory may be freed. If the result is true, the caller
 * must call futex_wake. */
static inline bool sleeper_mark(struct sleeper *sleeper, enum sleeper_flag flag) {
    return fetch_or(&sleeper->word, flag) & SLEEPER_ASLEEP;
}

static inline void sleeper_signal(struct sleeper *sleeper) {
    if (sleeper_mark(sleeper, SLEEPER_DONE))
        futex_wake(&sleeper->word);
}

/* SLEEPER_DONE, SLEEPER_INTERRUPTED, both or neither. */
static inline uint32_t sleeper_events(const struct sleeper *sleeper) {
    return load_acquire(&sleeper->word) & (SLEEPER_DONE | SLEEPER_INTERRUPTED);
}

/* Sleeps until an event is set, for at most `seconds`. It may return early. */
static inline void sleeper_sleep(struct sleeper *sleeper, double seconds) {
    uint32_t awake = 0;
    if (!compare_swap(&sleeper->word, &awake, SLEEPER_ASLEEP))
        return;
    futex_wait(&sleeper->word, SLEEPER_ASLEEP, seconds);
    fetch_sub(&sleeper->word, (uint32_t)SLEEPER_ASLEEP);
}

#endif
