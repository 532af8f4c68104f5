#include "sched/backoff.h"

#include "base/clock.h"

enum {
    SPIN_NS = 50000, /* about what a sleep and a wake cost */
    BACKOFF_QUICK_NS = 4000,
    BACKOFF_TINY_JOB_NS = 500,
    BACKOFF_STREAK = 8,
    BACKOFF_MOST_DOUBLINGS = 9,
    BACKOFF_BATCH = 3,
    BACKOFF_PAUSE_NS = 3000,
    BACKOFF_FLOOD = 16,
    BACKOFF_FLOOD_PAUSE_NS = 20000,
    BACKOFF_SHORT_SPIN_NS = 15000, /* long enough to force-publish a fork */
    BACKOFF_LONG_GAP_NS = 1000000,
    BACKOFF_FAILED_SPINS = 4,
    LONGEST_PAUSE_NS = 400,
};

static bool backoff_is_pausing(const struct backoff *backoff) {
    return backoff->streak >= (uint32_t)BACKOFF_STREAK << backoff->doublings;
}

/* A worker that reads each slot as soon as it is written makes that cache line bounce between two
 * CPUs, which slows the submitter several times over. So when tiny jobs keep arriving at once, the
 * worker pauses between searches, for as long as each pause yields several jobs. The
 * workload `round-trip` needs this, and the longer pause after a flood of jobs too. */
void backoff_after_work(struct backoff *backoff, uint32_t jobs_run, bool ran_fork) {
    uint64_t now = clock_rough_ns();
    if (ran_fork ||
        now - backoff->ran_dry_at > BACKOFF_QUICK_NS + (uint64_t)jobs_run * BACKOFF_TINY_JOB_NS) {
        backoff->streak = 0;
    } else if (!backoff_is_pausing(backoff)) {
        backoff->streak++;
    } else if (jobs_run >= BACKOFF_BATCH) {
        backoff->doublings = 0;
    } else {
        /* The submitter awaits each job, so the pause only delayed it. */
        backoff->streak = 0;
        backoff->doublings += backoff->doublings < BACKOFF_MOST_DOUBLINGS;
    }
    const uint64_t pause = jobs_run < BACKOFF_FLOOD ? BACKOFF_PAUSE_NS : BACKOFF_FLOOD_PAUSE_NS;
    if (backoff_is_pausing(backoff))
        for (const uint64_t began = now; (now = clock_rough_ns()) - began < pause;)
            spin_pause();
    backoff->ran_dry_at = now;
}

uint64_t backoff_spin_ns(const struct scheduler *scheduler, const struct backoff *backoff) {
    /* Where work comes once a frame, a long spin after it only wastes CPU time. The
     * workload `frame-cpu` shows this. */
    if (backoff && backoff->failed_spins >= BACKOFF_FAILED_SPINS)
        return BACKOFF_SHORT_SPIN_NS;
    /* Waking many threads takes a wake for each level of the tree, so they spin that much longer
     * first. The simulator's `stages` needs this. */
    const uint32_t slots = load_relaxed(&scheduler->slots);
    const uint32_t threads = slots < scheduler->cpus ? slots : scheduler->cpus - 1;
    return (uint64_t)SPIN_NS * (64 - count_leading_zeros(threads | 1));
}

void backoff_found(struct backoff *backoff, uint64_t now) {
    const uint64_t gap = now - backoff->ran_dry_at;
    if (gap > BACKOFF_LONG_GAP_NS)
        backoff->failed_spins += backoff->failed_spins < BACKOFF_FAILED_SPINS;
    else if (gap > BACKOFF_SHORT_SPIN_NS)
        backoff->failed_spins = 0;
}

bool backoff_spin(const struct scheduler *scheduler, uint64_t began, uint64_t longest) {
    const uint64_t now = clock_rough_ns();
    const uint64_t spent = now - began;
    /* With one CPU, the awaited event cannot happen while this thread spins. */
    if (spent > longest || scheduler->cpus == 1)
        return false;
    /* Each search reads lines that busy threads write. The simulator's `stages` needs fewer. */
    const uint64_t pause = spent / 16 < LONGEST_PAUSE_NS ? spent / 16 : LONGEST_PAUSE_NS;
    do {
        spin_pause();
    } while (pause > 40 && clock_rough_ns() - now < pause);
    return true;
}
