#include "base/turn_passing.h"

#include "base/assert.h"
#include "base/virtual_clock.h"

#include <stdio.h>

/* Once the program has done nothing for QUIET_TICKS, sleeps shorter than POLL_TICKS are taken to be
 * the library's own polling, and no longer make the clock jump. */
#define QUIET_TICKS (5 * TICKS_PER_SECOND)
#define POLL_TICKS (2 * TICKS_PER_SECOND)
/* For step 5: so many looks, this far apart, must see no step and almost no CPU time. */
#define BLOCKED_LOOK_SECONDS 0.25
#define BLOCKED_CPU_SHARE 0.02
enum { BLOCKED_LOOKS = 8 };

static void schedule_note_stall(uint64_t ticks) {
    const uint64_t seconds_before = schedule.stalled_ticks / TICKS_PER_SECOND;
    schedule.stalled_ticks += ticks;
    const uint64_t seconds = schedule.stalled_ticks / TICKS_PER_SECOND;
    if (seconds == seconds_before || schedule.stall_is_reported)
        return;
    bool (*const on_stall)(double seconds) = schedule.on_stall;
    os_mutex_unlock(&schedule.lock);
    const bool is_reported = on_stall((double)seconds);
    os_mutex_lock(&schedule.lock);
    schedule.stall_is_reported = is_reported;
}

/* No thread is ready: makes the clock jump, or sleeps a while in real time. */
static void schedule_idle(void) {
    const bool waits_for_outside = schedule_waits_for_outside();
    const uint64_t jump =
        schedule_ticks_to_deadline(schedule.now - schedule.last_call < QUIET_TICKS);
    if (!waits_for_outside && jump != NO_DEADLINE) {
        schedule_advance(jump, false);
        return;
    }
    schedule_advance(0, true);
    if (schedule_draw(NULL))
        return;
    const uint64_t began = schedule.now;
    const uint64_t ticks = schedule_ticks_to_deadline(true);
    const uint32_t changes = schedule.changes;
    schedule_sleep(&schedule.changes,
                   ticks < TICKS_PER_SECOND ? (double)ticks / (double)TICKS_PER_SECOND : 1);
    if (!schedule.users)
        return;
    schedule_advance(0, true);
    if (schedule.changes != changes) /* another thread has woken one of the schedule's */
        schedule.stalled_ticks = 0;
    else if (!waits_for_outside)
        schedule_note_stall(schedule.now - began);
}

void schedule_pass_turn(void) {
    struct turn_taker *last = schedule.holder;
    last->has_turn = 0;
    schedule.holder = NULL;
    struct turn_taker *next = NULL;
    while (schedule.users && !(next = schedule_draw(NULL)))
        schedule_idle();
    if (!next)
        return;
    schedule.holder = next;
    schedule.steps++;
    next->has_turn = 1;
    if (next != last)
        os_wake_one(&next->has_turn);
}

/* The thread that finds the next holder may have to wait for one, and an exiting thread must not:
 * the one that it waits for may be joining it. */
void schedule_pass_turn_and_exit(void) {
    struct turn_taker *heir = NULL;
    FOR_EACH_TAKER(taker) {
        if (taker->state == TAKER_READY) {
            schedule_pass_turn();
            return;
        }
        if (!heir || taker->state == TAKER_ASLEEP)
            heir = taker;
    }
    ASSERT(heir); /* a program's thread stays in the list */
    schedule.holder = heir;
    heir->has_turn = 1;
    os_wake_one(&heir->has_turn);
}

/* Step 5. */
struct blocked_watch {
    unsigned looks;
    uint64_t steps;
    double cpu_time; /* the holder's */
};

/* A look that comes late does not count, since a debugger may have stopped the process. Nor does
 * one that finds the holder waiting for a CPU. */
static void blocked_watch_look(struct blocked_watch *watch, double slept) {
    const struct os_thread_probe *holder = schedule.holder ? &schedule.holder->probe : NULL;
    const bool has_started = holder && holder->id;
    const double cpu_time = has_started ? os_thread_cpu_seconds(holder) : 0;
    const bool is_blocked =
        has_started && schedule.steps == watch->steps && slept < 2 * BLOCKED_LOOK_SECONDS &&
        cpu_time - watch->cpu_time < BLOCKED_CPU_SHARE * slept && !os_thread_is_runnable(holder);
    *watch = (struct blocked_watch){is_blocked ? watch->looks + 1 : 0, schedule.steps, cpu_time};
}

static void schedule_look_at_holder(struct blocked_watch *watch, double slept) {
    blocked_watch_look(watch, slept);
    if (watch->looks < BLOCKED_LOOKS ||
        (!schedule_has_ready_thread() && schedule_ticks_to_deadline(true) == NO_DEADLINE))
        return;
    fputs("bobbin: replay: a thread is blocked outside Bobbin, so the others go on without it, and "
          "the order may differ between runs\n",
          stderr);
    schedule.holder->state = TAKER_ABSENT;
    schedule_pass_turn();
}

void schedule_wait_for_turn(struct turn_taker *own) {
    struct blocked_watch watch = {0, 0, 0};
    while (own->state != TAKER_RETIRED && (!own->has_turn || own->state == TAKER_ASLEEP)) {
        const uint64_t began = os_clock_ns();
        if (own->has_turn) /* from a thread that has exited */
            schedule_pass_turn();
        else if (!schedule_sleep(&own->has_turn, BLOCKED_LOOK_SECONDS) && !own->has_turn)
            schedule_look_at_holder(&watch, (double)(os_clock_ns() - began) * 1e-9);
    }
}

bool schedule_claim_turn(struct turn_taker *own) {
    if (own && own->state == TAKER_ABSENT) {
        own->state = TAKER_READY;
        schedule_note_change();
        schedule_wait_for_turn(own);
    }
    return own && own->state != TAKER_RETIRED;
}

bool schedule_sleep_on(struct turn_taker *own, const atomic_u32 *word, uint64_t ticks) {
    schedule_step(1);
    own->state = TAKER_ASLEEP;
    own->word = word;
    own->deadline = ticks == NO_DEADLINE ? ticks : schedule.now + ticks;
    own->is_polling = ticks < POLL_TICKS;
    own->timed_out = false;
    schedule_pass_turn();
    schedule_wait_for_turn(own);
    return !own->timed_out;
}
