/* subject SCENARIO: what replay does about threads that are blocked. */
#include <bobbin.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bobbin_pool *pool;
static bobbin_task promise, pending;

static void end_the_wait(void *user, int status, const char *message) {
    (void)user;
    fprintf(stderr, "report %d: %s\n", status, message);
    if (pool)
        bobbin_cancel(pending);
}

static pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument))
        abort();
    return thread;
}

static void stuck(void) {
    bobbin_wait_for(pending, INFINITY);
}

/* It outlasts the second after which a stall would be reported. */
static void *resolve_late(void *unused) {
    sleep(2);
    bobbin_resolve(promise, bobbin_ok());
    return unused;
}

static void late(void) {
    const pthread_t thread = start_thread(resolve_late, NULL);
    stuck();
    pthread_join(thread, NULL);
}

static bobbin_result post_semaphore(void *semaphore) {
    sem_post(semaphore);
    return bobbin_ok();
}

/* When this thread blocks, no other is ready, and the only deadline is a near one. */
static void blocked(void) {
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    const bobbin_task job =
        bobbin_submit(pool, post_semaphore, &semaphore, &(bobbin_options){.delay = 0.5});
    bobbin_wait_for(job, 0.25);
    sem_wait(&semaphore);
    bobbin_await(job);
    sem_destroy(&semaphore);
}

/* No other thread has a use for the turn. */
static void blocked_alone(void) {
    bobbin_wait_for(pending, 60);
    sleep(3);
}

static void *compute_until_set(void *flag) {
    while (!atomic_load((atomic_bool *)flag)) {
    }
    return NULL;
}

static void blocked_beside_busy_thread(void) {
    atomic_bool is_over = false;
    const pthread_t busy = start_thread(compute_until_set, &is_over);
    blocked();
    is_over = true;
    pthread_join(busy, NULL);
}

static void *destroy_pool(void *unused) {
    bobbin_release(pending);
    bobbin_release(promise);
    bobbin_pool_destroy(pool);
    return unused;
}

/* When the last worker exits, the only other thread of the schedule is blocked outside Bobbin. */
static void destroyed_by_another_thread(void) {
    bobbin_wait_for(pending, 60);
    pthread_join(start_thread(destroy_pool, NULL), NULL);
    pool = NULL;
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenarios[] = {{"stuck", stuck},
                     {"late", late},
                     {"blocked", blocked},
                     {"alone", blocked_alone},
                     {"busy", blocked_beside_busy_thread},
                     {"destroyed", destroyed_by_another_thread}};
    pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 2, .on_error = end_the_wait});
    if (!pool || count != 2)
        return 1;
    promise = bobbin_promise(pool, &(bobbin_options){.name = "forgotten"});
    /* The wait is for this, so that the promise is still there for the dump after the report. */
    pending = bobbin_any(&promise, 1);
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; index++)
        if (strcmp(words[1], scenarios[index].name) == 0)
            scenarios[index].play();
    if (pool)
        destroy_pool(NULL);
    fputs("finished\n", stderr);
    return 0;
}
