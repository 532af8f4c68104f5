#include "replay/replay.h"

#include "base/turns.h"
#include "os/fork.h"
#include "os/thread_count.h"

#include <bobbin/inspect.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Where the system does not say how many threads there are, a stall is reported after this long. */
enum { UNCERTAIN_STALL_SECONDS = 10 };

static struct replayed_pools {
    struct os_mutex lock;
    struct hlist_node *first;
    uint32_t seed; /* of the pool that began the schedule */
} replayed = {.lock = OS_MUTEX_INIT};
RESET_IN_FORKED_CHILD(replayed, (struct replayed_pools){.lock = OS_MUTEX_INIT});

const char *replay_find_seed(const bobbin_pool_options *options, uint32_t *seed) {
    char text[12];
    *seed = options->replay_seed;
    const size_t length = *seed ? 0 : os_environment("BOBBIN_REPLAY", text, sizeof text);
    if (!length)
        return NULL;
    const bool is_number = length < sizeof text && strspn(text, "0123456789") == length;
    const unsigned long long number = is_number ? strtoull(text, NULL, 10) : 0;
    if (!is_number || number > UINT32_MAX)
        return "BOBBIN_REPLAY must be a whole number from 0 to 4294967295";
    *seed = (uint32_t)number;
    return NULL;
}

static bobbin_pool *pool_of_link(struct hlist_node *link) {
    return CONTAINER_OF(link, bobbin_pool, in_replayed);
}

/* Whether every thread of the process is scheduled or is one of these pools' own. */
static bool replay_knows_every_thread(unsigned process_threads) {
    unsigned known = turns_count_program_threads();
#ifdef WITH_THREAD_SANITIZER
    known++; /* the sanitizer's own */
#endif
    for (struct hlist_node *link = replayed.first; link; link = link->next)
        known += thread_set_size_with_starter(&pool_of_link(link)->scheduler.threads);
    return process_threads <= known;
}

/* A thread of the program's own could still resolve a promise or send an item. */
static bool replay_report_stall(double seconds) {
    const unsigned threads = os_process_thread_count();
    os_mutex_lock(&replayed.lock);
    /* The second test comes after the count: a thread may have woken another and then exited. */
    const bool is_stuck =
        (threads ? replay_knows_every_thread(threads) : seconds >= UNCERTAIN_STALL_SECONDS) &&
        !turns_has_ready_thread();
    for (struct hlist_node *link = replayed.first; is_stuck && link; link = link->next) {
        bobbin_pool *pool = pool_of_link(link);
        report(&pool->scheduler.reporter, BOBBIN_DEADLOCK,
               "replay with seed %" PRIu32 ": nothing can run%s; the dump follows on stderr",
               replayed.seed, threads ? "" : ", unless a thread of the program's own wakes it");
        bobbin_dump(pool, stderr);
    }
    os_mutex_unlock(&replayed.lock);
    return is_stuck;
}

bool replay_begin(bobbin_pool *pool, uint32_t seed) {
    if (!turns_begin(seed, replay_report_stall))
        return false;
    pool->scheduler.threads.takes_turns = true;
    trace_set_listener(&pool->scheduler.trace, LISTENER_REPLAY, true);
    /* How threads spin depends on this, and the order should not depend on the machine. */
    pool->scheduler.cpus = pool->scheduler.workers + 1;
    os_mutex_lock(&replayed.lock);
    if (!replayed.first)
        replayed.seed = seed;
    hlist_push(&replayed.first, &pool->in_replayed);
    os_mutex_unlock(&replayed.lock);
    return true;
}

void replay_stop_reports(bobbin_pool *pool) {
    if (!pool->scheduler.threads.takes_turns)
        return;
    os_mutex_lock(&replayed.lock);
    hlist_remove(&pool->in_replayed);
    os_mutex_unlock(&replayed.lock);
}

void replay_end(const bobbin_pool *pool) {
    if (pool->scheduler.threads.takes_turns)
        turns_end();
}
