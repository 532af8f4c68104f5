/* What a fork of a busy process leaves usable. */
#include "support/test.h"

#include <sys/wait.h>
#include <unistd.h>

static bobbin_result use_a_pool_and_a_generator(void *unused) {
    (void)unused;
    bobbin_generator *generator = bobbin_generator_create(return_number, number(3), 0);
    bobbin_generator_next(generator, NULL);
    void *three = number(bobbin_generator_destroy(generator).value.i);
    bobbin_pool *pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 1});
    const bobbin_result result = await_unaided(bobbin_submit(pool, return_number, three, NULL));
    bobbin_pool_destroy(pool);
    return result;
}

/* Keeps taking the only locks that belong to the process rather than to a pool. */
static bobbin_result churn(void *unused) {
    while (!bobbin_cancelled())
        use_a_pool_and_a_generator(unused);
    return bobbin_ok();
}

static int exit_status_of(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(the_child_of_a_busy_process_may_use_new_pools_and_generators) {
    /* A sanitizer's own allocator may be locked for good in the child. */
    if (IS_SANITIZED || !threads_may_start_after_fork())
        skip();
    const bobbin_task busy = submit(churn, NULL);
    for (size_t left = 10 + scaled(100); left; left--) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit((int)use_a_pool_and_a_generator(NULL).value.i);
        }
        assert_int_equal(exit_status_of(child), 3);
    }
    bobbin_cancel(busy);
    bobbin_await(busy);
}

static bobbin_result run_a_program(void *unused) {
    (void)unused;
    const pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "exit 5", (char *)NULL);
        _exit(1);
    }
    return bobbin_ok_int(exit_status_of(child));
}

TEST(any_caller_may_fork_and_exec) {
    FOR_EACH_CALLER(caller) {
        assert_value(finish(launch(caller, run_a_program, NULL)), 5);
    }
}
