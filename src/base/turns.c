#include "base/turns.h"

#include "base/list.h"
#include "base/memory.h"
#include "os/cpu.h"
#include "os/fork.h"
#include "os/mutex.h"

#include <math.h>
#include <stdio.h>

/* The clock counts in a binary fraction of a second, about a microsecond. So a time is exact as a
 * double, and sums of times round alike whenever the process was started. */
#define TICKS_PER_SECOND (UINT64_C(1) << 20)
#define NO_DEADLINE UINT64_MAX
/* Once the program has done nothing for QUIET_TICKS, sleeps shorter than POLL_TICKS are taken to be
 * the library's own polling, and no longer make the clock jump. */
#define QUIET_TICKS (5 * TICKS_PER_SECOND)
#define POLL_TICKS (2 * TICKS_PER_SECOND)
/* For step 5: so many looks, this far apart, must see no step and almost no CPU time. */
#define BLOCKED_LOOK_SECONDS 0.25
enum { BLOCKED_LOOKS = 8, CHECKS_AT_FULL_SPEED = 1 << 20 };

enum taker_state { TAKER_READY, TAKER_ASLEEP, TAKER_ABSENT /* step 5 */, TAKER_RETIRED };

struct turn_taker {
    struct list link;
    uint32_t has_turn; /* its futex */
    enum taker_state state;
    const atomic_u32 *word; /* that it sleeps on */
    uint64_t deadline;
    bool is_polling, timed_out, is_programs;
    uint64_t frame_ticks_owed;
};

/* All of it is under `lock`. */
static struct schedule {
    struct os_mutex lock;
    struct list takers;
    struct turn_taker *holder; /* NULL while the next one is being looked for */
    unsigned users;
    unsigned leaving; /* threads that have left the list, and are still passing the turn on */
    turns_stall_fn on_stall;
    uint64_t random;
    uint32_t switch_odds;
    uint64_t steps, polls, checks;
    uint64_t now;      /* or once turns are over, how far the clock is ahead of real time */
    uint64_t real_now; /* when `now` last followed real time */
    uint64_t last_call, stalled_ticks;
    bool follows_real_time, stall_is_reported;
    uint32_t changes; /* the futex of the thread that looks for the next holder */
} schedule = {.lock = OS_MUTEX_INIT};

DEFINE_SHARED atomic_u32 turns_mode;
static atomic_u32 outside_work;
static THREAD_LOCAL struct turn_taker *own_taker;
RESET_IN_FORKED_CHILD(own_taker, NULL);
RESET_IN_FORKED_CHILD(schedule, (struct schedule){.lock = OS_MUTEX_INIT});
RESET_IN_FORKED_CHILD(turns_mode, (atomic_u32){TURNS_NEVER_USED});
RESET_IN_FORKED_CHILD(outside_work, (atomic_u32){0});

#define FOR_EACH_TAKER(taker)                                                                      \
    for (struct turn_taker * (taker) =                                                             \
             CONTAINER_OF(schedule.takers.next, struct turn_taker, link);                          \
         &(taker)->link != &schedule.takers;                                                       \
         (taker) = CONTAINER_OF((taker)->link.next, struct turn_taker, link))

static void turns_spin(void) {
    turns_switch(TURN_SPIN);
}

/* A scheduled thread must not block on a mutex, since its holder may be waiting for the turn. */
void turns_resume(struct turn_taker *taker) {
    own_taker = taker;
    os_mutex_yield = taker ? turns_spin : NULL;
}

struct turn_taker *turns_suspend(void) {
    struct turn_taker *taker = own_taker;
    turns_resume(NULL);
    return taker;
}

/* Returns the calling thread's place, for schedule_unlock. */
static struct turn_taker *schedule_lock(void) {
    struct turn_taker *own = turns_suspend();
    os_mutex_lock(&schedule.lock);
    return own;
}

static void schedule_unlock(struct turn_taker *own) {
    os_mutex_unlock(&schedule.lock);
    turns_resume(own);
}

/* Sleeps in real time, without the lock. False if the time ran out. */
static bool schedule_sleep(const uint32_t *word, double seconds) {
    const uint32_t seen = *word;
    os_mutex_unlock(&schedule.lock);
    const bool was_woken = os_wait(word, seen, seconds);
    os_mutex_lock(&schedule.lock);
    return was_woken;
}

static void schedule_note_change(void) {
    schedule.changes++;
    if (!schedule.holder)
        os_wake_one(&schedule.changes);
}

