#include "sched/long_waits.h"

#include "base/clock.h"

#define CHECK_INTERVAL_SECONDS 0.5
enum { CHECKER_IDLE_INTERVALS = 2 };
enum checker_flag { CHECKER_RUNS = 1, CHECKER_WANTED = 2, CHECKER_STOPS = 4 };

void long_waits_init(struct long_waits *waits, struct thread_set *threads) {
    waits->threads = threads;
    os_mutex_init(&waits->lock);
    list_init(&waits->list);
}

void long_waits_stop(struct long_waits *waits) {
    if (fetch_or(&waits->checker, CHECKER_STOPS) & CHECKER_RUNS)
        futex_wake(&waits->checker);
}

void long_waits_dispose(struct long_waits *waits) {
    os_mutex_destroy(&waits->lock);
}

/* False if the pool is stopping. */
static bool checker_pause(struct long_waits *waits) {
    const double until = clock_real() + CHECK_INTERVAL_SECONDS;
    uint32_t flags;
    while (!((flags = load_acquire(&waits->checker)) & CHECKER_STOPS) && clock_real() < until)
        futex_wait(&waits->checker, flags, until - clock_real());
    return !(flags & CHECKER_STOPS);
}

/* Under replay it stays, since the last steps of a thread's exit are out of turn. */
static void checker_main(void *subject) {
    struct long_waits *waits = subject;
    unsigned idle_intervals = 0;
    do {
        uint32_t flags = CHECKER_RUNS | CHECKER_WANTED;
        if (compare_swap(&waits->checker, &flags, CHECKER_RUNS)) {
            waits->check(waits);
            idle_intervals = 0;
        } else if (flags == CHECKER_RUNS && ++idle_intervals >= CHECKER_IDLE_INTERVALS &&
                   !waits->threads->takes_turns && compare_swap(&waits->checker, &flags, 0)) {
            return;
        }
    } while (checker_pause(waits));
}

/* If the thread cannot be started, there is no check until somebody asks again. */
void long_waits_ask_for_check(struct long_waits *waits) {
    if (!waits->check ||
        fetch_or(&waits->checker, CHECKER_RUNS | CHECKER_WANTED) & (CHECKER_RUNS | CHECKER_STOPS))
        return;
    if (thread_set_start(waits->threads, "check", 0, checker_main, waits))
        fetch_sub(&waits->checker, (uint32_t)CHECKER_RUNS);
}

double long_wait_before_sleep(struct long_waits *waits, struct long_wait *wait,
                              struct sleeper *sleeper) {
    if (!waits->describe)
        return NEVER;
    const bool is_listed = wait->serial != 0;
    if (!is_listed) {
        const double now = clock_real();
        if (wait->long_at == 0)
            wait->long_at = now + LONG_WAIT_SECONDS;
        if (now < wait->long_at)
            return wait->long_at - now;
    }
    bool wants_check = !is_listed && waits->describe(waits, wait);
    os_mutex_lock(&waits->lock);
    if (!is_listed) {
        wants_check |= load_relaxed(&waits->have_any) != 0; /* one was listed since `describe` */
        wait->serial = ++waits->serials;
        wait->sleeper = sleeper;
        list_append(&waits->list, &wait->link);
        store_relaxed(&waits->have_any, 1);
    }
    wait->is_asleep = true;
    os_mutex_unlock(&waits->lock);
    if (wants_check)
        long_waits_ask_for_check(waits);
    return NEVER;
}

void long_wait_after_sleep(struct long_waits *waits, struct long_wait *wait) {
    if (!wait->serial)
        return;
    os_mutex_lock(&waits->lock);
    wait->is_asleep = false;
    os_mutex_unlock(&waits->lock);
}

void long_wait_unlist(struct long_waits *waits, struct long_wait *wait) {
    os_mutex_lock(&waits->lock);
    list_remove(&wait->link);
    os_mutex_unlock(&waits->lock);
}

void long_waits_fail(struct long_waits *waits, uint64_t serial) {
    os_mutex_lock(&waits->lock);
    for (struct list *at = waits->list.next; at != &waits->list; at = at->next) {
        struct long_wait *wait = CONTAINER_OF(at, struct long_wait, link);
        if (wait->serial != serial || !wait->is_asleep)
            continue;
        wait->must_fail = true;
        if (sleeper_mark(wait->sleeper, SLEEPER_INTERRUPTED))
            futex_wake(&wait->sleeper->word);
    }
    os_mutex_unlock(&waits->lock);
}
