/* Measures on two real CPUs the costs that cpus.h charges. */
#include "base/barrier.h"
#include "base/futex.h"

#include <pthread.h>
#include <stdlib.h>

enum { ROUND_TRIPS = 100000, WAKES = 201, BARRIERS = 2000 };

static OWN_CACHE_LINE atomic_u32 ball;
static OWN_CACHE_LINE atomic_u32 alarm_word;
static OWN_CACHE_LINE atomic_u64 woke_at;

static void *partner(void *unused) {
    for (uint32_t trip = 0; trip < ROUND_TRIPS; trip++) {
        while (load_acquire(&ball) != 2 * trip + 1) {
        }
        store_release(&ball, 2 * trip + 2);
    }
    while (load_acquire(&ball)) {
    }
    for (uint32_t wake = 0; wake < WAKES; wake++) {
        while (load_acquire(&alarm_word) == wake)
            futex_wait(&alarm_word, wake, 1);
        store_release(&woke_at, os_clock_ns());
    }
    return unused;
}

static int compare_times(const void *left, const void *right) {
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static void print_median(const char *name, uint64_t *times) {
    qsort(times, WAKES, sizeof *times, compare_times);
    printf("%s %llu\n", name, (unsigned long long)times[WAKES / 2]);
}

static void print_mean(const char *name, uint64_t began, unsigned count) {
    printf("%s %.0f\n", name, (double)(os_clock_ns() - began) / count);
}

static void measure_wakes(void) {
    uint64_t calls[WAKES];
    uint64_t wakes[WAKES];
    for (size_t wake = 0; wake < WAKES; wake++) {
        sleep_for(2e-3);
        const uint64_t began = os_clock_ns();
        fetch_add(&alarm_word, 1);
        futex_wake(&alarm_word);
        calls[wake] = os_clock_ns() - began;
        while (load_acquire(&woke_at) < began) {
        }
        wakes[wake] = load_relaxed(&woke_at) - began;
    }
    print_median("WAKE_NS", wakes);
    print_median("WAKE_CALL_NS", calls);
}

int main(void) {
    pthread_t thread;
    if (!barrier_register() || pthread_create(&thread, NULL, partner, NULL) != 0)
        return EXIT_FAILURE;
    uint64_t began = os_clock_ns();
    for (uint32_t trip = 0; trip < ROUND_TRIPS; trip++) {
        store_release(&ball, 2 * trip + 1);
        while (load_acquire(&ball) != 2 * trip + 2) {
        }
    }
    /* Each way, the line moves once for the write and once for the read. */
    print_mean("LINE_NS", began, 4 * ROUND_TRIPS);
    began = os_clock_ns();
    for (unsigned barrier = 0; barrier < BARRIERS; barrier++)
        barrier_heavy();
    print_mean("BARRIER_NS", began, BARRIERS);
    store_release(&ball, 0);
    measure_wakes();
    return pthread_join(thread, NULL);
}
