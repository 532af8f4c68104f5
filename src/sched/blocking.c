#include "sched/blocking.h"

#define BLOCKING_KEEP_ALIVE_SECONDS 1.0

void blocking_init(struct blocking_pool *pool, struct scheduler *scheduler, unsigned cap) {
    pool->scheduler = scheduler;
    pool->cap = cap;
    pthread_mutex_init(&pool->lock, NULL);
    list_init(&pool->queue);
}

static void blocking_wake_one(struct blocking_pool *pool) {
    fetch_add(&pool->changes, 1);
    futex_wake(&pool->changes);
}

static void blocking_main(void *argument) {
    struct blocking_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (bool was_woken = true; pool->queued || (was_woken && !pool->stopping);) {
        if (pool->queued) {
            struct intrusive_job *job =
                CONTAINER_OF(list_pop_front(&pool->queue), struct intrusive_job, list);
            ASSERT(pool->idle > 0);
            pool->queued--;
            pool->idle--;
            pthread_mutex_unlock(&pool->lock);
            pool->scheduler->client->run_intrusive_job(job);
            pthread_mutex_lock(&pool->lock);
            pool->idle++;
            was_woken = true;
        } else {
            const uint32_t changes = load_relaxed(&pool->changes);
            pthread_mutex_unlock(&pool->lock);
            was_woken = futex_wait(&pool->changes, changes, BLOCKING_KEEP_ALIVE_SECONDS);
            pthread_mutex_lock(&pool->lock);
        }
    }
    pool->idle--;
    pool->threads--;
    pthread_mutex_unlock(&pool->lock);
}

int blocking_submit(struct blocking_pool *pool, struct intrusive_job *job) {
    int error = 0;
    pthread_mutex_lock(&pool->lock);
    if (pool->queued < pool->idle) {
        blocking_wake_one(pool);
    } else if (pool->threads < pool->cap) {
        error =
            thread_set_start(&pool->scheduler->threads, "io", pool->threads, blocking_main, pool);
        pool->threads += !error;
        pool->idle += !error;
    }
    if (!error) {
        list_append(&pool->queue, &job->list);
        pool->queued++;
    }
    pthread_mutex_unlock(&pool->lock);
    return error;
}

bool blocking_withdraw(struct blocking_pool *pool, struct intrusive_job *job) {
    pthread_mutex_lock(&pool->lock);
    const bool queued = job->list.next != NULL;
    if (queued) {
        list_remove(&job->list);
        pool->queued--;
    }
    pthread_mutex_unlock(&pool->lock);
    return queued;
}

bool blocking_is_quiet(struct blocking_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    const bool quiet = !pool->queued && pool->idle == pool->threads;
    pthread_mutex_unlock(&pool->lock);
    return quiet;
}

void blocking_stop(struct blocking_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (unsigned woken = 0; woken < pool->threads; woken++)
        blocking_wake_one(pool);
    pthread_mutex_unlock(&pool->lock);
}

void blocking_dispose(struct blocking_pool *pool) {
    ASSERT(!pool->queued && !pool->threads);
    pthread_mutex_destroy(&pool->lock);
}
