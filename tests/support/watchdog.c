/* One thread per test, on the real clock, whatever the test does to the library's. */
#include "support/watchdog.h"

#include "support/scale.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct {
    pthread_t thread;
    sem_t stopped;
    time_t patience;
    atomic_bool fed;
    const char *test_name;
    bobbin_pool *_Atomic pool;
} watchdog;

static void *abort_soon(void *unused) {
    (void)unused;
    sleep(5);
    abort();
}

static void *watch(void *unused) {
    do {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += watchdog.patience;
        if (sem_timedwait(&watchdog.stopped, &deadline) == 0)
            return unused;
    } while (errno == EINTR || atomic_exchange(&watchdog.fed, false));
    fprintf(stderr, "[   HUNG   ] %s\n", watchdog.test_name);
    /* The dump may need a lock that the hang holds. */
    pthread_t timer;
    pthread_create(&timer, NULL, abort_soon, NULL);
    bobbin_pool *pool = atomic_load(&watchdog.pool);
    if (pool)
        bobbin_dump(pool, stderr);
    abort();
}

void watchdog_start(const char *test_name) {
    watchdog.test_name = test_name;
    watchdog.fed = false;
    watchdog.patience = (time_t)setting("BOBBIN_TEST_TIMEOUT", 120);
    sem_init(&watchdog.stopped, 0, 0);

#ifndef _WIN32
    /* A test's signals are not for this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
#endif
    if (pthread_create(&watchdog.thread, NULL, watch, NULL) != 0)
        abort();
#ifndef _WIN32
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#endif
}

void watchdog_watch(bobbin_pool *pool) {
    atomic_store(&watchdog.pool, pool);
}

void watchdog_feed(void) {
    atomic_store_explicit(&watchdog.fed, true, memory_order_relaxed);
}

void watchdog_stop(void) {
    sem_post(&watchdog.stopped);
    pthread_join(watchdog.thread, NULL);
    sem_destroy(&watchdog.stopped);
}
