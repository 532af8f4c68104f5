/* What a fork leaves usable. */
#include "coroutine/state.h"
#include "support/test.h"
#include "task/context.h"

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

/* The child must be outside every task and loop, and be able to use a pool of its own. */
static bobbin_result fork_a_clean_child(void *unused) {
    (void)unused;
    const pid_t child = fork();
    if (child == 0)
        _exit(current_context->kind == CONTEXT_PLAIN && !thread_loops ? use_a_new_pool() : 0);
    int status = 0;
    waitpid(child, &status, 0);
    return bobbin_ok_int(WIFEXITED(status) ? WEXITSTATUS(status) : -1);
}

TEST(a_child_starts_clean_whatever_kind_of_caller_forked) {
    if (!threads_may_start_after_fork())
        skip();
    FOR_EACH_CALLER(caller) {
        settle();
        assert_value(finish(launch(caller, fork_a_clean_child, NULL)), 7);
    }
}
