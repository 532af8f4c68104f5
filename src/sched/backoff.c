#include "sched/backoff.h"

#include "base/clock.h"
#include "sched/idle.h"
#include "sched/search.h"

enum {
    BACKOFF_QUICK_NS = 4000,
    BACKOFF_TINY_JOB_NS = 500,
    BACKOFF_STREAK = 8,
    BACKOFF_MOST_PATIENCE = 9,
    BACKOFF_BATCH = 3,
    BACKOFF_PAUSE_NS = 3000,
    BACKOFF_FLOOD = 16,
    BACKOFF_FLOOD_PAUSE_NS = 20000,
    BACKOFF_SHORT_SPIN_NS = 15000, /* still long enough to pry a fork open */
    BACKOFF_LONG_GAP_NS = 1000000,
    BACKOFF_VAIN_SPINS = 4,
};
#define CROWDED_NAP_SECONDS 5e-4

static bool backoff_hangs_back(const struct backoff *backoff) {
    return backoff->streak >= (uint32_t)BACKOFF_STREAK << backoff->patience;
}

/* A worker that keeps up with a stream of tiny jobs takes each cache line from under the
 * submitter's hands, and slows it several times over. So when jobs keep coming at once, it hangs
 * back a moment between looks, and goes on with that for as long as it then finds several. */
void backoff_rest(struct backoff *backoff, uint32_t jobs_run, bool ran_fork) {
    uint64_t now = clock_rough_ns();
    if (ran_fork ||
        now - backoff->rested_at > BACKOFF_QUICK_NS + (uint64_t)jobs_run * BACKOFF_TINY_JOB_NS) {
        backoff->streak = 0;
    } else if (!backoff_hangs_back(backoff)) {
        backoff->streak++;
    } else if (jobs_run >= BACKOFF_BATCH) {
        backoff->patience = 0;
    } else {
        /* The submitter waits for each job, and we only kept it waiting. */
        backoff->streak = 0;
        backoff->patience += backoff->patience < BACKOFF_MOST_PATIENCE;
    }
    const uint64_t pause = jobs_run < BACKOFF_FLOOD ? BACKOFF_PAUSE_NS : BACKOFF_FLOOD_PAUSE_NS;
    if (backoff_hangs_back(backoff))
        for (const uint64_t began = now; (now = clock_rough_ns()) - began < pause;)
            spin_pause();
    backoff->rested_at = now;
}

/* Where work comes once a frame, spinning after it only burns the battery. */
uint64_t backoff_spin_ns(const struct backoff *backoff) {
    return backoff->vain_spins >= BACKOFF_VAIN_SPINS ? (uint64_t)BACKOFF_SHORT_SPIN_NS
                                                     : (uint64_t)SPIN_NS;
}

void backoff_found(struct backoff *backoff, uint64_t now) {
    const uint64_t gap = now - backoff->rested_at;
    if (gap > BACKOFF_LONG_GAP_NS)
        backoff->vain_spins += backoff->vain_spins < BACKOFF_VAIN_SPINS;
    else if (gap > BACKOFF_SHORT_SPIN_NS)
        backoff->vain_spins = 0;
}

/* With more active threads than CPUs, another helps only if some of those are stuck. It waits to
 * see, and since it counts as searching, nobody else is woken meanwhile. */
void backoff_woken(struct thread_state *thread) {
    const struct scheduler *scheduler = thread->scheduler;
    if (counts_active(load_relaxed(&scheduler->worker_counts)) > scheduler->cpus &&
        !load_relaxed(&scheduler->draining))
        futex_wait(&thread->parking, NOT_PARKED, CROWDED_NAP_SECONDS);
}
