/* Runs a coroutine and a job through the import library, and exits without destroying the pool. */
#include <bobbin.h>

static bobbin_result give_seven(void *unused) {
    (void)unused;
    return bobbin_ok_int(7);
}

static bobbin_result await_a_job(void *pool) {
    bobbin_wait_real_seconds(0.01);
    return bobbin_await(
        bobbin_submit(pool, give_seven, NULL, &(bobbin_options){.name = "the job"}));
}

int main(void) {
    bobbin_pool *pool = bobbin_pool_create(NULL);
    bobbin_loop *loop = bobbin_loop_create(pool, NULL);
    return bobbin_loop_run(loop, bobbin_start(loop, await_a_job, pool, NULL)).value.i != 7;
}
