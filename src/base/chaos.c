#include "base/chaos.h"

#ifdef BOBBIN_CHAOS

#include "os/os.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHAOS_SITES = 8192,
    VISITS_PER_CYCLE = 16384,
    LONGEST_SPIN_TURNS = 4096,
    LONGEST_DELAY_NS = 100000,   /* longer than a search, so other threads park */
    LONGEST_FREEZE_NS = 6000000, /* longer than a waiter's timed sleeps */
};

static uint64_t chaos_seed = 1;
static atomic_uint_fast64_t chaos_threads;
static atomic_uint chaos_visits[CHAOS_SITES];

static THREAD_LOCAL struct {
    uint64_t random, points_to_go;
    void (*interrupt)(void);
} own_chaos;

RUNS_AT_LOAD static void chaos_begin(void) {
    char text[32];
    if (os_environment("BOBBIN_TEST_SEED", text, sizeof text))
        chaos_seed = strtoull(text, NULL, 10);
    fprintf(stderr, "[  CHAOS   ] BOBBIN_TEST_SEED=%" PRIu64 "\n", chaos_seed);
}

static uint32_t chaos_below(uint32_t limit) {
    if (!own_chaos.random) {
        const uint64_t thread = atomic_fetch_add_explicit(&chaos_threads, 1, memory_order_relaxed);
        own_chaos.random = ((chaos_seed << 24) + thread + 1) * UINT64_C(0x9E3779B97F4A7C15);
    }
    own_chaos.random = own_chaos.random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((own_chaos.random >> 32) * limit >> 32);
}

static void chaos_disturb(void) {
    const uint32_t percentile = chaos_below(100);
    if (percentile < 60) {
        for (volatile uint32_t turns = chaos_below(LONGEST_SPIN_TURNS); turns; turns--) {
        }
    } else if (percentile < 70) {
        os_thread_yield();
    } else {
        const uint32_t span = chaos_below(percentile < 99 ? LONGEST_DELAY_NS : LONGEST_FREEZE_NS);
        const uint32_t never_changes = 0;
        os_wait(&never_changes, 0, (span + 1) * 1e-9);
    }
}

void chaos_interrupt_at(uint64_t nth, void (*interrupt)(void)) {
    own_chaos.points_to_go = nth;
    own_chaos.interrupt = interrupt;
}

/* With one probability for all call sites, a few hot ones would get nearly all of the delay. So a
 * site is delayed less often the more it has run, and its count is reset from time to time. */
OUT_OF_LINE void chaos_point(void) {
    if (own_chaos.points_to_go) {
        if (--own_chaos.points_to_go == 0)
            own_chaos.interrupt();
        return;
    }
    const uintptr_t place = (uintptr_t)RETURN_ADDRESS() - (uintptr_t)chaos_point;
    atomic_uint *site = &chaos_visits[place / 4 % CHAOS_SITES];
    const unsigned visits = atomic_load_explicit(site, memory_order_relaxed);
    atomic_store_explicit(site, (visits + 1) % VISITS_PER_CYCLE, memory_order_relaxed);
    if (chaos_below(4 + visits / 4) == 0)
        chaos_disturb();
}

#endif
