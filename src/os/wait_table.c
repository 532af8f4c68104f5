/* Waiting on an address, for systems that have no futex. Waiters queue in a hash table.
 *   1. A waiter locks the word's bucket, and reads the word.
 *   2. If the word holds the expected value, the waiter joins the bucket's queue and sleeps, which
 *      releases the lock.
 * A waker changes the word first, and then locks the bucket. So either step 1 sees the new value,
 * or the waker finds the waiter in the queue.
 *
 * Windows has WaitOnAddress, but its time-outs are rounded to the system's tick of 15.6 ms. */
#include "os/wait_table.h"

#ifndef OS_LINUX

#include <errno.h>
#include <limits.h>

enum { WAIT_BUCKETS_LOG2 = 6, WAIT_BUCKETS = 1 << WAIT_BUCKETS_LOG2 };

/* It lives on the waiting thread's stack, and its fields are under the bucket's lock. */
struct address_waiter {
    struct address_waiter *next;
    const uint32_t *word;
    bool is_woken;
    struct os_sleeper sleeper;
};

struct wait_bucket {
    OWN_CACHE_LINE struct os_mutex lock;
    struct address_waiter *oldest;
};

__extension__ static struct wait_bucket wait_buckets[WAIT_BUCKETS] = {
    [0 ... WAIT_BUCKETS - 1] = {.lock = OS_MUTEX_INIT}};

/* The child of a fork has none of the threads that were waiting, or that held a lock. */
static void wait_table_reset(void) {
    for (size_t i = 0; i < WAIT_BUCKETS; i++) {
        os_mutex_init(&wait_buckets[i].lock);
        wait_buckets[i].oldest = NULL;
    }
}

RUNS_AT_LOAD static void wait_table_load(void) {
    (void)os_on_fork(NULL, NULL, wait_table_reset);
}

/* Fibonacci hashing. */
static struct wait_bucket *wait_bucket_of(const uint32_t *word) {
    const uint64_t hash = (uint64_t)(uintptr_t)word * UINT64_C(0x9E3779B97F4A7C15);
    return &wait_buckets[hash >> (64 - WAIT_BUCKETS_LOG2)];
}

/* The link that points to `waiter`; for NULL, the end of the queue. */
static struct address_waiter **wait_bucket_find(struct wait_bucket *bucket,
                                                const struct address_waiter *waiter) {
    struct address_waiter **link = &bucket->oldest;
    while (*link != waiter)
        link = &(*link)->next;
    return link;
}

/* Step 2. The caller holds the bucket's lock. False if the time ran out. */
static bool wait_bucket_sleep(struct wait_bucket *bucket, const uint32_t *word, double seconds) {
    const uint64_t began = os_clock_ns();
    struct address_waiter waiter = {.word = word};
    os_sleeper_init(&waiter.sleeper);
    *wait_bucket_find(bucket, NULL) = &waiter;
    for (double left = seconds; left > 0 && !waiter.is_woken;) {
        os_sleeper_sleep(&waiter.sleeper, &bucket->lock, left);
        left = seconds - (double)(os_clock_ns() - began) * 1e-9;
    }
    if (!waiter.is_woken)
        *wait_bucket_find(bucket, &waiter) = waiter.next;
    os_sleeper_destroy(&waiter.sleeper);
    return waiter.is_woken;
}

bool os_wait(const uint32_t *word, uint32_t expected, double seconds) {
    const int saved_errno = errno;
    struct wait_bucket *bucket = wait_bucket_of(word);
    os_mutex_lock(&bucket->lock);
    const bool is_in_time = __atomic_load_n(word, __ATOMIC_RELAXED) != expected ||
                            wait_bucket_sleep(bucket, word, seconds);
    os_mutex_unlock(&bucket->lock);
    errno = saved_errno;
    return is_in_time;
}

static void wait_table_wake(const uint32_t *word, unsigned most) {
    const int saved_errno = errno;
    struct wait_bucket *bucket = wait_bucket_of(word);
    os_mutex_lock(&bucket->lock);
    for (struct address_waiter **link = &bucket->oldest; *link && most > 0;) {
        struct address_waiter *waiter = *link;
        if (waiter->word != word) {
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        waiter->is_woken = true;
        os_sleeper_wake(&waiter->sleeper);
        most--;
    }
    os_mutex_unlock(&bucket->lock);
    errno = saved_errno;
}

void os_wake_one(const uint32_t *word) {
    wait_table_wake(word, 1);
}

void os_wake_all(const uint32_t *word) {
    wait_table_wake(word, UINT_MAX);
}

/* These systems have no asymmetric barrier that has been seen to work, so callers use fences.
 * Windows has FlushProcessWriteBuffers, but under Wine that does nothing and reports no error. */
bool os_barrier_register(void) {
    return false;
}

bool os_barrier(void) {
    return false;
}

#endif
