/* subject stuck|joined|late: what replay does about threads that are blocked. */
#include <bobbin.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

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

static bobbin_result do_nothing(void *unused) {
    (void)unused;
    return bobbin_ok();
}

static void *await_delayed_job(void *unused) {
    bobbin_await(bobbin_submit(pool, do_nothing, NULL, &(bobbin_options){.delay = 0.001}));
    return unused;
}

/* It outlasts the second after which a stall would be reported. */
static void *resolve_late(void *unused) {
    sleep(2);
    bobbin_resolve(promise, bobbin_ok());
    return unused;
}

int main(int count, char **words) {
    pool = bobbin_pool_create(&(bobbin_pool_options){.on_error = end_the_wait});
    if (!pool || count != 2)
        return 1;
    promise = bobbin_promise(pool, &(bobbin_options){.name = "forgotten"});
    /* The wait is for this, so that the promise is still there for the dump after the report. */
    pending = bobbin_any(&promise, 1);
    const bool is_joined = strcmp(words[1], "joined") == 0, is_late = strcmp(words[1], "late") == 0;
    pthread_t thread;
    if ((is_joined || is_late) &&
        pthread_create(&thread, NULL, is_late ? resolve_late : await_delayed_job, NULL))
        return 1;
    if (!is_joined)
        bobbin_wait_for(pending, INFINITY);
    if (is_joined || is_late)
        pthread_join(thread, NULL);
    bobbin_release(pending);
    bobbin_release(promise);
    bobbin_pool_destroy(pool);
    fputs("finished\n", stderr);
    return 0;
}
