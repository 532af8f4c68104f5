/* What a fork leaves usable. */
#include "support/test.h"

#include <sys/wait.h>
#include <unistd.h>

static bobbin_result await_a_job_on(void *pool) {
    return bobbin_await(bobbin_submit(pool, return_number, number(7), NULL));
}

static int use_a_new_pool(void) {
    alarm(100);
    bobbin_pool *pool = bobbin_pool_create(&(bobbin_pool_options){.workers = 2});
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    const bobbin_result result =
        bobbin_loop_run(loop, bobbin_start(loop, await_a_job_on, pool, NULL));
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return (int)result.value.i;
}

TEST(after_a_fork_the_child_may_create_new_pools_and_the_parent_goes_on) {
    if (!threads_may_start_after_fork()) {
        print_message("this build's runtime cannot start threads after a fork\n");
        skip();
    }
    assert_value(await_a_job_on(world.pool), 7);
    settle();
    const pid_t child = fork();
    if (child == 0)
        _exit(use_a_new_pool());

    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 7);
    assert_value(await_unaided(submit(await_a_job_on, world.pool)), 7);
}