/* SplitMix64, by Steele, Lea and Flood. */
static uint32_t schedule_random(uint32_t limit) {
    uint64_t bits = schedule.random += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (uint32_t)(((bits ^ bits >> 31) >> 32) * limit >> 32);
}

/* ---- The clock ---- */

static uint64_t ticks_of(double seconds) {
    return seconds < 0x1p40 ? (uint64_t)ceil(seconds * (double)TICKS_PER_SECOND) : NO_DEADLINE;
}

static uint64_t real_ticks(void) {
    return ticks_of((double)os_clock_ns() * 1e-9);
}

static bool schedule_waits_for_outside(void) {
    bool is_any_absent = false;
    FOR_EACH_TAKER(taker) is_any_absent |= taker->state == TAKER_ABSENT;
    return is_any_absent || load_acquire(&outside_work);
}

/* Moves the clock on by `ticks`, or by the real time that has passed, and wakes whoever is due. */
static void schedule_advance(uint64_t ticks, bool in_real_time) {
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

static void schedule_step(uint64_t ticks) {
    schedule.steps++;
    schedule_advance(ticks, schedule_waits_for_outside());
}

/* Ticks until the earliest deadline, or NO_DEADLINE. */
static uint64_t schedule_ticks_to_deadline(bool counts_polls) {
    uint64_t earliest = NO_DEADLINE;
    FOR_EACH_TAKER(taker) {
        if (taker->state == TAKER_ASLEEP && (counts_polls || !taker->is_polling) &&
            taker->deadline < earliest)
            earliest = taker->deadline;
    }
    return earliest == NO_DEADLINE ? earliest : earliest - schedule.now;
}

/* ---- Passing the turn ---- */

/* Draws from the threads that are ready, or with a `word`, from those that sleep on it. */
static struct turn_taker *schedule_draw(const atomic_u32 *word) {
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

static void schedule_note_stall(uint64_t ticks) {
    const uint64_t seconds_before = schedule.stalled_ticks / TICKS_PER_SECOND;
    schedule.stalled_ticks += ticks;
    const uint64_t seconds = schedule.stalled_ticks / TICKS_PER_SECOND;
    if (seconds == seconds_before || schedule.stall_is_reported)
        return;
    const turns_stall_fn on_stall = schedule.on_stall;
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
    schedule_sleep(&schedule.changes,
                   ticks < TICKS_PER_SECOND ? (double)ticks / (double)TICKS_PER_SECOND : 1);
    if (!schedule.users)
        return;
    schedule_advance(0, true);
    if (!waits_for_outside)
        schedule_note_stall(schedule.now - began);
}

/* Step 2. The caller has the turn, or is taking it from a thread that is absent. */
static void schedule_pass_turn(void) {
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

/* Step 5. A look that comes late does not count, since a debugger may have stopped the process. */
struct blocked_watch {
    unsigned looks;
    uint64_t steps;
    double cpu_time;
};

static void schedule_look_at_holder(struct blocked_watch *watch, double slept) {
    const double cpu_time = os_process_cpu_seconds();
    const bool is_blocked = schedule.holder && schedule.steps == watch->steps &&
                            slept < 2 * BLOCKED_LOOK_SECONDS &&
                            cpu_time - watch->cpu_time < 0.02 * slept;
    *watch = (struct blocked_watch){is_blocked ? watch->looks + 1 : 0, schedule.steps, cpu_time};
    if (watch->looks < BLOCKED_LOOKS ||
        (!schedule_draw(NULL) && schedule_ticks_to_deadline(true) == NO_DEADLINE))
        return;
    fputs("bobbin: replay: a thread is blocked outside Bobbin, so the others go on without it, and "
          "the order may differ between runs\n",
          stderr);
    schedule.holder->state = TAKER_ABSENT;
    schedule_pass_turn();
}

static void schedule_wait_for_turn(struct turn_taker *own) {
    struct blocked_watch watch = {0, 0, 0};
    while (!own->has_turn && own->state != TAKER_RETIRED) {
        const uint64_t began = os_clock_ns();
        if (!schedule_sleep(&own->has_turn, BLOCKED_LOOK_SECONDS) && !own->has_turn)
            schedule_look_at_holder(&watch, (double)(os_clock_ns() - began) * 1e-9);
    }
}

/* Returns once the calling thread has the turn. False if it is outside the schedule. */
static bool schedule_claim_turn(struct turn_taker *own) {
    if (own && own->state == TAKER_ABSENT) {
        own->state = TAKER_READY;
        schedule_note_change();
        schedule_wait_for_turn(own);
    }
    return own && own->state != TAKER_RETIRED;
}

/* False if the time ran out. */
static bool schedule_sleep_on(struct turn_taker *own, const atomic_u32 *word, uint64_t ticks) {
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

/* ---- Joining and leaving ---- */

static void schedule_append(struct turn_taker *taker) {
    taker->state = TAKER_READY;
    list_append(&schedule.takers, &taker->link);
    schedule_note_change();
}

static struct turn_taker *taker_create(void) {
    struct turn_taker *taker = memory_alloc(NULL, sizeof *taker);
    if (taker)
        *taker = (struct turn_taker){.state = TAKER_RETIRED};
    return taker;
}

static void schedule_start(uint32_t seed, turns_stall_fn on_stall, struct turn_taker *first) {
    /* The clock goes on from a whole number of two seconds, so that its milliseconds fall alike. */
    const uint64_t now = real_ticks() + (load_relaxed(&turns_mode) ? schedule.now : 0);
    schedule.now = schedule.last_call = (now / (2 * TICKS_PER_SECOND) + 1) * 2 * TICKS_PER_SECOND;
    schedule.follows_real_time = schedule.stall_is_reported = false;
    schedule.polls = schedule.checks = schedule.stalled_ticks = 0;
    schedule.on_stall = on_stall;
    schedule.random = seed;
    /* Some bugs need a switch at every call, and others a long run of one thread. */
    schedule.switch_odds = 1U << schedule_random(4);
    schedule.holder = first;
    first->has_turn = 1;
    first->frame_ticks_owed = 0;
    list_init(&schedule.takers);
    store_relaxed(&turns_mode, TURNS_ON);
}

bool turns_begin(uint32_t seed, turns_stall_fn on_stall) {
    struct turn_taker *own = schedule_lock();
    if (!own && (own = taker_create()))
        own->is_programs = true;
    if (own && !schedule.users++)
        schedule_start(seed, on_stall, own);
    if (own && own->state == TAKER_RETIRED) {
        schedule_append(own);
        schedule_wait_for_turn(own);
    }
    schedule_unlock(own);
    return own != NULL;
}

/* Only threads of the program are left. Another than the caller keeps its record, to use again. */
static void schedule_stop(void) {
    while (!list_is_empty(&schedule.takers)) {
        struct turn_taker *taker =
            CONTAINER_OF(list_pop_front(&schedule.takers), struct turn_taker, link);
        taker->state = TAKER_RETIRED;
        taker->has_turn = 0;
        os_wake_one(&taker->has_turn);
    }
    const uint64_t real_now = real_ticks();
    schedule.now = schedule.now > real_now ? schedule.now - real_now : 0;
    schedule.holder = NULL;
    schedule_note_change();
    store_relaxed(&turns_mode, TURNS_OVER);
}

void turns_end(void) {
    struct turn_taker *own = schedule_lock();
    if (!--schedule.users) {
        schedule_stop();
        memory_free(NULL, own, sizeof *own);
        own = NULL;
    }
    schedule_unlock(own);
}

unsigned turns_count_program_threads(void) {
    struct turn_taker *own = schedule_lock();
    unsigned count = schedule.leaving;
    FOR_EACH_TAKER(taker) count += taker->is_programs;
    schedule_unlock(own);
    return count;
}

bool turns_has_ready_thread(void) {
    struct turn_taker *own = schedule_lock();
    bool is_ready = false;
    FOR_EACH_TAKER(taker) is_ready |= taker->state == TAKER_READY;
    schedule_unlock(own);
    return is_ready;
}

struct turn_taker *turns_add(void) {
    struct turn_taker *taker = taker_create();
    if (taker) {
        struct turn_taker *own = schedule_lock();
        schedule_append(taker);
        schedule_unlock(own);
    }
    return taker;
}

void turns_remove(struct turn_taker *taker) {
    struct turn_taker *own = schedule_lock();
    list_remove(&taker->link);
    if (taker == schedule.holder) {
        schedule.leaving++;
        schedule_pass_turn();
        schedule.leaving--;
    }
    schedule_unlock(own == taker ? NULL : own);
    memory_free(NULL, taker, sizeof *taker);
}

void turns_enter(struct turn_taker *taker) {
    schedule_lock();
    schedule_wait_for_turn(taker);
    schedule_unlock(taker);
}

void turns_leave(void) {
    turns_remove(own_taker);
}

void turns_count_outside_work(int change) {
#ifndef BOBBIN_MODEL
    if (fetch_add(&outside_work, (uint32_t)change) == 1 && change < 0 && turns_are_on()) {
        struct turn_taker *own = schedule_lock();
        schedule_note_change();
        schedule_unlock(own);
    }
#else
    (void)change;
#endif
}

/* ---- What the library's threads call ---- */

/* A thread that only polls is waiting too, so the clock speeds up, as far as the next deadline. */
static uint64_t schedule_cost_of(enum turn_reason reason) {
    if (reason == TURN_SPIN)
        return 1;
    schedule.last_call = schedule.now;
    schedule.stalled_ticks = 0;
    schedule.stall_is_reported = false;
    size_t ready = 0;
    FOR_EACH_TAKER(taker) ready += taker->state == TAKER_READY;
    schedule.polls = reason == TURN_CALL || ready > 1 ? 0 : schedule.polls + (reason == TURN_POLL);
    schedule.checks = reason == TURN_CALL ? 0 : schedule.checks + (reason == TURN_CHECK);
    const uint64_t doublings = reason == TURN_POLL ? schedule.polls / 8
                               : schedule.checks > CHECKS_AT_FULL_SPEED
                                   ? (schedule.checks - CHECKS_AT_FULL_SPEED) / 1024
                                   : 0;
    const uint64_t most = schedule_ticks_to_deadline(true);
    const uint64_t ticks = UINT64_C(1) << (doublings < 30 ? doublings : 30);
    return most == NO_DEADLINE ? 1 : ticks < most ? ticks : most;
}

void turns_switch(enum turn_reason reason) {
    struct turn_taker *own = schedule_lock();
    const bool is_scheduled = schedule_claim_turn(own);
    if (is_scheduled) {
        schedule_step(schedule_cost_of(reason));
        if (reason >= TURN_POLL || schedule_random(schedule.switch_odds) == 0) {
            schedule_pass_turn();
            schedule_wait_for_turn(own);
        }
    }
    const bool yields = reason == TURN_SPIN && (!is_scheduled || schedule.follows_real_time);
    schedule_unlock(own);
    if (yields)
        os_thread_yield();
}

/* Every other frame or so, the frames' time passes and the other threads catch up. In the rest they
 * get no more turns than usual, so that jobs can also span frames. */
void turns_begin_frame(double seconds) {
    static const atomic_u32 never_woken;
    struct turn_taker *own = schedule_lock();
    if (schedule_claim_turn(own) && !schedule_waits_for_outside()) {
        own->frame_ticks_owed += ticks_of(seconds < 1 ? seconds : 1);
        if (schedule_random(2)) {
            schedule_cost_of(TURN_CALL);
            schedule_sleep_on(own, &never_woken, own->frame_ticks_owed + 1);
            own->frame_ticks_owed = 0;
        }
    }
    schedule_unlock(own);
}

bool turns_wait(const atomic_u32 *word, uint32_t expected, double seconds) {
    struct turn_taker *own = schedule_lock();
    const bool is_scheduled = schedule_claim_turn(own);
    const bool was_woken = !is_scheduled || load_relaxed(word) != expected ||
                           schedule_sleep_on(own, word, ticks_of(seconds));
    schedule_unlock(own);
    return is_scheduled ? was_woken : os_wait(&word->value, expected, seconds);
}

void turns_wake(const atomic_u32 *word, bool all) {
    struct turn_taker *own = schedule_lock();
    for (struct turn_taker *taker; schedule.users && (taker = schedule_draw(word));) {
        taker->state = TAKER_READY;
        schedule_note_change();
        if (!all)
            break;
    }
    if (all)
        os_wake_all(&word->value);
    else
        os_wake_one(&word->value);
    schedule_unlock(own);
}

/* The seed decides how long things seem to take, and so where a parallel for is split. */
static uint64_t schedule_read_clock(const struct turn_taker *own) {
    if (!schedule.users)
        return real_ticks() + schedule.now;
    if (own && own == schedule.holder)
        schedule_step(UINT64_C(1) << schedule_random(4));
    else if (schedule.follows_real_time)
        schedule_advance(0, true);
    return schedule.now;
}

double turns_clock(void) {
    struct turn_taker *own = schedule_lock();
    const uint64_t now = schedule_read_clock(own);
    schedule_unlock(own);
    return (double)now / (double)TICKS_PER_SECOND;
}

/* A thread outside the schedule may spin on this, so it gets the real one. */
uint64_t turns_rough_ns(void) {
    enum { NS_PER_TICK = 954 };
    if (!own_taker)
        return cpu_rough_ns();
    struct turn_taker *own = schedule_lock();
    const uint64_t now = schedule_read_clock(own);
    schedule_unlock(own);
    return now * NS_PER_TICK;
}
