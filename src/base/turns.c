#include "base/turns.h"

#include "base/memory.h"
#include "base/turn_passing.h"
#include "base/virtual_clock.h"
#include "os/cpu.h"
#include "os/fork.h"
#include "os/mutex.h"

enum { CHECKS_AT_FULL_SPEED = 1 << 20 };

DEFINE_SHARED atomic_u32 turns_mode;
static THREAD_LOCAL struct turn_taker *own_taker;
RESET_IN_FORKED_CHILD(own_taker, NULL);
RESET_IN_FORKED_CHILD(turns_mode, (atomic_u32){TURNS_NEVER_USED});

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

/* ---- Joining and leaving ---- */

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
    if (!own && (own = taker_create())) {
        own->is_programs = true;
        own->probe = os_thread_probe_of_caller();
    }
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
    unsigned count = 0;
    FOR_EACH_TAKER(taker) count += taker->is_programs;
    schedule_unlock(own);
    return count;
}

bool turns_has_ready_thread(void) {
    struct turn_taker *own = schedule_lock();
    const bool is_ready = schedule.holder || schedule_has_ready_thread();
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
    if (taker == schedule.holder)
        schedule_pass_turn_and_exit();
    schedule_unlock(own == taker ? NULL : own);
    memory_free(NULL, taker, sizeof *taker);
}

void turns_enter(struct turn_taker *taker) {
    schedule_lock();
    taker->probe = os_thread_probe_of_caller();
    schedule_wait_for_turn(taker);
    schedule_unlock(taker);
}

void turns_leave(void) {
    turns_remove(own_taker);
}

void turns_count_outside_work(int change) {
#ifndef BOBBIN_MODEL
    if (fetch_add(&schedule_outside_work, (uint32_t)change) == 1 && change < 0 && turns_are_on()) {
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
