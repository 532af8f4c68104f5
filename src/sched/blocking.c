#include "sched/blocking.h"

#include <bobbin/result.h>
#include <string.h>

#define BLOCKING_KEEP_ALIVE_SECONDS 1.0

void blocking_init(struct blocking_pool *pool, struct scheduler *scheduler, unsigned cap) {
    pool->scheduler = scheduler;
    pool->cap = cap;
    os_mutex_init(&pool->lock);
    list_init(&pool->queue);
}

/* How many of `queued` jobs may start now. */
static size_t blocking_startable(const struct blocking_pool *pool, size_t queued) {
    ASSERT(os_mutex_is_held(&pool->lock));
    const unsigned running = pool->threads - pool->idle;
    const size_t room = running < pool->cap ? pool->cap - running : pool->waiting == running;
    return queued < room ? queued : room;
}

/* Releases the lock while the job runs. */
static void blocking_run_next(struct blocking_pool *pool) {
    struct scheduler *scheduler = pool->scheduler;
    struct intrusive_job *job =
        CONTAINER_OF(list_pop_front(&pool->queue), struct intrusive_job, list);
    ASSERT(pool->idle > 0);
    const bool passes_cap = pool->threads - pool->idle >= pool->cap;
    pool->queued--;
    pool->idle--;
    os_mutex_unlock(&pool->lock);
    if (passes_cap && scheduler_is_first_report(scheduler, REPORTED_BLOCKING_CAP))
        report(&scheduler->reporter, BOBBIN_DEADLOCK,
               "all %u blocking jobs are waiting while more are queued: going past "
               "blocking_threads",
               pool->cap);
    scheduler->client->run_intrusive_job(job);
    turns_count_outside_work(-1);
    os_mutex_lock(&pool->lock);
    pool->idle++;
}

/* Releases the lock while it sleeps. False if the time ran out. */
static bool blocking_sleep(struct blocking_pool *pool) {
    const uint32_t changes = load_relaxed(&pool->changes);
    os_mutex_unlock(&pool->lock);
    const bool was_woken = futex_wait(&pool->changes, changes, BLOCKING_KEEP_ALIVE_SECONDS);
    os_mutex_lock(&pool->lock);
    return was_woken;
}

static void blocking_main(void *argument) {
    struct blocking_pool *pool = argument;
    own_states.blocking_pool = pool;
    os_mutex_lock(&pool->lock);
    do {
        while (blocking_startable(pool, pool->queued))
            blocking_run_next(pool);
    } while (!pool->stopping && (blocking_sleep(pool) || blocking_startable(pool, pool->queued)));
    pool->idle--;
    pool->threads--;
    os_mutex_unlock(&pool->lock);
    own_states.blocking_pool = NULL;
}

/* Restores the invariant after one more of `queued` jobs may have become startable. Returns 0 or an
 * errno value. */
static int blocking_provide_thread(struct blocking_pool *pool, size_t queued) {
    const size_t startable = blocking_startable(pool, queued);
    if (startable > pool->idle) {
        const int error = thread_set_start_outside(&pool->scheduler->threads, "io", pool->threads,
                                                   blocking_main, pool);
        pool->threads += !error;
        pool->idle += !error;
        return error;
    }
    if (startable) {
        fetch_add(&pool->changes, 1);
        futex_wake(&pool->changes);
    }
    return 0;
}

enum blocking_outcome blocking_submit(struct blocking_pool *pool, struct intrusive_job *job,
                                      enum lock_patience patience) {
    if (!mutex_acquire(&pool->lock, patience))
        return BLOCKING_GAVE_UP;
    enum blocking_outcome outcome = BLOCKING_DONE;
    if (patience == LOCK_OR_GIVE_UP && blocking_startable(pool, pool->queued + 1) > pool->idle) {
        outcome = BLOCKING_GAVE_UP;
    } else if (blocking_provide_thread(pool, pool->queued + 1)) {
        outcome = BLOCKING_FAILED;
    } else {
        turns_count_outside_work(1);
        list_append(&pool->queue, &job->list);
        pool->queued++;
    }
    os_mutex_unlock(&pool->lock);
    return outcome;
}

bool blocking_begin_wait(struct blocking_pool *pool) {
    os_mutex_lock(&pool->lock);
    pool->waiting++;
    ASSERT(pool->waiting <= pool->threads - pool->idle);
    const int error = blocking_provide_thread(pool, pool->queued);
    pool->waiting -= error != 0;
    os_mutex_unlock(&pool->lock);
    if (error && scheduler_is_first_report(pool->scheduler, REPORTED_NO_BLOCKING_THREAD))
        report(&pool->scheduler->reporter, BOBBIN_NO_MEMORY,
               "all blocking jobs are waiting, and no thread can be started for the queued ones "
               "(%s): trying again",
               strerror(error));
    return !error;
}

void blocking_end_wait(struct blocking_pool *pool) {
    os_mutex_lock(&pool->lock);
    ASSERT(pool->waiting > 0);
    pool->waiting--;
    os_mutex_unlock(&pool->lock);
}

enum blocking_outcome blocking_withdraw(struct blocking_pool *pool, struct intrusive_job *job,
                                        enum lock_patience patience) {
    if (!mutex_acquire(&pool->lock, patience))
        return BLOCKING_GAVE_UP;
    const bool queued = job->list.next != NULL;
    if (queued) {
        turns_count_outside_work(-1);
        list_remove(&job->list);
        pool->queued--;
    }
    os_mutex_unlock(&pool->lock);
    return queued ? BLOCKING_DONE : BLOCKING_FAILED;
}

bool blocking_is_quiet(struct blocking_pool *pool) {
    os_mutex_lock(&pool->lock);
    const bool quiet = !pool->queued && pool->idle == pool->threads;
    os_mutex_unlock(&pool->lock);
    return quiet;
}

void blocking_stop(struct blocking_pool *pool) {
    os_mutex_lock(&pool->lock);
    pool->stopping = true;
    fetch_add(&pool->changes, 1);
    futex_wake_all(&pool->changes);
    os_mutex_unlock(&pool->lock);
}

void blocking_dispose(struct blocking_pool *pool) {
    ASSERT(!pool->queued && !pool->threads);
    os_mutex_destroy(&pool->lock);
}
