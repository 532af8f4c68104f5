#include "base/schedule.h"

#include "os/fork.h"

DEFINE_SHARED struct schedule schedule = {.lock = OS_MUTEX_INIT};
DEFINE_SHARED atomic_u32 schedule_outside_work;
RESET_IN_FORKED_CHILD(schedule, (struct schedule){.lock = OS_MUTEX_INIT});
RESET_IN_FORKED_CHILD(schedule_outside_work, (atomic_u32){0});

bool schedule_sleep(const uint32_t *word, double seconds) {
    const uint32_t seen = *word;
    os_mutex_unlock(&schedule.lock);
    const bool was_woken = os_wait(word, seen, seconds);
    os_mutex_lock(&schedule.lock);
    return was_woken;
}

void schedule_note_change(void) {
    schedule.changes++;
    if (!schedule.holder)
        os_wake_one(&schedule.changes);
}

void schedule_append(struct turn_taker *taker) {
    taker->state = TAKER_READY;
    list_append(&schedule.takers, &taker->link);
    schedule_note_change();
}

/* SplitMix64, by Steele, Lea and Flood. */
uint32_t schedule_random(uint32_t limit) {
    uint64_t bits = schedule.random += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * limit >> 32);
}

struct turn_taker *schedule_draw(const atomic_u32 *word) {
    struct turn_taker *drawn = NULL;
    uint32_t count = 0;
    FOR_EACH_TAKER(taker) {
        if ((word ? taker->state == TAKER_ASLEEP && taker->word == word
                  : taker->state == TAKER_READY) &&
            (++count == 1 || schedule_random(count) == 0))
            drawn = taker;
    }
    return drawn;
}

bool schedule_has_ready_thread(void) {
    bool is_ready = false;
    FOR_EACH_TAKER(taker) is_ready |= taker->state == TAKER_READY && taker != schedule.holder;
    return is_ready;
}

bool schedule_waits_for_outside(void) {
    bool is_any_absent = false;
    FOR_EACH_TAKER(taker) is_any_absent |= taker->state == TAKER_ABSENT;
    return is_any_absent || load_acquire(&schedule_outside_work);
}
