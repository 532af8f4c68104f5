#include "sched/long_waits.h"

#include "base/clock.h"

#define CHECK_INTERVAL 1.25 /* times `long_seconds` */
enum { CHECKER_IDLE_INTERVALS = 2 };
enum checker_flag {
    CHECKER_RUNS = 1,
    CHECKER_WANTED = 2,     /* for a check */
    CHECKER_KEEPS_TIME = 4, /* an unattended wait has begun */
    CHECKER_STOPS = 8,
};

/* The fields of `unattended`. An overflow of a count only causes a needless check. */
#define UNATTENDED_NEWER UINT64_C(1)
#define UNATTENDED_OLDER (UINT64_C(1) << 24)
#define UNATTENDED_PERIOD (UINT64_C(1) << 48)

void long_waits_init(struct long_waits *waits, struct thread_set *threads) {
    waits->threads = threads;
    waits->long_seconds = LONG_WAIT_SECONDS;
    os_mutex_init(&waits->lock);
    list_init(&waits->list);
    list_init(&waits->runs);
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
    const double until = clock_real() + CHECK_INTERVAL * waits->long_seconds;
    uint32_t flags;
    while (!((flags = load_acquire(&waits->checker)) & CHECKER_STOPS) && clock_real() < until)
        futex_wait(&waits->checker, flags, until - clock_real());
    return !(flags & CHECKER_STOPS);
}

/* Begins a new period. True if a wait has been open for the whole of the one that ends. */
static bool unattended_age(struct long_waits *waits) {
    uint64_t word = load_relaxed(&waits->unattended);
    while (!compare_swap(&waits->unattended, &word,
                         (word / UNATTENDED_PERIOD + 1) * UNATTENDED_PERIOD +
                             word % UNATTENDED_OLDER * UNATTENDED_OLDER)) {
    }
    return word % UNATTENDED_PERIOD >= UNATTENDED_OLDER;
}

/* Clears the requests, and returns them. */
static uint32_t checker_take_requests(struct long_waits *waits) {
    const uint32_t requests = load_relaxed(&waits->checker) & (CHECKER_WANTED | CHECKER_KEEPS_TIME);
    fetch_sub(&waits->checker, requests);
    return requests;
}

/* Under replay it stays, since the last steps of a thread's exit are out of turn. */
static void checker_main(void *subject) {
    struct long_waits *waits = subject;
    unsigned idle_intervals = 0;
    do {
        const uint32_t requests = checker_take_requests(waits);
        if (unattended_age(waits) || (requests & CHECKER_WANTED))
            waits->check(waits);
        idle_intervals = requests ? 0 : idle_intervals + 1;
        if (idle_intervals >= CHECKER_IDLE_INTERVALS && !waits->threads->takes_turns &&
            compare_swap(&waits->checker, &(uint32_t){CHECKER_RUNS}, 0))
            return;
    } while (checker_pause(waits));
}

/* There is then no check until somebody asks again. */
static void checker_fails_to_start(void *subject) {
    struct long_waits *waits = subject;
    fetch_sub(&waits->checker, (uint32_t)CHECKER_RUNS);
}

/* A tick may call this. */
static void checker_request(struct long_waits *waits, enum checker_flag request) {
    if (!waits->check ||
        fetch_or(&waits->checker, CHECKER_RUNS | request) & (CHECKER_RUNS | CHECKER_STOPS))
        return;
    thread_set_start_soon(waits->threads, "check", checker_main, checker_fails_to_start, waits);
}

void long_waits_ask_for_check(struct long_waits *waits) {
    checker_request(waits, CHECKER_WANTED);
}

uint16_t long_waits_open_unattended(struct long_waits *waits) {
    const uint64_t word = fetch_add(&waits->unattended, UNATTENDED_NEWER);
    checker_request(waits, CHECKER_KEEPS_TIME);
    return (uint16_t)(word / UNATTENDED_PERIOD);
}

void long_waits_close_unattended(struct long_waits *waits, uint16_t period) {
    uint64_t word = load_relaxed(&waits->unattended), unit;
    do {
        const uint16_t age = (uint16_t)(word / UNATTENDED_PERIOD - period);
        unit = age == 0 ? UNATTENDED_NEWER : UNATTENDED_OLDER;
        if (age > 1 || word / unit % UNATTENDED_OLDER == 0) /* the second, if the period wrapped */
            return;
    } while (!compare_swap(&waits->unattended, &word, word - unit));
}

double long_wait_before_sleep(struct long_waits *waits, struct long_wait *wait,
                              struct sleeper *sleeper, double deadline) {
    if (!waits->describe)
        return NEVER;
    const bool is_listed = wait->serial != 0;
    if (!is_listed) {
        const double now = clock_real();
        if (wait->long_at == 0)
            wait->long_at = now + waits->long_seconds;
        if (now < wait->long_at)
            return wait->long_at - now;
    }
    bool wants_check = !is_listed && waits->describe(waits, wait);
    os_mutex_lock(&waits->lock);
    if (!is_listed) {
        wants_check |= load_relaxed(&waits->have_any) != 0; /* one was listed since `describe` */
        wait->serial = ++waits->serials;
        list_append(&waits->list, &wait->link);
        store_relaxed(&waits->have_any, 1);
    }
    wants_check |= wait->was_missed;
    wait->was_missed = false;
    wait->sleeper = sleeper;
    wait->deadline = deadline;
    wait->is_asleep = true;
    os_mutex_unlock(&waits->lock);
    if (wants_check)
        long_waits_ask_for_check(waits);
    return NEVER;
}

void long_run_list(struct long_waits *waits, struct long_run *run, bool wants_check) {
    waits->describe(waits, &run->wait);
    os_mutex_lock(&waits->lock);
    run->wait.serial = ++waits->serials;
    list_append(&waits->runs, &run->wait.link);
    wants_check |= load_relaxed(&waits->have_any) != 0;
    os_mutex_unlock(&waits->lock);
    if (wants_check)
        long_waits_ask_for_check(waits);
}

void long_wait_after_sleep(struct long_waits *waits, struct long_wait *wait) {
    if (!wait->serial)
        return;
    os_mutex_lock(&waits->lock);
    wait->is_asleep = false;
    os_mutex_unlock(&waits->lock);
}

bool long_wait_stays_asleep(const struct long_wait *wait) {
    return wait->is_asleep && !sleeper_events(wait->sleeper) && clock_now() < wait->deadline &&
           !(wait->is_refused && load_relaxed(wait->is_refused));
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
