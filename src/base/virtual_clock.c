#include "base/virtual_clock.h"

#include <math.h>

uint64_t ticks_of(double seconds) {
    return seconds < 0x1p40 ? (uint64_t)ceil(seconds * (double)TICKS_PER_SECOND) : NO_DEADLINE;
}

uint64_t real_ticks(void) {
    return ticks_of((double)os_clock_ns() * 1e-9);
}

void schedule_advance(uint64_t ticks, bool in_real_time) {
    if (schedule.follows_real_time || in_real_time) {
        const uint64_t real_now = real_ticks();
        ticks = schedule.follows_real_time ? real_now - schedule.real_now : 0;
        schedule.real_now = real_now;
    }
    schedule.follows_real_time = in_real_time;
    schedule.now += ticks;
    FOR_EACH_TAKER(taker) {
        if (taker->state == TAKER_ASLEEP && taker->deadline <= schedule.now) {
            taker->state = TAKER_READY;
            taker->timed_out = true;
        }
    }
}

void schedule_step(uint64_t ticks) {
    schedule.steps++;
    schedule_advance(ticks, schedule_waits_for_outside());
}

uint64_t schedule_ticks_to_deadline(bool counts_polls) {
    uint64_t earliest = NO_DEADLINE;
    FOR_EACH_TAKER(taker) {
        if (taker->state == TAKER_ASLEEP && (counts_polls || !taker->is_polling) &&
            taker->deadline < earliest)
            earliest = taker->deadline;
    }
    return earliest == NO_DEADLINE ? earliest : earliest - schedule.now;
}

/* The seed decides how long things seem to take, and so where a parallel for is split. */
uint64_t schedule_read_clock(const struct turn_taker *own) {
    if (!schedule.users)
        return real_ticks() + schedule.now;
    if (own && own == schedule.holder)
        schedule_step(UINT64_C(1) << schedule_random(4));
    else if (schedule.follows_real_time)
        schedule_advance(0, true);
    return schedule.now;
}
