#include "base/spin.h"

#include "base/atomic.h"
#include "base/clock.h"
#include "base/turns.h"
#include "os/os.h"

enum { PAUSING_TURNS = 128, YIELDING_TURNS = 256 };
#ifndef BRIEF_SPIN_NS
#define BRIEF_SPIN_NS 10000
#endif

/* A signal ends a wait early. Restarting the whole wait would never finish under a fast timer. */
void sleep_for(double seconds) {
    const uint32_t never_changes = 0;
    if (turns_are_on()) {
        turns_wait(&(atomic_u32){0}, 0, seconds);
        return;
    }
    const double deadline = clock_real() + seconds;
    while (seconds > 0 && os_wait(&never_changes, 0, seconds))
        seconds = deadline - clock_real();
}

void spin_wait(unsigned *turns) {
    if (turns_are_on()) {
        turns_switch(TURN_SPIN);
        return;
    }
    if (*turns >= YIELDING_TURNS) {
        /* Yielding never lets a thread of lower real-time priority run; sleeping does. */
        sleep_for(5e-5);
        return;
    }
    if (++*turns < PAUSING_TURNS)
        spin_pause();
    else
        os_thread_yield();
}

bool spin_briefly(uint64_t *began) {
    if (turns_are_on()) {
        turns_switch(TURN_SPIN);
        return true;
    }
    spin_pause();
    const uint64_t now = clock_rough_ns();
    if (!*began)
        *began = now;
    return now - *began < BRIEF_SPIN_NS;
}

bool spin_again(struct spin *spin, enum lock_patience patience) {
    if (patience == LOCK_OR_GIVE_UP)
        return spin_briefly(&spin->began);
    spin_wait(&spin->turns);
    return true;
}

bool mutex_acquire(struct os_mutex *mutex, enum lock_patience patience) {
    if (patience == LOCK_OR_WAIT || turns_are_on()) {
        os_mutex_lock(mutex);
        return true;
    }
    for (uint64_t began = 0; !os_mutex_try_lock(mutex);)
        if (!spin_briefly(&began))
            return false;
    return true;
}
