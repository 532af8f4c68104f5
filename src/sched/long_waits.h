/* The threads that have been waiting for a while, and the thread that checks them for deadlock.
 *
 *   1. A thread that has slept for LONG_WAIT_SECONDS in one wait adds its `struct long_wait` to the
 *      list, and usually asks for a check. A shorter wait costs one reading of the clock.
 *   2. It sets `is_asleep` around each further sleep, under the list's lock. So while a checker
 *      holds that lock, it may read what the sleeping threads have on their stacks. If a checker
 *      finds the thread awake, it sets `was_missed`, and the next sleep asks for another check.
 *   3. Asking for a check starts the checking thread, if there is none. That thread calls `check`,
 *      at most twice a second, and exits when nobody has asked for a while.
 *   4. A wait that no thread sleeps in or looks after can be counted in `unattended` instead. The
 *      checking thread then notices by itself when that wait has become long.
 *   5. A thread that has been in bobbin_loop_run for LONG_WAIT_SECONDS adds that call to `runs`,
 *      until it returns. The thread goes on running coroutines, so a checker reads only what stays
 *      the same throughout the call.
 * inspect/deadlock.c supplies the two callbacks. */
#ifndef BOBBIN_SCHED_LONG_WAITS_H
#define BOBBIN_SCHED_LONG_WAITS_H

#include "base/list.h"
#include "base/thread_set.h"
#include "sched/forks.h"

#define LONG_WAIT_SECONDS 0.4

/* It starts as zero, apart from the first five fields, which the waiting code sets. One of these
 * lasts for a whole call, however often the thread wakes and tries again. */
struct long_wait {
    const void *target;           /* as a task's `waits_for`; or NULL */
    const struct fork *stolen;    /* the fork that it waits for, if any */
    const struct origin *helped;  /* the parallel call whose helpers it waits for, if any */
    const atomic_u32 *is_refused; /* NULL, or a flag that ends the wait at its next deadline */
    bool may_fail;                /* by bobbin_pool_destroy, to break a cycle */

    double long_at; /* on clock_real(); 0 before the first sleep */
    struct list link;
    uint64_t serial;
    struct sleeper *sleeper;
    double deadline; /* of the present sleep, on clock_now() */
    bool is_asleep, was_missed, must_fail;

    /* Filled in by `describe`. */
    const struct exec_context *context;
    const struct thread_state *thread;
    struct bobbin_loop *const *loops; /* the thread's `thread_loops` */
    const struct origin_help *helps;  /* the thread's `current_origin_help` */
    uint32_t thread_id;
};

/* A call of bobbin_loop_run. Its `wait` has only a target, and never sleeps. */
struct long_run {
    struct long_wait wait;
    const struct bobbin_loop *loop;
    bool has_callbacks; /* they run as the thread, and so could unlock its guards */
};

struct long_waits {
    /* Called on the waiting thread. Returns whether this wait could be part of a cycle. */
    bool (*describe)(struct long_waits *waits, struct long_wait *wait);
    void (*check)(struct long_waits *waits);
    struct thread_set *threads;
    double long_seconds;   /* LONG_WAIT_SECONDS. A test may lower it, and so speed up every step */
    atomic_u32 checker;    /* enum checker_flag; its futex */
    atomic_u32 have_any;   /* threads or coroutines that are in long waits */
    atomic_u64 unattended; /* a period's number, and the open waits of that period and the last */
    struct os_mutex lock;  /* protects the fields below, and the listed waits */
    struct list list, runs;
    uint64_t serials;
};

INTERNAL void long_waits_init(struct long_waits *waits, struct thread_set *threads);
/* Tells the checking thread to exit, and lets no other start. */
INTERNAL void long_waits_stop(struct long_waits *waits);
INTERNAL void long_waits_dispose(struct long_waits *waits);

/* Steps 1 and 2. Returns how long the coming sleep may last. */
INTERNAL double long_wait_before_sleep(struct long_waits *waits, struct long_wait *wait,
                                       struct sleeper *sleeper, double deadline);
INTERNAL void long_wait_after_sleep(struct long_waits *waits, struct long_wait *wait);
INTERNAL OUT_OF_LINE void long_wait_unlist(struct long_waits *waits, struct long_wait *wait);

HOT_INLINE void long_wait_end(const struct long_waits *waits, struct long_wait *wait) {
    if (UNLIKELY(wait->serial))
        long_wait_unlist((struct long_waits *)waits, wait);
}

/* Step 2, for a checker that holds the lock. A thread that has a reason to wake counts as awake,
 * however late it is: it may be about to refuse an await, which ends the cycle. */
INTERNAL bool long_wait_stays_asleep(const struct long_wait *wait);

/* Interrupts the wait with this serial, and sets its `must_fail`, if its thread is asleep in it.
 */
INTERNAL void long_waits_fail(struct long_waits *waits, uint64_t serial);

/* Step 3. It never waits for the checker. */
INTERNAL OUT_OF_LINE void long_waits_ask_for_check(struct long_waits *waits);

/* Step 4. The first returns the period, for the second. */
INTERNAL OUT_OF_LINE uint16_t long_waits_open_unattended(struct long_waits *waits);
INTERNAL OUT_OF_LINE void long_waits_close_unattended(struct long_waits *waits, uint16_t period);

/* Step 5. `wants_check` is true if it could complete a cycle in which nothing else waits. It ends
 * with long_wait_end. */
INTERNAL OUT_OF_LINE void long_run_list(struct long_waits *waits, struct long_run *run,
                                        bool wants_check);

/* Follows an event other than a wait that can complete a cycle, such as a cancel. */
HOT_INLINE void long_waits_recheck(struct long_waits *waits) {
    if (UNLIKELY(load_relaxed(&waits->have_any)))
        long_waits_ask_for_check(waits);
}

#endif
