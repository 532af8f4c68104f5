/* Sleeping on an atomic word, and waking the threads that sleep on it. None changes errno. */
#ifndef BOBBIN_BASE_FUTEX_H
#define BOBBIN_BASE_FUTEX_H

#include "base/atomic.h"
#include "base/turns.h"
#include "os/os.h"

/* Sleeps while `word` holds `expected`, for at most `seconds`, which may be infinite. It may return
 * early for no reason. False if the time ran out. */
static inline bool futex_wait(const atomic_u32 *word, uint32_t expected, double seconds) {
    return seconds > 0 && (turns_are_on() ? turns_wait(word, expected, seconds)
                                          : os_wait(&word->value, expected, seconds));
}

/* Wakes one thread. It does not read the word, which may have been freed by now. */
static inline void futex_wake(const atomic_u32 *word) {
    if (turns_are_on())
        turns_wake(word, false);
    else
        os_wake_one(&word->value);
}

static inline void futex_wake_all(const atomic_u32 *word) {
    if (turns_are_on())
        turns_wake(word, true);
    else
        os_wake_all(&word->value);
}

#endif
